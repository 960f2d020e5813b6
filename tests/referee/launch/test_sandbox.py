import json
import os
import random
import re
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from arena.bots.runtimes import python_paths
from arena.i18n import word
from arena.stack.programs import bubblewrap
from referee.launch import Launcher, Limits, Program
from referee.launch.output import shorten
from referee.launch.process import SandboxError
from referee.launch.sandbox import Sandbox
from referee.links.hosted import Hosted
from tests.harness import wait_until
from tests.matches import BOTS, bot, faults, honest, kinds, play, told, written

PROBE = """
import json, os, socket
from arena.sdk import run

def works(action):
    try:
        action()
    except OSError:
        return False
    return True

def write(path, megabytes=0):
    with open(path, "wb") as file:
        file.write(b"x" * (megabytes << 20))

print(json.dumps({{
    "listener": works(lambda: socket.create_connection(("127.0.0.1", {port}), 2)),
    "home": works(lambda: open({secret!r})),
    "environment": "ARENA_TEST_SECRET" in os.environ,
    "processes": len([name for name in os.listdir("/proc") if name.isdigit()]) > 2,
    "own folder": works(lambda: write("new")),
    "earlier process's file": os.path.exists("/tmp/mine"),
    "temporary file": works(lambda: write("/tmp/mine")),
    "large temporary file": works(lambda: write("/tmp/large", 100)),
    "hidden memory": works(lambda: os.memfd_create("m")),
    "many threads": os.environ.get("OPENBLAS_NUM_THREADS") != "1",
}}))
run(lambda turn: turn.legal_moves[0])
"""


def sandboxed(**limits):
    return Launcher(Limits(**limits), Sandbox(bubblewrap(print)))


def sleepers(mark):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", mark]]


def test_a_bot_reaches_nothing_but_its_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_TEST_SECRET", "1")
    secret = tmp_path / "secret"
    secret.write_text("the deck")
    (tmp_path / "bot").mkdir()

    def found_by(launcher):
        code = PROBE.format(port=listener.getsockname()[1], secret=str(secret))
        if launcher is None:  # outside the sandbox, write only below the test's folder
            code = code.replace('"/tmp/', f'"{tmp_path}/')
        result = play(written(tmp_path / "bot", code, launcher=launcher), honest())
        assert not faults(result)
        last = json.loads(result.tallies[0].output.splitlines()[-1])
        return {name for name, works in last.items() if works}, set(last)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert found_by(sandboxed())[0] == {"temporary file"}
        unsandboxed, everything = found_by(None)
    assert unsandboxed == everything - {"many threads"}


def test_a_home_inside_a_folder_that_bots_may_read_is_blanked(tmp_path):
    home = tmp_path / "shown" / "home"
    home.mkdir(parents=True)
    for folder in (home, home.parent):
        (folder / "file").write_text("x")
    code = f"import os; assert os.listdir('{home.parent}') and not os.listdir('{home}')"
    paths = [*python_paths(), home.parent]
    trial = Program("t", Path(__file__).parent, [sys.executable, "-c", code], {}, paths)
    assert Sandbox(bubblewrap(print), hidden=[home]).problem(trial) is None
    assert "AssertionError" in word(Sandbox(bubblewrap(print)).problem(trial))


def test_a_bot_that_takes_too_much_memory_is_stopped():
    hoarder = bot("faulty.py", "hoard", 0, launcher=sandboxed(memory_mb=128))
    result = play(hoarder, honest(), clock=(1, 20))
    assert kinds(result) == {0: "crash"} and "more than 128 MB" in told(result)


def test_a_bot_is_refused_200_processes_and_none_outlives_the_match():
    mark = f"600.{random.randrange(10**9)}"
    breeder = bot("faulty.py", "breed", mark, launcher=sandboxed(processes=64))
    result = play(breeder, honest(), clock=(1, 20))
    assert set(faults(result)) == {0, 1} and not faults(result, bot=1)
    refused_or_stopped = "BlockingIOError|pthread_create|64 processes and threads"
    assert re.search(refused_or_stopped, told(result)) and not sleepers(mark)


def test_a_bot_and_its_children_die_with_a_killed_referee(tmp_path):
    mark = f"600.{random.randrange(10**9)}"
    code = f"import subprocess; subprocess.run(['sleep', '{mark}'], start_new_session=True)"
    script = (
        "from tests.referee.launch.test_sandbox import *\n"
        f"play(written(Path({str(tmp_path)!r}), {code!r}, launcher=sandboxed()), honest())"
    )
    root = Path(__file__).parents[3]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=root, env=environment) as referee:
        try:
            wait_until(lambda: sleepers(mark))
        finally:
            referee.kill()
    assert wait_until(lambda: not sleepers(mark), timeout=10)


def test_a_sandbox_that_fails_is_never_the_bots_fault_and_a_bot_cannot_fake_that(tmp_path):
    gone = Program("t", BOTS, ["true"], read_only=[tmp_path / "gone"])
    with pytest.raises(SandboxError, match="gone"):
        play(Hosted(gone, sandboxed()), honest())
    faker = written(tmp_path, "raise SystemExit('bwrap: failed')", launcher=sandboxed())
    assert kinds(play(faker, honest())) == {0: "crash", 1: "crash"}


def test_a_long_log_keeps_its_start_and_its_end():
    kept = shorten("start" + "x" * 5000 + "end", 1000)
    assert len(kept) == 1000 and kept.startswith("start") and kept.endswith("end")
