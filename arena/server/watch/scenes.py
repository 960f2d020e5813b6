"""The scenes in which a stage's ties are revealed, one by one."""

from collections.abc import Collection, Iterator, Sequence

from arena.shapes.bracket import Bracket, bracket_of
from arena.shapes.scenes import DecidingGame, LastStages, Scene, Ties
from arena.shapes.stages import ShownStage, ShownTie

_MOST_IN_A_BRACKET = 4
"""Ties of a stage. With more, names could not be read from the back of a room."""
_MOST_WITH_GAMES = 2


def reveal_ties(stage: ShownStage, with_game: bool = False) -> Iterator[Scene]:
    """From the foot of the list, since a Swiss has its leaders at the head."""
    order = _contested(stage)[::-1]
    yield Ties(stage.name, 5, _hiding(stage, order), None)
    for count, at in enumerate(order, 1):
        if stage.ties[at].winner is None:
            return
        if with_game and count == len(order):
            yield DecidingGame(stage.name, 3, stage.ties[at])
        seconds = 5 if count == len(order) else 1.6
        yield Ties(stage.name, seconds, _hiding(stage, order[count:]), stage.ties[at])


def reveal_knockout(stages: Sequence[ShownStage]) -> Iterator[Scene]:
    """As far as the first tie that is not decided."""
    told: list[ShownStage] = []
    for stage in (each for each in stages if each.knockout):
        if len(stage.ties) > _MOST_IN_A_BRACKET:
            yield from reveal_ties(stage)
        else:
            yield from _reveal_in_bracket(told, stage)
        if not all(tie.winner for tie in stage.ties):
            return
        told.append(stage)


def _reveal_in_bracket(told: Sequence[ShownStage], stage: ShownStage) -> Iterator[Scene]:
    def scene(seconds: float, hidden: Collection[int], marked: int) -> LastStages:
        shown = _hiding(stage, hidden)
        whole = bracket_of([*told, shown])
        assert whole
        # Earlier stages make room, but the semi-finals stay.
        columns = [each for each in whole.columns if len(each.ties) <= max(len(stage.ties), 2)]
        return LastStages(
            stage.name, seconds, Bracket(columns, whole.third_place), shown.ties[marked]
        )

    order, with_games = _contested(stage), len(stage.ties) <= _MOST_WITH_GAMES
    for count, at in enumerate(order):
        if with_games or not count:
            yield scene(4, order[count:], at)
        if stage.ties[at].winner is None:
            return
        if with_games:
            yield DecidingGame(stage.name, 3, stage.ties[at])
        yield scene(4, order[count + 1 :], at)


def _contested(stage: ShownStage) -> list[int]:
    return [at for at, tie in enumerate(stage.ties) if tie.decided_by != "bye"]


def _hiding(stage: ShownStage, hidden: Collection[int]) -> ShownStage:
    ties = [
        ShownTie.unplayed(tie.bots, tie.seeds) if at in hidden else tie
        for at, tie in enumerate(stage.ties)
    ]
    return stage.model_copy(update={"ties": ties})
