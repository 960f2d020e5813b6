import fcntl
import os
import signal
import socket
import stat
import subprocess
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from arena.machine.home import Home, HomeBusyError, Running
from arena.machine.ports import accepts, listen
from arena.stack.programs import bubblewrap, postgres_folder
from arena.words.errors import ArenaError
from tests.harness import Arena, free_port, processes_of, sql, wait_until

FREE_PORTS = ("--port", 0, "--referee-port", 0, "--workers", 1)


@pytest.mark.slow
def test_two_arenas_run_side_by_side_privately_and_ctrl_c_leaves_nothing(tmp_path):
    long_home = tmp_path / ("una carpeta, con acentos y muy larga á" * 3)
    with Arena(long_home) as first, Arena(tmp_path / "second") as second:
        first.up()
        with second.spawn("up", *FREE_PORTS, stdout=subprocess.PIPE) as foreground:
            try:
                assert "is up at" in foreground.stdout.readline()
                first.api("POST", "/users", {"name": "Ana"})
                assert second.api("GET", "/users")["total"] == 1
                second.api("GET", "/me", token=first.token, status=401)
                for arena in (first, second):
                    for part in ("postgres", "redis"):
                        server = psutil.Process(arena.running.pids[part])
                        assert not [
                            c for c in server.net_connections("tcp") if c.status == "LISTEN"
                        ]
                    sockets = arena.running.redis_url.removeprefix("unix://").removesuffix("/redis")
                    assert stat.S_IMODE(Path(sockets).stat().st_mode) == 0o700
                foreground.send_signal(signal.SIGINT)
                assert foreground.wait(30) == 0
            finally:
                foreground.kill()
        assert not processes_of(second.home) and first.api("GET", "/health")["workers"] == 1

        # With only its supervisor killed, the parts live on, and `down` still ends them.
        psutil.Process(first.running.supervisor).kill()
        wait_until(lambda: not first.running)
        first.run("backup", tmp_path / "backup")
        status = first.json("status")
        assert "supervisor was killed" in status["problem"] and all(status["healthy"].values())
        psutil.Process(status["pids"]["web"]).kill()
        wait_until(lambda: not Home(first.home).url())
        assert "still run: postgres, redis, worker" in first.run("status", check=False).stderr
    assert not processes_of(first.home)


def test_a_taken_port_is_named_with_the_way_out(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, Arena(tmp_path) as arena:
        port = taken.getsockname()[1]
        done = arena.run("up", "--detach", "--port", 0, "--referee-port", port, check=False)
    assert done.returncode == 1 and f"Port {port} is already in use" in done.stderr
    assert "--referee-port" in done.stderr and not processes_of(arena.home)


def test_outside_servers_are_used_and_a_newer_database_is_refused(tmp_path, servers, database_url):
    outside = {"ARENA_DATABASE_URL": database_url, "ARENA_REDIS_URL": servers.redis_url}
    with Arena(tmp_path, outside) as arena:
        pids = arena.up().json("status")["pids"]
        assert (pids["postgres"], pids["redis"]) == (None, None)
        assert not (tmp_path / "postgres").exists()

        name = sql(database_url, "SELECT current_database()")[0][0]
        sql(servers.database_url, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        arena.api("GET", "/health", status=503)  # though the pool's old connections still work
        sql(servers.database_url, f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        arena.down()
        sql(database_url, "INSERT INTO migrations (version) VALUES (999)")
        done = arena.run("up", "--detach", *FREE_PORTS, check=False)
    assert done.returncode == 1 and "newer release" in done.stderr


def test_an_outside_server_that_is_not_there_is_named(tmp_path):
    outside = {"ARENA_DATABASE_URL": f"postgresql://me:hunter2@127.0.0.1:{free_port()}/x"}
    with Arena(tmp_path, outside) as arena:
        done = arena.run("up", "--detach", *FREE_PORTS, check=False)
    assert "Cannot reach the database" in done.stderr and "hunter2" not in done.stderr


def test_a_missing_server_that_cannot_be_fetched_gets_three_ways_out(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path))
    monkeypatch.setenv("ARENA_CONDA_CHANNEL", (tmp_path / "no-channel").as_uri())
    with pytest.raises(ArenaError, match=r"network.*install PostgreSQL 1,.*ARENA_DATABASE_URL"):
        postgres_folder("1", print)


def test_a_missing_program_is_fetched_once_and_again_if_it_goes(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    told = []
    program = Path(bubblewrap(told.append))
    if "fetching it failed" in told[-1]:
        pytest.skip("conda-forge is out of reach. Connect, or set ARENA_CONDA_CHANNEL to a mirror")
    assert program.is_relative_to(tmp_path) and len(told) == 1
    assert bubblewrap(told.append) == str(program) and len(told) == 1
    program.unlink()
    assert bubblewrap(told.append) == str(program) and len(told) == 2
    assert b"bubblewrap" in subprocess.check_output([program, "--version"])


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="this machine has no IPv6")
def test_listening_on_every_ipv6_address_takes_ipv4_too():
    with listen("::", 0, "--port") as listener:
        assert accepts("127.0.0.1", listener.getsockname()[1])


def test_the_private_database_keeps_nothing_where_systemd_deletes_it_at_logout(servers):
    assert sql(servers.database_url, "SHOW dynamic_shared_memory_type") == [("mmap",)]


def test_the_lock_is_the_one_that_release_1_takes(tmp_path):
    home = Home(tmp_path)
    home.publish(Running(os.getpid(), "http://old", ready=True))
    with (tmp_path / "running.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert home.url() == "http://old"
        with pytest.raises(HomeBusyError), home.locked():
            pass
        fcntl.flock(lock, fcntl.LOCK_UN)
        assert home.url() is None
        with home.locked(), pytest.raises(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)


def test_a_stored_pid_that_is_another_process_by_now_is_no_part_of_an_arena(tmp_path):
    home = Home(tmp_path)
    pids = dict.fromkeys(("web", "postgres", "redis"), os.getpid())
    home.publish(Running(os.getpid(), "http://old", ready=True, pids=pids))
    assert (home.running(), home.unsupervised(), home.url()) == (None, None, None)


@pytest.mark.parametrize("successor", [None, Running(1)])
def test_a_killed_arena_is_not_taken_for_the_one_that_starts_as_we_ask(tmp_path, successor):
    home = Home(tmp_path)
    home.publish(Running(os.getpid(), "http://killed", ready=True))

    class Overtaken(Home):
        def _take_lock(self, *arguments):
            starting.enter_context(home.locked())
            if successor:
                home.publish(successor)
            return super()._take_lock(*arguments)

    with ExitStack() as starting:
        assert Overtaken(tmp_path).running() == successor
