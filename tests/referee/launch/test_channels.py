"""Two sandboxes at once can tell each other nothing, and one bot's own processes still can."""

import os
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue

import pytest

from arena.bots.runtimes import python_paths
from arena.stack.programs import bubblewrap
from referee.launch import Launcher, Limits, Program
from referee.launch.go_between import GoBetween
from referee.launch.sandbox import Sandbox, open_channels
from tests.bots.signaller import CHANNELS
from tests.matches import BOTS, faults, honest, play, written

OWN_PROCESSES = """
import fcntl, multiprocessing, pathlib, queue, shutil, sqlite3, threading
from arena.sdk import run

def count(lock, total):
    for _ in range(20):
        with sqlite3.connect("/tmp/db", timeout=60) as database:
            database.execute("UPDATE counter SET n = n + 1")
        for name, take in (("flock", fcntl.flock), ("lockf", fcntl.lockf)):
            with open(f"/tmp/{name}", "r+") as file:
                take(file, fcntl.LOCK_EX)
                so_far = len(file.read())
                threading.Event().wait(0.001)
                file.seek(0), file.write("x" * (so_far + 1)), file.flush()
        with lock:
            total.value += 1

def is_refused(take):
    try:
        take(open("/tmp/flock", "r+"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return True

pathlib.Path("/tmp/flock").touch(), shutil.copy2("/tmp/flock", "/tmp/lockf")
with sqlite3.connect("/tmp/db") as database:
    database.executescript("PRAGMA journal_mode = %s; CREATE TABLE counter AS SELECT 0 AS n")
database.close()
shared = multiprocessing.Lock(), multiprocessing.RawValue("i")
workers = [multiprocessing.Process(target=count, args=shared) for _ in range(3)]
[each.start() for each in workers], [each.join() for each in workers]
counts = [len(open(f"/tmp/{name}").read()) for name in ("flock", "lockf")] + [shared[1].value]
counts += sqlite3.connect("/tmp/db").execute("SELECT n FROM counter").fetchone()
with multiprocessing.Pool(2) as pool:
    for take in (fcntl.flock, fcntl.lockf):
        with open("/tmp/flock", "r+") as held:
            take(held, fcntl.LOCK_EX)
            counts.append(pool.apply(is_refused, [take]))
        counts.append(pool.apply(is_refused, [take]))
print(counts, multiprocessing.Event().wait(0.01))
run(lambda turn: turn.legal_moves[0])
"""


def launcher(echo=None):
    return Launcher(Limits(), Sandbox(bubblewrap(print)), echo)


def signal_through(channel, folder, launcher_with):
    """What the receiver says while the sender signals."""
    with (folder / "shared").open("wb") as shared:
        shared.write(bytes(4096))
        shared.flush()
        os.fsync(shared.fileno())
        os.posix_fadvise(shared.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    if os.geteuid() == 0:  # a bot owns its files, as it does under any other user
        os.chown(folder / "shared", 65534, 65534)
    said = SimpleQueue()
    with ExitStack() as running:
        for end in ("send", "receive"):
            command = [sys.executable, "-S", "signaller.py", channel, end]
            program = Program(end, folder, command, read_only=python_paths())
            running.callback(
                launcher_with(lambda _, line: said.put(line)).start(program, "", "").stop
            )
            line = said.get(timeout=60)
            assert end == "receive" or line == "ready"
    return line


@pytest.mark.parametrize("channel", CHANNELS)
def test_nothing_passes_between_two_sandboxes(tmp_path, channel):
    shutil.copy(BOTS / "signaller.py", tmp_path)
    tmp_path.chmod(0o755)
    assert signal_through(channel, tmp_path, launcher) == "nothing"


@pytest.mark.parametrize(
    "channel", ["record lock", "flock", "lease", "inotify", "dnotify", "futex"]
)
def test_the_same_two_hear_each_other_outside_it(tmp_path, channel):
    shutil.copy(BOTS / "signaller.py", tmp_path)
    assert signal_through(channel, tmp_path, lambda echo: Launcher(echo=echo)) == "heard"


def test_a_build_cannot_leave_a_named_pipe_for_its_bots(tmp_path):
    tmp_path.chmod(0o777)
    build = Program("b", tmp_path, ["sh", "-c", "touch made; mkfifo pipe"], is_build=True)
    process = launcher().start(build, "", "")
    assert process.exit_status(60) and "not permitted" in process.stop()
    assert [path.name for path in tmp_path.iterdir()] == ["made"]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_bots_own_processes_still_lock_and_wait_for_each_other(tmp_path, journal):
    result = play(
        written(tmp_path, OWN_PROCESSES % journal, launcher=launcher()), honest(), attempt=0
    )
    assert result.tallies[0].output == "[60, 60, 60, 60, True, None, True, None] False\n"
    assert not faults(result)


def test_what_is_withheld_is_out_of_reach_by_every_path(tmp_path):
    (tmp_path / "lib/folder").mkdir(parents=True)
    for name in ("file", "folder/inside", "other"):
        (tmp_path / "lib" / name).write_text(f"{name}!")
    (tmp_path / "link").symlink_to("lib")
    shown, withheld = [tmp_path / "lib", tmp_path / "link"], ("lib/file", "link/folder")
    command = ["sh", "-c", f"cd {tmp_path}; chmod 644 */file; cat */file */folder/* */other"]
    program = Program("p", BOTS, command, {}, shown, withheld=[tmp_path / n for n in withheld])
    process = launcher().start(program, "", "")
    process.exit_status(60)
    assert re.findall(r"(\w+)!", process.stop()) == ["other", "other"]


def test_a_machine_that_forbids_the_go_between_says_what_stays_open():
    """A process can have only one listener over it, so one below ours gets none."""
    code = (
        "import subprocess, sys; from referee.launch.starter import starter\n"
        "asks = 'from referee.launch.sandbox import *; print(open_channels().code)'\n"
        "starter().thread.submit(subprocess.run, [sys.executable, '-c', asks]).result()"
    )
    said = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3])
    assert (said, open_channels()) == (b"channels_open_locks\n", None)


def test_a_go_between_ends_with_its_last_caller():
    with ThreadPoolExecutor(1) as caller:
        serving = threading.Thread(target=caller.submit(GoBetween).result().serve, daemon=True)
        serving.start()
    serving.join(60)
    assert not serving.is_alive()
