import ast
import json
import subprocess
import sys

import pytest

from arena.bots.samples import SAMPLE_FOLDER
from arena.sdk import turn_from_record
from referee.play.match import play_match
from referee.records.write import Recorder
from tests.matches import bot, faults, honest, kinds, log, play, spec, told, written
from tests.variants import EVERY_VARIANT, label

BATCHED = """
import time
from arena.sdk import run_batch
def choose_many(turns):
    print(len(turns))
    {}
    return [turn.legal_moves[0] for turn in turns]
run_batch(choose_many)
"""
HOOKED = """
from arena.sdk import run
turns = {}
def choose(turn):
    turns[turn.game_id] += 1
    return turn.legal_moves[0]
run(
    choose,
    on_game_start=lambda turn: turns.update({turn.game_id: 0}),
    on_game_end=lambda end: print(end.game_id, turns.pop(end.game_id), end.won),
)
"""


def test_run_batch_gets_many_turns_and_plays_the_same_games(tmp_path):
    result = play(written(tmp_path, BATCHED.format("")), honest(), games=100)
    assert result.games == play(honest(), honest(), games=100).games
    assert max(map(int, result.tallies[0].output.split())) > 25


def test_an_exception_in_a_batch_costs_only_the_game_that_caused_it(tmp_path):
    code = BATCHED.format("assert all(turn.game_id != '1-0-5' for turn in turns)")
    assert kinds(play(written(tmp_path, code), honest(), games=40)) == {5: "error"}


def test_run_batch_never_takes_more_turns_than_the_clock_allows(tmp_path):
    slow = written(tmp_path, BATCHED.format("time.sleep(0.004 * len(turns))"))
    result = play(slow, honest(), games=100, target=1, clock=(0.01, 0.15))
    assert "[referee]" not in log(result) and not faults(result)


def test_hooks_frame_each_game_while_many_run_at_once(tmp_path):
    result = play(written(tmp_path, HOOKED), honest(), games=20)
    heard = [line.split() for line in result.tallies[0].output.splitlines()]
    won = {f"1-0-{g.number}": str(g.places[g.seating.index(0)] == 1) for g in result.games}
    assert {game: outcome for game, _, outcome in heard} == won
    assert sum(int(turns) for _, turns, _ in heard) == result.tallies[0].decisions


def test_a_bot_may_reorder_its_moves_and_sees_its_clock(tmp_path):
    code = """
from arena.sdk import run
def choose(turn):
    assert 0 < turn.time_left <= 2.1 and 0.05 < turn.budget < 0.1
    turn.legal_moves.reverse()
    return turn.legal_moves[-1]
run(choose)"""
    assert play(written(tmp_path, code), honest()).games == play(honest(), honest()).games


def test_a_fault_can_be_reproduced_from_its_record(tmp_path):
    code = """
from arena.sdk import run
def choose(turn):
    if turn.round == 1 and len(turn.history) > 9:
        raise ValueError(repr((turn, turn.history, turn.scores, turn.rng.random())))
    return turn.legal_moves[0]
run(choose)"""
    result = play(written(tmp_path, code), honest())
    line = Recorder(spec(), [("a", None), ("b", None)], False, True).line(result.games[0])
    (tmp_path / "games.jsonl").write_text(line)
    fault = faults(result)[0]
    for source in (json.loads(line), tmp_path / "games.jsonl"):
        turn = turn_from_record(source, fault.round, fault.move)
        assert repr((turn, turn.history, turn.scores, turn.rng.random())) in told(result)
    assert "arena/sdk" not in told(result)


@pytest.mark.parametrize(
    "start", ["run(choose)", "run_batch(lambda turns: [choose(turn) for turn in turns])"]
)
def test_notes_stay_with_their_moves_within_the_cap_and_out_of_records(tmp_path, start):
    code = f"""
from arena.sdk import run, run_batch
def choose(turn):
    turn.note(f"{{turn.seat}} {{turn.round}} {{len(turn.history)}}")
    turn.note("ñ" * 300)
    return turn.legal_moves[0]
{start}"""
    table = [written(tmp_path, code), honest()]
    result = play_match(spec(games=6, target=1), table, note_bytes=10_000)
    notes = [note for game in result.games for note in game.notes]
    assert len(notes) == 10_000 // 416 and not result.games[-1].notes
    for seat, round, move, text in notes:
        assert text.startswith(f"{seat} {round} {move}\nñ") and len(text.encode()) in (399, 400)
    line = Recorder(spec(target=1), [("a", None), ("b", None)], False, True).line(result.games[0])
    assert result.games[0].notes and "u00f1" not in line


def test_an_error_in_a_record_is_in_words_for_a_program_that_has_only_the_sdk():
    code = "import arena.sdk; arena.sdk.turn_from_record({}, 0, 0)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "RecordError: it is not a game record" in done.stderr


def test_the_sdk_loads_nothing_that_a_bot_does_not_need():
    code = "import sys, arena.sdk; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "arena" in loaded and "grpc" not in loaded
    assert not loaded & {"google.protobuf", "numpy", "psutil", "pydantic", "rich", "typer"}


def test_a_bot_that_is_run_by_hand_says_what_to_do():
    done = subprocess.run([sys.executable, SAMPLE_FOLDER / "random/bot.py"], capture_output=True)
    assert (
        done.returncode == 1 and b"arena match" in done.stderr and b"Traceback" not in done.stderr
    )


@pytest.mark.parametrize("rules", EVERY_VARIANT[3::11], ids=label)
def test_the_samples_play_every_kind_of_table(rules):
    def sample(name, *arguments):
        return bot("bot.py", *arguments, folder=SAMPLE_FOLDER / name)

    table = [sample("search", 0.02), sample("heuristic"), sample("greedy"), sample("random")]
    result = play(*table[: rules.sides], games=rules.sides, **rules.as_dict())
    assert len(result.games) == rules.sides and not any(game.faults for game in result.games)


def test_the_search_repeats_itself_and_beats_a_bot_that_does_not_think():
    search = bot("bot.py", 0.05, folder=SAMPLE_FOLDER / "search")
    first, second = (play(search, honest(), games=8).games for _ in range(2))
    assert first == second and sum(g.places[g.seating.index(0)] == 1 for g in first) >= 6


def test_the_samples_import_nothing_of_ours_but_what_is_public():
    for script in SAMPLE_FOLDER.glob("*/bot.py"):
        nodes = list(ast.walk(ast.parse(script.read_text())))
        modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        modules |= {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
        ours = {m for m in modules if m.split(".")[0] not in sys.stdlib_module_names}
        uses_the_coach = script.parent.name in ("learned", "champion")
        assert ours == ({"arena.sdk", "arena.coach"} if uses_the_coach else {"arena.sdk"})


def test_hooks_work_whatever_protobuf_a_bot_brings(tmp_path):
    code = """
import sys
sys.modules["google.protobuf"] = None
from arena.sdk import run
run(lambda turn: turn.legal_moves[0], on_game_end=lambda end: print(end.scores))"""
    result = play(written(tmp_path, code), honest(), target=1)
    assert sorted(log(result).splitlines()) == sorted(str(list(g.scores)) for g in result.games)
