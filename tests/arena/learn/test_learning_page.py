"""docs/learning.md, followed as a reader would: its files, and then its commands."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.test_docs import blocks

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _the_pages_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    for code in blocks("learning.md", "python"):
        path = Path(code.splitlines()[0].removeprefix("# "))
        path.parent.mkdir(exist_ok=True)
        path.write_text(code)


def python(*arguments):
    return subprocess.check_output([sys.executable, *arguments], text=True)


def test_self_play_leads_to_a_submitted_bot_that_beats_greedy(arena):
    (commands,) = blocks("learning.md", "sh")
    train, compare, submit = (
        shlex.split(line, comments=True)[1:] for line in commands.splitlines()
    )
    python(*train)
    assert arena.json(*compare, "--seed", 1, "--jobs", 1)["verdict"] == "better"
    arena.run("config", "placement_games", 0)
    assert arena.json(*submit)["state"] == "active"


def test_the_tuned_bot_beats_greedy_on_fresh_deals():
    assert float(python("tune.py").partition("%")[0]) > 50


def test_the_environments_example_runs():
    assert python("environment.py") == "[0.5, 0.5]\n"
