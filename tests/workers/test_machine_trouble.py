"""The machine fails under a running arena. It says so, blames no bot, and goes on when it can."""

import errno
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from arena.machine.home import Home
from arena.server.core import database
from arena.server.core.health import has_room
from arena.stack.programs import bubblewrap, postgres_folder, redis_program
from arena.stack.servers import private_database
from tests.harness import Arena, wait_until
from tests.uploads import ANY_MOVE, FIRST_MOVE, LAST_MOVE

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root"),
]


@contextmanager
def small_disk(folder):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "none", folder]).returncode:
        pytest.skip("this container may not mount a file system. Give it CAP_SYS_ADMIN")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    try:
        with pytest.raises(OSError) as full, (disk / "filler").open("wb", buffering=0) as filler:
            for _ in range(2049):
                filler.write(bytes(1 << 16))
        assert full.value.errno == errno.ENOSPC
        yield
    finally:
        (disk / "filler").unlink()


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    """Its home and temporary folder are on small disks. Its only bubblewrap is a link."""
    programs, cache = tmp_path_factory.mktemp("bin"), tmp_path_factory.mktemp("cache")
    (programs / "bwrap").symlink_to(bubblewrap(print))
    for name in ("unshare", "setpriv"):
        (programs / name).symlink_to(shutil.which(name))
    (programs / "postgres").symlink_to(postgres_folder(None, print) / "postgres")
    (programs / "redis-server").symlink_to(redis_program(print))
    variables = {
        "PATH": str(programs),
        "ARENA_CACHE": str(cache),
        "ARENA_CONDA_CHANNEL": (cache / "no-channel").as_uri(),
        "ARENA_LEASE_SECONDS": "3",
    }
    with (
        small_disk(tmp_path_factory.mktemp("disk")) as disk,
        small_disk(tmp_path_factory.mktemp("tmp")) as temporary,
        Arena(disk / "home", {**variables, "TMPDIR": str(temporary)}) as arena,
    ):
        arena.up("--workers", 1).api("PATCH", "/config", {"target": 3, "placement_games": 0})
        arena.add_bots({"a": FIRST_MOVE, "b": LAST_MOVE})
        yield arena


def test_a_full_disk_is_named_and_costs_no_tournament_and_no_trial(arena):
    with database.connect(arena.database_url) as connection:
        connection.execute("LOCK TABLE games")  # so that nothing is saved before the disk fills
        tournament, trial = arena.start("a", "b", games=2), arena.upload("c", ANY_MOVE)
        wait_until(lambda: arena.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        waiting = arena.start("a", "b", games=2)
        with filled(arena.home.parent):
            connection.rollback()
            assert arena.api("GET", "/health")["disk_full"]
            shown = arena.run("status").stdout
            assert "disk full" in shown and "frees some space" in shown
            assert "disk" in arena.api("GET", "/queue")["problem"]
            progress = f"/tournaments/{waiting}/progress"
            wait_until(lambda: "disk" in str(arena.api("GET", progress)["waiting_for"]))
            refusal = arena.upload("d", f"{ANY_MOVE}# {os.urandom(99_999).hex()}", status=503)
            assert "disk" in refusal["error"]["message"]

            # With no room for its log, PostgreSQL stops, and cannot start again.
            with pytest.raises(psycopg.OperationalError):
                for _ in range(20):
                    arena.sql("SELECT pg_logical_emit_message(true, '', repeat('x', 9000000))")
            assert arena.json("status")["disk_full"]

    with arena.http() as http:
        wait_until(lambda: http.get("/api/v1/health").json().get("disk_full") is False)
    assert arena.verdict(trial)["state"] == "active"
    for ended in map(arena.ended, (tournament, waiting)):
        assert (ended["state"], ended["games"]) == ("finished", 2)
        assert [line["faults"] for line in ended["rankings"]] == [0, 0]


def test_a_full_temporary_folder_is_named_and_costs_no_tournament(arena):
    folder = arena.env["TMPDIR"]
    with filled(Path(folder)):
        tournament = arena.start("a", "b", games=2)
        progress = f"/tournaments/{tournament}/progress"
        wait_until(lambda: folder in str(arena.api("GET", progress)["waiting_for"]))
        health, status = arena.api("GET", "/health"), arena.json("status")
        assert health["disk_full"] and folder in health["problem"]
        assert [part for part, well in status["healthy"].items() if not well] == ["worker"]
        for code in (ANY_MOVE, ANY_MOVE + "#" * 200_000):  # held in memory at first, and not
            assert "disk" in arena.upload("e", code, status=503)["error"]["message"]
    ended = arena.ended(tournament)
    assert ended["state"] == "finished" and [line["faults"] for line in ended["rankings"]] == [0, 0]
    wait_until(lambda: not arena.api("GET", "/health")["disk_full"])


def test_a_backup_onto_a_full_disk_names_it_and_keeps_the_earlier_one(arena, tmp_path):
    with small_disk(tmp_path):
        (file := tmp_path / "arena.backup").write_text("last week's")
        with filled(tmp_path):
            done = arena.run("backup", file, check=False)
        assert done.returncode == 1 and f"the disk that holds {tmp_path} is full" in done.stderr
        assert list(tmp_path.iterdir()) == [file] and file.read_text() == "last week's"


def test_without_bubblewrap_a_participants_bot_waits_until_it_is_back(arena):
    token = arena.api("POST", "/users", {"name": "Ana"})["token"]
    arena.add_bots({"suyo": ANY_MOVE}, token=token)
    bwrap = Path(arena.env["PATH"], "bwrap")
    bwrap.rename(bwrap.with_name("away"))
    wait_until(lambda: not arena.api("GET", "/health")["sandbox"])
    tournament = arena.start("a", "suyo", games=2)
    progress = f"/tournaments/{tournament}/progress"
    wait_until(lambda: "sandbox" in str(arena.api("GET", progress)["waiting_for"]))
    status = arena.json("status", env={"ARENA_LANGUAGE": "es"})
    assert "bubblewrap no está instalado" in status["sandbox_problem"]
    wait_until(lambda: "Fetching bubblewrap" in arena.log("worker"))

    bwrap.with_name("away").rename(bwrap)
    assert [line["faults"] for line in arena.ended(tournament)["rankings"]] == [0, 0]
    wait_until(lambda: arena.api("GET", "/health")["sandbox"])


def test_the_full_disk_of_a_server_elsewhere_is_named_too(tmp_path):
    with (
        small_disk(tmp_path),
        private_database(Home(tmp_path / "far"), print) as url,
        database.connect(url) as connection,
    ):
        connection.execute("CREATE TABLE games (rounds text)")
        assert has_room(connection)
        with filled(tmp_path):
            assert not has_room(connection)
            with pytest.raises(psycopg.Error) as failure, connection.transaction():
                connection.execute("INSERT INTO games VALUES ('x')")
            assert isinstance(database.unavailable(failure.value), database.DiskFullError)
        assert has_room(connection)
