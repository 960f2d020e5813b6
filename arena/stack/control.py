"""Starts and stops a home's arena from another process."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from arena.machine.home import LOW_DISK_BYTES, Home, HomeBusyError
from arena.stack.processes import kill_all
from arena.stack.servers import STOP_SECONDS, clear_leftovers
from arena.stack.wanted import Wanted
from arena.words.errors import ArenaError
from arena.words.terminal import note
from referee.launch.process import wait_for_end
from referee.messages import Message, verbatim


def is_up(home: Home) -> bool:
    """Waits for an arena that is still starting."""
    while (running := home.running()) and not running.ready:
        time.sleep(0.05)
    return running is not None


def start_detached(home: Home, wanted: Wanted) -> None:
    """Return once it is ready. What it says until then is passed on, and so is its failure."""
    home.create()
    log = home.logs / "supervisor.log"
    with log.open("ab") as written, log.open(errors="replace") as said:
        said.seek(written.tell())
        supervisor = subprocess.Popen(
            [sys.executable, "-P", "-m", "arena.stack.supervisor", json.dumps(wanted)],
            stdin=subprocess.DEVNULL,
            stdout=written,
            stderr=written,
            start_new_session=True,
        )
        try:
            unsaid = ""
            while not _is_ready(home, supervisor.pid):
                if supervisor.poll() is not None:
                    last_words = (unsaid + said.read()).strip()  # already in our language
                    raise ArenaError(verbatim(last_words) if last_words else _silent_failure(home))
                if unsaid:
                    note(unsaid.rstrip())
                unsaid = said.read()
                time.sleep(0.05)
        except BaseException:
            supervisor.terminate()
            supervisor.wait()
            raise


def stop(home: Home) -> bool:
    """End all that runs in this home, and say if anything did."""
    if not home.path.is_dir():
        return False
    running = home.running()
    if running:
        with suppress(psutil.NoSuchProcess):
            supervisor = psutil.Process(running.supervisor)
            supervisor.terminate()
            supervisor.resume()
            if not wait_for_end([supervisor], 3 * STOP_SECONDS):
                kill_all([supervisor])
    with suppress(HomeBusyError), home.locked():
        return clear_leftovers(home) or running is not None
    return running is not None


def _is_ready(home: Home, supervisor: int) -> bool:
    """What a killed arena published is still there for a moment after the new one has the lock."""
    running = home.running()
    return running is not None and running.ready and running.supervisor == supervisor


def _silent_failure(home: Home) -> Message:
    """On a full disk the supervisor cannot even write why it ended."""
    full = shutil.disk_usage(home.path).free < LOW_DISK_BYTES
    return (
        Message(
            "home_disk_full",
            "The disk of {home} is full. Free some space, and start the arena again. Nothing is "
            "lost.",
            home=str(home.path),
        )
        if full
        else Message("did_not_start", "The arena did not start.")
    )
