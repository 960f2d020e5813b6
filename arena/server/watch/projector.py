"""A tournament as a story for the projector.

As it is played, its story only grows, but for the last scene, which shows how things stand. So a
scene's number means the same to somebody who watches live and to somebody who comes later.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import ceil

from arena.ratings.schemas import labels
from arena.server.bots.queries import entrants
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core.database import transaction
from arena.server.tournaments.formats.adaptive import Adaptive, Standing
from arena.server.tournaments.formats.league import League
from arena.server.tournaments.formats.swiss import Swiss, standing
from arena.server.tournaments.kept import Kept
from arena.server.tournaments.placed import placed_rankings
from arena.server.tournaments.queries.matches import PlannedMatch
from arena.server.tournaments.queries.tournaments import TournamentRow
from arena.server.tournaments.schemas import swiss_scores
from arena.server.tournaments.stages import field_of, stage_results
from arena.server.tournaments.visibility import find_tournament
from arena.server.watch.scenes import Line, Podium, Scene, Standings, reveal_knockout, reveal_ties
from referee.messages import Message

_GLIMPSES = 8
"""How often a round robin's standings are shown."""
_PODIUM = 3


def scenes_of(tournament_id: int, first_will_do: bool = False) -> list[Scene]:
    """The scenes so far. There is always one, which needs no results."""
    with transaction() as connection:
        tournament = find_tournament(connection, tournament_id)
        scenes = _told.get(connection, tournament, True, [] if first_will_do else None)
        scenes = scenes or [_who_plays(entrants.of_tournament(connection, tournament_id))]
        authors = entrants.team_authors(connection, tournament_id)

    def credited(line: Line) -> Line:
        team = authors.get((line.bot or "").partition("@")[0])
        return line._replace(owner=" · ".join(team)) if team else line

    return [
        replace(each, lines=[*map(credited, each.lines)]) if isinstance(each, Podium) else each
        for each in scenes
    ]


def owners_in(tournament_id: int) -> dict[str, str]:
    """By a bot's name: its owner, or its team's people."""
    with transaction() as connection:
        owners = {row.bot: row.owner for row in entrants.of_tournament(connection, tournament_id)}
        teams = entrants.team_authors(connection, tournament_id)
    return owners | {bot: " · ".join(people) for bot, people in teams.items()}


def _tell(
    tournament: TournamentRow, field: Sequence[EntrantRow], planned: list[PlannedMatch]
) -> list[Scene]:
    return [_who_plays(field), *_Director(tournament, field, planned).scenes()]


def _who_plays(field: Sequence[EntrantRow]) -> Scene:
    names = labels([(row.bot, row.version) for row in field])
    lines = [Line(name) for name, row in zip(names, field, strict=True) if not row.gauntlet]
    return Standings(Message("scene_field", "Who plays"), 8, lines)


_told = Kept(_tell, most_tournaments=8)


