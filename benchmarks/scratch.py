"""An arena of the benchmarks' own, driven through its command."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from arena.bots.runtimes import python_paths
from arena.cli.client import Client
from arena.machine.cores import cores
from arena.machine.home import Home
from arena.server.core.database import connect
from arena.server.core.rows import one
from arena.stack.programs import bubblewrap
from referee.launch import Launcher, Limits, Program
from referee.launch.sandbox import Sandbox
from referee.links.hosted import Hosted

BOTS = Path(__file__).with_name("bots")


class Timed(NamedTuple):
    seconds: float
    decisions: int
    peak_bytes: int

    @property
    def rate(self) -> float:
        return self.decisions / self.seconds


def command(
    *arguments: object, environment: Mapping[str, str] | None = None, python: str = sys.executable
) -> Any:
    words = [python, "-P", "-m", "arena", *map(str, arguments), "--json"]
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def sandboxed_trivial_bot(script: str = "trivial.py") -> Hosted:
    program = Program("trivial", BOTS, [sys.executable, script], {}, python_paths())
    return Hosted(program, Launcher(Limits(), Sandbox(bubblewrap(print))))


def own_environment(home: str, **settings: str) -> dict[str, str]:
    """Nothing in it leads to the user's own arena."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    return {**kept, "ARENA_HOME": home, **settings}


class Scratch:
    def __init__(self, home: Home, environment: Mapping[str, str], python: str) -> None:
        running = home.running()
        assert running and running.database_url
        self.client = Client(running.url, home.token_file.read_text())
        self.database_url = running.database_url
        self.pids = running.pids
        self._supervisor = psutil.Process(running.supervisor)
        self._environment, self._python = environment, python
        self.command = partial(command, environment=environment, python=python)

    @contextmanager
    def more_workers(self, sizes: Sequence[int]) -> Iterator[None]:
        """Each has so many slots. They have all reported when the block begins."""

        def count() -> int:
            return len(self.client.request("GET", "/queue").json()["workers"])

        wanted = count() + len(sizes)
        with ExitStack() as started:
            for slots in sizes:
                words = [self._python, "-P", "-m", "arena", "worker", "--workers", str(slots)]
                worker = subprocess.Popen(
                    words,
                    env=self._environment,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                started.enter_context(worker)
                started.callback(worker.terminate)
            for _ in range(600):
                if count() == wanted:
                    break
                time.sleep(0.1)
            else:
                sys.exit("A worker did not start.")
            yield

    def participant(self, name: str) -> Client:
        added = self.client.request("POST", "/users", json={"name": name})
        return Client(self.client.url, added.json()["token"])

    def add_bots(self, script: str, count: int, owned: bool = False) -> list[str]:
        """The organiser's, or each a participant's."""
        names, code = [f"{script}-{n}" for n in range(count)], (BOTS / f"{script}.py").read_bytes()
        queries = [{"filename": f"{name}.py", "place": owned} for name in names]
        owners = [self.participant(name) if owned else self.client for name in names]
        # Plain JSON, since the arena may be another checkout's.
        sent = [
            owner.request("POST", "/submissions", params=query, content=code)
            for owner, query in zip(owners, queries, strict=True)
        ]
        for submission in (response.json() for response in sent):
            while submission["state"] == "pending":
                time.sleep(0.1)
                submission = self.client.request("GET", f"/submissions/{submission['id']}").json()
            if submission["reason"]:
                sys.exit(submission["reason"])
        return names

    def tournament(self, bots: list[str], games: int, *options: str, memory: bool = False) -> Timed:
        """From the command to its printed rankings. To watch its `memory` slows it."""
        peak, done = [0], threading.Event()

        def watch_memory() -> None:
            while memory and not done.wait(0.5):
                peak[0] = max(peak[0], self._private_memory())

        threading.Thread(target=watch_memory, daemon=True).start()
        started = time.perf_counter()
        shown = self.command("tournament", "run", *bots, "--games", games, *options)
        seconds = time.perf_counter() - started
        done.set()
        if any(line["faults"] for line in shown["rankings"]):
            sys.exit("A bot faulted, so the figures would mean nothing.")
        query = """SELECT sum(n::int) FROM matches, jsonb_array_elements(summary->'decisions') n
                   WHERE tournament_id = %s"""
        with connect(self.database_url) as connection:
            return Timed(seconds, one(connection, query, [shown["id"]])["sum"], peak[0])

    def _private_memory(self) -> int:
        total = 0
        for process in self._supervisor.children(recursive=True):
            with suppress(psutil.Error):
                memory = process.memory_info()
                total += memory.rss - memory.shared
        return total


@contextmanager
def scratch_arena(
    workers: int = 0, python: str = sys.executable, **settings: str
) -> Iterator[Scratch]:
    """`python` is that of the environment whose arena is to run."""
    with tempfile.TemporaryDirectory() as home:
        environment = own_environment(home, **settings)
        options = "--detach", "--port", 0, "--referee-port", 0, "--workers", workers or cores()
        try:
            if not command("up", *options, environment=environment, python=python)["sandbox"]:
                sys.exit("The benchmarks need the sandbox. `arena up` says what is wrong with it.")
            yield Scratch(Home(Path(home).resolve()), environment, python)
        finally:
            command("down", environment=environment, python=python)
