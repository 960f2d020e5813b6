"""An arena's data folder: what it holds, and whether an arena is running in it."""

import hashlib
import json
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from arena.machine.folders import home_folder
from arena.machine.ports import reachable
from arena.words.errors import ArenaError, UsageError
from referee.messages import Message

PART_MARK = "ARENA_PART"
"""A variable that a part's descendants inherit, so that they can be found without the part."""
LOW_DISK_BYTES = 17 << 20
"""PostgreSQL writes its log in files of 16 MB, and stops when it has no room for the next."""
_PROBE_SECONDS = 0.3  # longer than anyone holds the lock only to see whether it is free
_TOKEN = re.compile(r"[!-~]{16,}")


class HomeBusyError(ArenaError):
    """Another process is running servers in this home."""


class Tls(NamedTuple):
    """How `arena up --domain` serves the site."""

    domain: str
    host: str
    port: int
    certificate: str
    """Its file, with the key beside it."""
    authority: str | None
    """The file of the arena's own authority, if that signed it."""

    def life_left(self) -> float:
        """The share of its certificate's life. 0 unless the port answers with that certificate."""
        import socket
        import ssl
        import time

        try:
            context = ssl.create_default_context(cafile=self.certificate)
            context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
            with (
                socket.create_connection((reachable(self.host), self.port), timeout=5) as plain,
                context.wrap_socket(plain, server_hostname=self.domain) as secure,
            ):
                dates = secure.getpeercert() or {}
        except OSError:
            return 0
        first, last = (ssl.cert_time_to_seconds(str(dates[k])) for k in ("notBefore", "notAfter"))
        return (last - time.time()) / (last - first)


@dataclass
class Running:
    """What a supervisor publishes about the arena that it runs."""

    supervisor: int
    url: str = ""
    referee: str = ""
    ready: bool = False
    database_url: str | None = None
    redis_url: str | None = None
    pids: dict[str, int | None] = field(default_factory=dict)
    restarts: dict[str, int] = field(default_factory=dict)
    tls: Tls | None = None
    inner_url: str | None = None
    """The web server behind Caddy. A machine cannot always reach its own public address."""

    def __post_init__(self) -> None:
        self.tls = self.tls and Tls(*self.tls)  # JSON holds it as a list


class Home:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path = path or home_folder()
        self.logs = path / "logs"
        self.database = path / "postgres"
        self.token_file = path / "organiser.token"
        self._lock_file = path / "running.lock"
        self._running_file = path / "running.json"

    @property
    def label(self) -> str:
        """A short plain name that no other home on this machine has."""
        return "escoba-" + hashlib.sha256(os.fsencode(self.path)).hexdigest()[:12]

    def mark(self, part: str) -> str:
        """The value of `PART_MARK` in the processes of one of this home's parts."""
        return f"{self.label}/{part}"

    def is_low_on_disk(self) -> bool:
        """Whether the private database, if there is one, may be out of room."""
        return self.database.exists() and shutil.disk_usage(self.database).free < LOW_DISK_BYTES

    def create(self) -> None:
        """Make the folder, for its owner alone, unless it is there."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.logs.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            message = Message(
                "home_unwritable",
                "The arena cannot keep its data in {home}: {cause}.\nSet ARENA_HOME to a folder "
                "that you may write to.",
                home=str(self.path),
                cause=error.strerror,
            )
            raise ArenaError(message) from None

    def write(self, file: Path, text: str, replace: bool = True) -> None:
        """Write a file that only its owner can read, and that nobody ever sees half written."""
        descriptor, draft = tempfile.mkstemp(dir=self.path, prefix=".draft-")
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
                stream.write(text)
            with suppress(FileExistsError):
                (os.replace if replace else os.link)(draft, file)
        finally:
            Path(draft).unlink(missing_ok=True)

    def organiser_token(self) -> str:
        """The token that is set, else the one kept here, which is made on first use."""
        if token := os.environ.get("ARENA_ORGANISER_TOKEN"):
            if not _TOKEN.fullmatch(token):
                raise UsageError(
                    "organiser_token_weak",
                    "ARENA_ORGANISER_TOKEN needs at least 16 ASCII characters and no space. "
                    "<command>`openssl rand -hex 24` makes a good one.",
                )
            return token
        if not self.token_file.exists():
            self.create()
            self.write(self.token_file, secrets.token_hex(24) + "\n", replace=False)
        token = self.token_file.read_text(encoding="utf-8", errors="replace").strip()
        if not _TOKEN.fullmatch(token):
            raise ArenaError(
                "organiser_token_damaged",
                "{file} holds no token. Delete it and restart the arena for a new one.",
                file=str(self.token_file),
            )
        return token

    def serving(self) -> Running | None:
        """The arena that is up here, even if its supervisor was killed."""
        if running := self.running():
            return running if running.ready else None
        left = self.unsupervised()
        return left if left and left.pids.get("web") else None

    def url(self) -> str | None:
        return serving.url if (serving := self.serving()) else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the right to run servers here. The kernel frees it however the holder ends."""
        self.create()
        with ExitStack() as held:
            if not self._take_lock(held, _PROBE_SECONDS):
                raise HomeBusyError(
                    "home_busy",
                    "Another command is using the arena in {home}. Try again when it ends.",
                    home=str(self.path),
                )
            self._running_file.unlink(missing_ok=True)
            held.callback(self._running_file.unlink, missing_ok=True)
            yield

    def publish(self, running: Running) -> None:
        """Tell other processes about the arena that this one supervises."""
        self.write(self._running_file, json.dumps(asdict(running)))

    def running(self) -> Running | None:
        """The arena that a supervisor runs here now."""
        if not (running := self._published()):
            return None
        # If the supervisor seems to be gone, the lock's holder may be another who only asks.
        patience = 0 if Path("/proc", str(running.supervisor)).exists() else _PROBE_SECONDS
        with ExitStack() as held:
            # Read again: the holder may be a successor that has started since.
            return None if self._take_lock(held, patience) else self._published()

    def unsupervised(self) -> Running | None:
        """What lives on of an arena whose supervisor was killed. Dead parts have no pid."""
        if self.running() or not (left := self._published()):
            return None
        left.pids = {
            part: pid if self._is_part(pid, part) else None for part, pid in left.pids.items()
        }
        return left if any(left.pids.values()) else None

    def _is_part(self, pid: int | None, part: str) -> bool:
        """Whether a stored pid is still that part's, and not another process's by now."""
        import psutil

        if pid is None:
            return False
        try:
            process = psutil.Process(pid)
            # The two servers write their titles over their environments, so go by their folders.
            if folder := {"postgres": self.database, "redis": self.logs}.get(part):
                return process.cwd() == str(folder)
            return process.environ().get(PART_MARK) == self.mark(part)
        except psutil.Error:
            return False

    def _take_lock(self, held: ExitStack, seconds: float) -> bool:
        from filelock import FileLock, Timeout

        try:
            held.enter_context(FileLock(self._lock_file, timeout=seconds, mode=0o600))
        except Timeout:
            return False
        return True

    def _published(self) -> Running | None:
        try:
            return Running(**json.loads(self._running_file.read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