class _Director:
    """Bots are known by their positions. Baselines play, but are in no list."""

    def __init__(
        self, tournament: TournamentRow, field: Sequence[EntrantRow], planned: list[PlannedMatch]
    ) -> None:
        self._tournament, self._planned = tournament, planned
        self._field, self._results = field_of(tournament, field), stage_results(tournament, planned)
        self._placed = placed_rankings(tournament, field, planned).folded
        self._names = labels([(row.bot, row.version) for row in field])
        self._order = [at for at, row in enumerate(field) if not row.gauntlet]
        self._has_standings = False
        rows = {(row.bot, row.version): row for row in self._placed.rankings}
        self._rows = [rows[row.bot, row.version] for row in field]

    def scenes(self) -> Iterator[Scene]:
        tournament = self._tournament
        if not tournament.stages:
            return
        if tournament.format == "round-robin":
            yield from self._round_robin()
        elif tournament.format == "swiss":
            yield from self._swiss()
        elif tournament.format == "adaptive":
            yield from self._adaptive()
        yield from reveal_knockout(self._placed.stages)
        if tournament.state == "finished":
            yield from self._podium()

    def _round_robin(self) -> Iterator[Scene]:
        own = [match for match in self._planned if match.stage == 0]
        played = sorted((m for m in own if m.summary), key=lambda m: (m.finished_at, m.number))
        cuts = {ceil(len(own) * part / _GLIMPSES) for part in range(1, _GLIMPSES)}
        whole = self._results[0].whole
        counts = {cut for cut in cuts if cut < len(played)} | (set() if whole else {len(played)})
        for count in sorted(counts - {0}):
            scores = _scores(played[:count])
            order = sorted(self._order, key=lambda at: (-scores.get(at, -1), at))
            games = sum(match.summary["games"] for match in played[:count] if match.summary)
            lines = [Line(self._names[at], n, scores.get(at)) for n, at in enumerate(order, 1)]
            yield Standings(
                Message("scene_after", "After {games:,} games", games=games),
                5,
                self._moved(order, lines),
            )
        if whole:
            scores = _scores(played)
            lines = [Line(name, score=scores.get(at)) for at, name in enumerate(self._names)]
            if self._tournament.playoff:
                seeds = League().placings(self._field, self._results).places
                yield from self._last_standings(seeds, lines)
            else:
                yield from self._last_standings(self._final_places(), lines)

    def _swiss(self) -> Iterator[Scene]:
        stages = [stage for stage in self._placed.stages if not stage.knockout]
        swiss = Swiss(self._tournament.swiss_stages)
        draws = swiss.placings(self._field, self._results).draws
        for number, stage in enumerate(stages, 1):
            is_last = number == swiss.count_stages(self._field)
            yield from reveal_ties(stage, with_game=is_last and not self._tournament.playoff)
            if not (stage.ties and all(tie.winner for tie in stage.ties)):
                return
            order = standing(len(self._names), [tie for d in draws[:number] for tie in d.ties])
            won = swiss_scores(stages[:number])
            places = [order.index(at) + 1 for at in sorted(order)]
            lines = [Line(name, ties_won=won[name]) for name in self._names]
            if is_last:
                yield from self._last_standings(places, lines)
            else:
                title = Message(
                    "scene_after_stage", "Ties won, after stage {number}", number=number
                )
                yield Standings(title, 7, self._by_place(places, lines))

    def _adaptive(self) -> Iterator[Scene]:
        """By Elo, since the bots meet unequal rivals and their scores do not compare."""
        adaptive = Adaptive(self._tournament.budget, self._tournament.minutes)
        own = [stage for stage in adaptive.own_stages(self._field, self._results) if stage.whole]
        for number in range(1, len(own) + 1):
            standing = Standing(self._field.size, own[:number])
            places = [standing.order.index(at) + 1 for at in range(self._field.size)]
            rated = zip(self._names, standing.elo(), strict=True)
            lines = [Line(name, elo=elo) for name, elo in rated]
            if adaptive.next_games(self._field, own[:number]):
                title = Message("scene_after", "After {games:,} games", games=standing.games)
                yield Standings(title, 5, self._by_place(places, lines))
            else:
                playoff = self._tournament.playoff
                yield from self._last_standings(places if playoff else self._final_places(), lines)

    def _last_standings(self, places: Sequence[int | None], lines: list[Line]) -> Iterator[Scene]:
        lines = self._by_place(places, lines)
        if best := self._tournament.playoff:
            yield Standings(
                Message("scene_going_on", "The best {best} go on to the play-off", best=best),
                9,
                lines,
                best,
            )
        elif len(lines) > _PODIUM:
            veiled = [Line(None, number) for number in range(1, _PODIUM + 1)]
            yield Standings(
                Message("scene_last_standings", "The final standings"), 10, veiled + lines[_PODIUM:]
            )

    def _podium(self) -> Iterator[Scene]:
        places = self._final_places()
        placed = sorted((place, at) for at in self._order if (place := places[at]))
        best = [Line(self._names[at], p, owner=self._rows[at].owner) for p, at in placed[:_PODIUM]]
        sharing = sum(place == best[-1].place for place, _ in placed[_PODIUM:])
        for hidden in range(len(best), -1, -1) if best else ():
            lines = [Line(None, number + 1) for number in range(hidden)] + best[hidden:]
            champion = not hidden and self._placed.champion is not None
            yield Podium(
                Message("scene_podium", "The podium"),
                3.5,
                lines,
                champion,
                0 if hidden else sharing,
                None if hidden else self._placed.doubt_about_podium(),
            )

    def _final_places(self) -> list[int | None]:
        """By position."""
        return [row.place for row in self._rows]

    def _by_place(self, places: Sequence[int | None], lines: Sequence[Line]) -> list[Line]:
        """Both arguments are by position."""
        order = sorted(self._order, key=lambda at: (places[at] or len(places), at))
        return self._moved(order, [lines[at]._replace(place=places[at]) for at in order])

    def _moved(self, order: list[int], lines: list[Line]) -> list[Line]:
        """The lines of the bots in this order, each with how far it has come."""
        before = {at: index for index, at in enumerate(self._order)}
        if self._has_standings:
            moves = (before[at] - index for index, at in enumerate(order))
            lines = [line._replace(climbed=by) for line, by in zip(lines, moves, strict=True)]
        self._order, self._has_standings = order, True
        return lines


def _scores(played: Sequence[PlannedMatch]) -> dict[int, float]:
    """By position, the share of head-to-head results won, as in the rankings but with no fit."""
    won: Counter[int] = Counter()
    possible: Counter[int] = Counter()
    for match in played:
        for times, games, *half_points in match.summary["blocks"] if match.summary else ():
            pairs = combinations(match.entrants, 2)
            for (first, second), taken in zip(pairs, half_points, strict=True):
                for entrant, own in ((first, taken), (second, 2 * games - taken)):
                    won[entrant] += times * own
                    possible[entrant] += times * 2 * games
    return {entrant: won[entrant] / possible[entrant] for entrant in possible}
