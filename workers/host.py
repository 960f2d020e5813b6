"""This process as a place where bots run: its sandbox, its copies of their code, its warm bots."""

import compileall
import logging
import secrets
import socket
import time
from datetime import datetime
from pathlib import Path

import arena.bots
import arena.sdk
import referee
from arena.bots.allowance import Allowance
from arena.bots.packages import packages_folder
from arena.bots.program import program_of
from arena.bots.runtimes import available_runtimes
from arena.bots.source import read_folder
from arena.bots.toolchains import toolchain_programs
from arena.bots.withheld import shipped_players
from arena.machine.disks import full_folder
from arena.machine.environment import Environment
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection, UnavailableError
from arena.server.tournaments.queries import workers
from arena.server.tournaments.schemas import WorkerKind
from referee.launch import Launcher
from referee.launch.sandbox import open_channels
from referee.links.hosted import Hosted
from referee.links.pool import Pool
from referee.links.sockets import remove_abandoned_folders
from workers.copies import Copies
from workers.sandboxing import SandboxWatch
from workers.toolchains import Fetcher
from workers.warmth import WorkerBudget

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_LOOK_SECONDS = 1  # each look for a lease would otherwise search the PATH twenty times
_log = logging.getLogger(__name__)


class Host:
    def __init__(self, kind: WorkerKind, slots: int, processes: int | None = None) -> None:
        """With `processes`, it is forked into so many, and each plays one match at a time."""
        environment = Environment()
        self.kind = kind
        self.slots = slots
        self.name = f"{socket.gethostname()}-{secrets.token_hex(3)}"
        # Containers have names of their own, but one kernel, and so can signal to each other.
        self.machine = _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else socket.gethostname()
        self.lease_seconds = environment.lease_seconds
        self.copies = Copies(environment.home / "bots", environment.cache)
        self._folders = environment.home, environment.cache
        self._toolchains, self._runtimes = toolchain_programs(), available_runtimes()
        self._next_look = 0.0
        self._fetcher = Fetcher(self.name)
        # A sandboxed bot cannot write .pyc files, and starts much sooner with them.
        for folder in (*referee.__path__, *arena.sdk.__path__, *arena.bots.__path__):
            compileall.compile_dir(folder, quiet=2)
        remove_abandoned_folders()
        self._sandbox = SandboxWatch(hidden=self._folders)
        self.pool = Pool(WorkerBudget(slots, processes) if processes else None)
        self._slots_a_pool = 1 if processes else slots
        self._version_ids: dict[tuple[str, Path], int] = {}  # by each program's name and folder

    @property
    def runtimes(self) -> dict[str, str]:
        """Each of a worker's processes sees for itself that a language has come."""
        if time.monotonic() > self._next_look:
            self._look_for_runtimes()
        return self._runtimes

    def _look_for_runtimes(self) -> None:
        self._next_look = time.monotonic() + _LOOK_SECONDS
        if (toolchains := toolchain_programs()) != self._toolchains:
            self._runtimes, self._toolchains = available_runtimes(), toolchains

    def full_disk(self) -> str | None:
        """A folder that bots need, and that has no room. A match would fail, so take none."""
        return full_folder(*self._folders)

    def report(self, connection: Connection) -> datetime:
        """Say that this process is alive, and what it can run. Returns the database's time."""
        problem = self._sandbox.now().problem
        self._sandbox.fetch_if_missing()
        self._look_for_runtimes()  # now, or a language that has just come would be fetched again
        self._fetcher.fetch_what_is_lacking(connection, self.runtimes)
        known = self.slots, problem, self.runtimes, self.full_disk()
        return workers.report(
            connection, self.name, self.kind, *known, open_channels=open_channels()
        )

    def may_run_participants(self, config: Config) -> bool:
        """Their code runs only in a sandbox, unless the organiser has allowed otherwise."""
        return config.allow_unsandboxed or self._sandbox.now().problem is None

    def warm_versions(self) -> list[int]:
        """The ids of the versions that have a process in this process's pool."""
        return list({self._version_ids[each.name, each.folder] for each in self.pool.programs()})

    def hosted(
        self, entrant: EntrantRow, config: Config, warm: bool, private_to: int | None = None
    ) -> Hosted:
        """Fetch, unpack, install and build a version, unless that was done before."""
        digest = entrant.digest
        assert digest
        tried = self._sandbox.now()
        if tried.problem and entrant.needs_sandbox and not config.allow_unsandboxed:
            raise UnavailableError(tried.problem)  # it went after the match was leased
        sandbox = None if tried.problem else tried.sandbox
        folder = self.copies.unpacked(digest)
        source = read_folder(folder, entrant.bot, entrant.bot)
        allowance = Allowance(
            sandbox,
            build_seconds=config.build_seconds,
            packages_mb=entrant.packages_mb or config.packages_mb,
            indexes=config.indexes,
            withheld=shipped_players()
            if entrant.needs_sandbox and not config.coach_in_bots
            else (),
        )
        if source.requirements:  # noted first, so that they are evicted even if its build fails
            self.copies.note_use(digest, [packages_folder(source.requirements, source.indexes)])
        program = program_of(source, entrant.bot, _log.info, allowance)
        self.copies.note_use(digest, [program.folder])
        self._version_ids[program.name, program.folder] = entrant.version_id
        self.pool.budget.megabytes = self._slots_a_pool * config.warm_memory_mb
        pool = self.pool if warm else None
        launcher, forgets = Launcher(config.limits, sandbox), entrant.kind == "house"
        return Hosted(program, launcher, pool=pool, private_to=private_to, forgets=forgets)
