import pytest

from tests.uploads import FIRST_MOVE, folder_of, zip_of

pytestmark = [pytest.mark.needs("node"), pytest.mark.needs("g++"), pytest.mark.needs("java")]


@pytest.fixture(scope="module")
def arena(arena):
    arena.api("PATCH", "/config", {"placement_games": 0, "target": 3})
    return arena


@pytest.mark.slow
def test_the_four_starters_pass_their_trials_and_play_together(arena, tmp_path):
    languages = ["python", "node", "cpp", "java"]
    for language in languages:
        arena.run("new", tmp_path / language, "--language", language)
        assert arena.json("submit", tmp_path / language)["state"] == "active"
    assert {"g++", "javac", "java", "node"} <= set(arena.api("GET", "/config")["runtimes"])
    ended = arena.ended(arena.start(*languages, games=4, players=4, target=5))
    assert {line["bot"]: line["faults"] for line in ended["rankings"]} == dict.fromkeys(
        languages, 0
    )


def test_two_who_follow_the_manual_both_get_in_and_are_told_the_truth(arena, tmp_path):
    raising = FIRST_MOVE.replace("[0])", "[0], on_game_end=lambda end: 1 / 0)")
    ana, bo = (arena.api("POST", "/users", {"name": name})["token"] for name in ("Ana", "Bo"))
    first = arena.run("submit", folder_of(tmp_path / "mybot", {"bot.py": FIRST_MOVE}), token=ana)
    assert "mybot@1 passed" in first.stdout and "rankings" not in first.stdout
    assert "on_game_end" not in first.stderr
    second = arena.run("submit", folder_of(tmp_path / "mybot", {"bot.py": raising}), token=bo)
    assert "mybot-Bo@1 passed" in second.stdout
    assert "on_game_end" in second.stderr and "ZeroDivisionError" in second.stderr


def test_a_bot_is_refused_at_once_for_an_index_that_is_not_allowed(arena):
    files = {"bot.py": "", "requirements.txt": "--extra-index-url http://127.0.0.1:1/cpu\nsix"}
    options = {"params": {"filename": "a.zip"}, "content": zip_of(files)}
    answer = arena.api("POST", "/submissions", status=422, **options)
    assert "package_indexes" in answer["error"]["message"]
