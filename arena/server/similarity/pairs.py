"""Compares every two of a class's bots, and each with the samples and with earlier work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan

from arena.server.bots.samples import HOUSE, HOUSE_SAMPLES
from arena.server.similarity import shipped
from arena.server.similarity.code import FEWEST_PRINTS, Code, passages, shared_counts, widespread
from arena.server.similarity.play import Play
from arena.server.similarity.positions import positions
from arena.server.similarity.schemas import Evidence, Pair, RareMove, SharedFile, WorkKind
from referee.rules import Rules

CODE_ALIKE = 0.5
PLAY_ALIKE = 0.8
FEWEST_RARE_MOVES = 10
_MOST_RARE_MOVES = 20


@dataclass(frozen=True)
class Work:
    name: str
    code: Code
    answers: bytes = b""
    authors: Sequence[str] = ()
    kind: WorkKind = "bot"


class Comparison:
    """Works are known by their index: the bots, then the folders, and then the samples."""

    def __init__(self, bots: Sequence[Work], folders: Sequence[Work], rules: Rules) -> None:
        self._rules, self._bots = rules, len(bots)
        self.works = [*bots, *folders, *_samples({each.name for each in bots}, rules)]
        self._samples = range(len(bots) + len(folders), len(self.works))
        # An author counts once, however many of their versions play.
        voters = list({tuple(bot.authors) or bot.name: bot.code for bot in bots}.values())
        self._common_data = widespread([code.data for code in voters])
        given = shipped.starters_prints() | widespread([code.prints for code in voters])
        self._own = [work.code.prints.keys() - given for work in self.works]
        # What two bots took from a sample shows in their pairs with it, and not in their own.
        self._written = [own - shipped.samples_prints() for own in self._own]
        self._shared = shared_counts(self._written).tolist()
        self._play = Play([work.answers for work in self.works], shipped.starters_answers(rules))
        self._plays = self._play.scores.tolist()
        self._likes = [{s for s in self._samples if row[s] >= PLAY_ALIKE} for row in self._plays]
        self._shipped_data = {each for s in self._samples for each in self.works[s].code.data}

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Each bot with each work of other authors."""
        for a in range(self._bots):
            authors = set(self.works[a].authors)
            others = range(a + 1, len(self.works))
            yield from ((a, b) for b in others if authors.isdisjoint(self.works[b].authors))

    def pair(self, a: int, b: int) -> Pair:
        one, other = self.works[a], self.works[b]
        code, shared = self._code(a, b)
        play = self._plays[a][b]
        data = one.code.data.keys() & other.code.data.keys()
        if b not in self._samples:
            data -= self._common_data | self._shipped_data
        by_code = code is not None and code >= CODE_ALIKE and (shared >= FEWEST_PRINTS or code == 1)
        by_play = play >= PLAY_ALIKE and (b in self._samples or self._play_alone(a, b))
        return Pair(
            a=one.name,
            b=other.name,
            b_is=other.kind,
            a_authors=list(one.authors),
            b_authors=list(other.authors),
            code=code and round(code, 3),
            play=None if isnan(play) else round(play, 3),
            same_data=sorted({one.code.data[each] for each in data}),
            flagged=by_code or by_play or bool(data),
        )

    def evidence(self, a: int, b: int) -> Evidence:
        shared, (agreed, answered) = self._shared_prints(a, b), self._play.agreement(a, b)
        return Evidence(
            **dict(self.pair(a, b)),
            a_files=_marked(self.works[a].code, shared),
            b_files=_marked(self.works[b].code, shared),
            agreed=agreed,
            answered=answered,
            rare_moves=[self._move(a, at) for at in self._play.rarest(a, b)[:_MOST_RARE_MOVES]],
        )

    def _code(self, a: int, b: int) -> tuple[float | None, int]:
        """Of the smaller one, so that padding hides nothing; and how many fingerprints that is."""
        if b in self._samples:
            prints, shared = self._own, len(self._shared_prints(a, b))
        else:
            prints, shared = self._written, self._shared[a][b]
        fewest = min(len(prints[a]), len(prints[b]))
        if fewest >= FEWEST_PRINTS:
            return shared / fewest, shared
        is_identical = shared and self.works[a].code.texts == self.works[b].code.texts
        return 1.0 if is_identical else None, shared

    def _play_alone(self, a: int, b: int) -> bool:
        """Whether neither a sample nor a plain idea that many had explains their agreement."""
        follow_a_sample = self._likes[a] & self._likes[b]
        return not follow_a_sample and len(self._play.rarest(a, b)) >= FEWEST_RARE_MOVES

    def _shared_prints(self, a: int, b: int) -> set[int]:
        prints = self._own if b in self._samples else self._written
        return prints[a] & prints[b]

    def _move(self, bot: int, at: int) -> RareMove:
        turn = positions(self._rules)[at].turn()
        return RareMove(
            hand=str(turn.hand),
            table=str(turn.table),
            move=str(turn.legal_moves[self._play.moves[bot, at]]),
            others=int(self._play.makers[bot, at]) - 2,
            asked=int(self._play.asked[at]) - 2,
        )


def most_alike_first(pair: Pair) -> tuple[bool, float]:
    return not pair.flagged, -max(pair.code or 0, pair.play or 0, bool(pair.same_data))


def _samples(taken: set[str], rules: Rules) -> Iterator[Work]:
    for sample in HOUSE_SAMPLES:
        name = sample + HOUSE * (sample in taken)
        yield Work(
            name, shipped.sample_code(sample), shipped.answers_of(sample, rules), (), "sample"
        )


def _marked(code: Code, shared: set[int]) -> list[SharedFile]:
    """Files with a shared passage come first."""
    places = passages(code, shared)
    files = [
        SharedFile(name=name, text=text, passages=[p[1:] for p in places if p.file == name])
        for name, text in code.texts.items()
    ]
    return sorted(files, key=lambda file: not file.passages)
