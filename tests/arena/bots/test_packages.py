import hashlib
import os
import socket
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from arena.bots import packages
from arena.bots.allowance import Allowance
from arena.bots.errors import BotError, MachineError
from arena.bots.requirements import read_requirements
from arena.stack.programs import bubblewrap
from tests.uploads import folder_of, wheel_of


def install(wanted, tell, indexes=(), **allowed):
    return packages.install(wanted, indexes, Allowance(**allowed), tell)


class Index(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.server.status:
            self.send_error(self.server.status)
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def index(tmp_path, monkeypatch):
    """A package index on loopback that holds `tinydep`. Set its `status` to make it fail."""
    folder = wheel_of(tmp_path / "index/tinydep", "tinydep").parent
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Index, directory=folder)) as server:
        server.status, server.folder = None, folder
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in [name for name in os.environ if name.startswith("UV_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("UV_DEFAULT_INDEX", server.address)
        monkeypatch.setenv("UV_HTTP_RETRIES", "0")
        monkeypatch.setenv("UV_NO_CONFIG", "1")
        monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
        monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
        yield server
        server.shutdown()


@pytest.mark.parametrize("status", [503, 429, 403, 401])
def test_an_index_that_fails_is_not_the_bots_fault_and_a_retry_installs(index, status):
    index.status = status
    with pytest.raises(MachineError, match=str(status)):
        install(["tinydep"], print)
    index.status = None
    assert (install(["tinydep"], print) / "tinydep.py").is_file()


def test_an_index_that_cannot_be_reached_is_not_the_bots_fault(index, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "UV_DEFAULT_INDEX", f"http://a:secret@127.0.0.1:{closed.getsockname()[1]}"
        )
        with pytest.raises(MachineError, match="no fault of the bot") as raised:
            install(["tinydep"], print)
    assert "secret" not in str(raised.value)


def test_a_full_disk_is_not_the_bots_fault(index, tmp_path):
    disk = folder_of(tmp_path / "cache", {})
    small_disk = [bubblewrap(print), "--dev-bind", "/", "/", "--size", "8192", "--tmpfs", disk]
    code = "from tests.arena.bots.test_packages import install; install(['tinydep'], print)"
    done = subprocess.run([*small_disk, sys.executable, "-c", code], capture_output=True, text=True)
    assert "MachineError" in done.stderr and "No space left" in done.stderr


@pytest.mark.parametrize("requirement", ["tinydep==2", "tinydap"])
def test_a_package_that_does_not_exist_is_the_bots_fault(index, requirement):
    with pytest.raises(BotError, match="names and versions"):
        install([requirement], print)


def test_packages_past_the_cap_are_refused_and_leave_nothing(index, tmp_path):
    wheel = index.folder / "tinydep/tinydep-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("weights.bin", bytes(3 << 20))
    with pytest.raises(BotError, match="over 2 MB"):
        install(["tinydep"], print, packages_mb=2)
    assert not [path for path in (tmp_path / "cache/packages").iterdir() if path.is_dir()]
    assert (install(["tinydep"], print, packages_mb=4) / "weights.bin").exists()


def test_a_further_index_is_used_only_if_the_organiser_allows_it(index):
    wheel_of(index.folder / "cpu/other", "other")
    further = [f"{index.address}/cpu"]
    with pytest.raises(BotError, match="package_indexes"):
        install(["other"], print, further)
    folder = packages.install(["other", "tinydep"], further, Allowance(indexes=further), print)
    assert (folder / "other.py").exists() and (folder / "tinydep.py").exists()


def test_a_locked_list_is_installed_only_if_its_hashes_are_right(index, tmp_path):
    digest = hashlib.sha256(next(index.folder.glob("tinydep/*.whl")).read_bytes()).hexdigest()

    def locked(*digests):
        hashes = "".join(f" \\\n    --hash=sha256:{each}" for each in digests)
        folder = folder_of(tmp_path / "bot", {"requirements.txt": f"-e .\ntinydep==1.0{hashes}"})
        return install(read_requirements(folder).packages, print)

    assert (locked("0" * 64, digest) / "tinydep.py").is_file()
    with pytest.raises(BotError, match="does not have the hash"):
        locked("0" * 64)
