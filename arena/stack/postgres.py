"""A home's private PostgreSQL, which listens only on a Unix socket."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import psutil

from arena.machine.fetch import Tell
from arena.machine.home import Home
from arena.stack.part import Part
from arena.stack.programs import postgres_folder
from arena.stack.sockets import make_socket_folder, socket_folder
from arena.words.errors import ArenaError

_NOBODY = 65534
_PORT = 5432  # only a part of the socket's name
_CONNECTIONS_FOR_A_SLOT = 4

# PostgreSQL refuses to run as root. In a user namespace it sees another id while its files stay
# root's. Where namespaces are forbidden, as in most containers, it really becomes another user,
# and keeps the one right that it needs to reach a folder below /root.
_IN_NAMESPACE = ("unshare", "-U", f"--map-user={_NOBODY}", f"--map-group={_NOBODY}")
_AS_NOBODY = (
    *("setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"),
    *("--securebits=+no_setuid_fixup", "--inh-caps=+dac_override", "--ambient-caps=+dac_override"),
)


class Postgres(Part):
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave

    def __init__(self, home: Home) -> None:
        # Variables such as PGPORT and PGDATA are meant for some other server.
        environment = {name: value for name, value in os.environ.items() if name[:2] != "PG"}
        super().__init__(home, "postgres", environment={**environment, "LC_ALL": "C"})
        self.data = home.database
        self._sockets = socket_folder(home)
        self.url = f"postgresql://arena@/postgres?host={self._sockets}&port={_PORT}"

    def prepare(self, tell: Tell, slots: int = 0) -> None:
        """Find the programs, and make the data folder if this is the first start."""
        programs = postgres_folder(self._major(), tell)
        wrapper = _wrapper()
        if not self.data.exists():
            self._initialise(wrapper, programs)
        _hand_over(self.data, wrapper)
        settings = {
            "listen_addresses": "",
            "port": _PORT,
            "unix_socket_directories": self._sockets,
            "cluster_name": self.home.label,
            "max_connections": 100 + _CONNECTIONS_FOR_A_SLOT * slots,
            # Not in /dev/shm, which systemd empties when the user logs out.
            "dynamic_shared_memory_type": "mmap",
            "jit": "off",
            "log_checkpoints": "off",
            "log_error_verbosity": "terse",  # details quote the rows' values
        }
        options = [f"--{name}={value}" for name, value in settings.items()]
        self.command = [*wrapper, programs / "postgres", "-D", self.data, *options]

    def start(self) -> None:
        make_socket_folder(self.home)
        super().start()

    def is_ready(self) -> bool:
        try:
            return (self.data / "postmaster.pid").read_bytes().split()[-1:] == [b"ready"]
        except FileNotFoundError:
            return False

    def owns(self, process: psutil.Process) -> bool:
        # PostgreSQL writes its title, which has the cluster's name, over its environment.
        if process.name() == "postgres" and self.home.label in " ".join(process.cmdline()):
            return True
        return super().owns(process)

    def kill_leftovers(self) -> bool:
        found = super().kill_leftovers()
        # PostgreSQL would trust the pid in these, which may be another process's by now.
        socket = self._sockets / f".s.PGSQL.{_PORT}"
        for stale in (self.data / "postmaster.pid", socket, Path(f"{socket}.lock")):
            stale.unlink(missing_ok=True)
        return found

    def _major(self) -> str | None:
        if not self.data.exists():
            return None
        version = self.data / "PG_VERSION"
        if version.is_file() and (major := re.match(rb"\d+", version.read_bytes())):
            return major[0].decode()
        raise ArenaError(
            "not_a_data_folder",
            "{folder} is not a PostgreSQL data folder. Move it away to begin afresh, or set "
            "ARENA_HOME to another folder.",
            folder=str(self.data),
        )

    def _initialise(self, wrapper: tuple[str, ...], programs: Path) -> None:
        draft = self.data.with_suffix(".new")  # so that a cut-off start leaves no half of one
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        _hand_over(draft, wrapper)
        options = ("--username=arena", "--auth=trust", "--encoding=UTF8", "--locale=C")
        command = [*wrapper, str(programs / "initdb"), "-D", str(draft), *options]
        initdb = Part(self.home, self.name, command, self.environment)
        initdb.start()
        assert initdb.process
        try:
            if initdb.process.wait():
                initdb.check_alive()
        finally:
            initdb.finish()
        draft.rename(self.data)


def _wrapper() -> tuple[str, ...]:
    if os.geteuid() != 0:
        return ()
    for wrapper in (_IN_NAMESPACE, _AS_NOBODY):
        if shutil.which(wrapper[0]):
            trial = subprocess.run([*wrapper, "/bin/sh", "-c", ":"], capture_output=True)
            if trial.returncode == 0:
                return wrapper
    raise ArenaError(
        "postgres_as_root",
        "PostgreSQL refuses to run as root, and neither unshare nor setpriv works here.\nRun the "
        "arena as an ordinary user, or set ARENA_DATABASE_URL to a server of your own.",
    )


def _hand_over(data: Path, wrapper: tuple[str, ...]) -> None:
    """Give the data to the user that PostgreSQL will run as, and to nobody else."""
    owner = _NOBODY if wrapper == _AS_NOBODY else 0
    if wrapper and data.stat().st_uid != owner:
        for path in (*data.rglob("*"), data):
            os.lchown(path, owner, owner)
    data.chmod(0o700)
