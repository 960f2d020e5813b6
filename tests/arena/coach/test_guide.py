"""The loop that the manual shows."""

import runpy
import shutil

import pytest

from arena.sdk import play
from sample_bots.heuristic import bot as heuristic
from tests.harness import Arena
from tests.test_docs import blocks

pytestmark = pytest.mark.slow


def test_fixing_the_starters_worst_theme_makes_it_better(tmp_path):
    cli, new, old, records = Arena(tmp_path), *(tmp_path / n for n in ("new", "old", "games.jsonl"))
    cli.run("new", new)
    shutil.copytree(new, old)
    starter = runpy.run_path(new / "bot.py")["choose"]
    play([starter, heuristic.choose], 40, seed=1, records=records, names=["mybot", "heuristic"])
    (found,) = cli.json("review", records, "--bot", "mybot")["bots"]
    assert next(iter(found["chance_by_theme"])) == "last_hand"
    (new / "bot.py").write_text(blocks("coach.md", "python")[0])
    assert cli.json("compare", new, old, "--seed", 1, "--jobs", 1)["verdict"] == "better"
