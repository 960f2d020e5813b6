from math import inf

import pytest

from arena.coach import evaluate
from arena.sdk import Rules
from referee.records.replay import replay
from referee.rules.turn import Timer, turn_in
from sample_bots.champion import bot as champion
from tests.arena.coach.played import record
from tests.harness import Arena


@pytest.mark.parametrize("table", [["random"], ["random", "--teams"]])
def test_it_keeps_within_its_clock_uncompiled(tmp_path, table):
    command = "match", "champion", *table, "--games", 2, "--target", 1, "--jobs", 1
    shown = Arena(tmp_path).json(*command, env={"ARENA_INTERPRETED": "1"})
    assert [line["faults"] for line in shown["rankings"]] == [0, 0]


@pytest.mark.parametrize(("deadline", "searches"), [(inf, True), (-inf, False)])
def test_it_searches_unless_its_clock_has_run_low(deadline, searches):
    game, timer, changed = record(Rules(target=6), 1), Timer(), 0
    timer.deadline = deadline
    for now in replay(game):
        if not now.round.over:
            turn = turn_in(now.round, now.number, now.history, now.board.scores, timer)
            values = evaluate(turn)
            changed += champion.choose(turn) != max(values, key=values.get)
    assert bool(changed) == searches
