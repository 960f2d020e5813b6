"""Each Compose service's own command and settings, as plain processes on two "machines".

The machines are network namespaces that this test makes. The worker's has no sight of the other's
files: it gets only the two URLs.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from arena.stack.programs import postgres_folder, redis_program
from tests.harness import wait_until
from tests.programs import put_on_path

ROOT = Path(__file__).parents[1]
SECRETS = ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "ARENA_ORGANISER_TOKEN")
SERVER, WORKER = "10.0.0.1", "10.0.0.2"
NOT_ROOT = ["unshare", "-U", "--map-user=65534", "--map-group=65534"]


def compose_config(variables, file=os.devnull):
    has_plugin = (
        shutil.which("docker")
        and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    )
    if not has_plugin and (problem := put_on_path("docker-compose")):
        pytest.skip(problem)
    compose = ["docker", "compose"] if has_plugin else ["docker-compose"]
    clean = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    command = [*compose, "--env-file", file, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=clean | variables, capture_output=True)


@pytest.fixture(scope="module")
def services():
    done = compose_config({name: secrets.token_hex(12) for name in SECRETS})
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def test_compose_has_health_checks_no_fixed_password_and_only_two_open_ports(services):
    assert set(services) == {"postgres", "redis", "referee", "worker", "web"}
    assert all("healthcheck" in service for service in services.values())
    assert {name for name, service in services.items() if "ports" in service} == {"web", "referee"}
    assert {services[name]["ports"][0]["host_ip"] for name in ("web", "referee")} == {"127.0.0.1"}
    assert b"set it in .env" in compose_config({}).stderr


def test_the_manuals_variables_reach_the_containers_that_read_them(tmp_path):
    wanted = {
        "web": {"ARENA_REFEREE_ADDRESS": "https://arena.test:1", "ARENA_TRUSTED_PROXIES": "*"},
        "referee": {"ARENA_REFEREE_CERTIFICATE": "tls/a.pem", "ARENA_REFEREE_KEY": "tls/b.pem"},
        "worker": {"ARENA_LEASE_SECONDS": "9", "UV_DEFAULT_INDEX": "https://index.test"},
    }
    values = dict.fromkeys(SECRETS, "x") | {"WEB_HOST": "0.0.0.0", "REFEREE_HOST": "0.0.0.0"}
    values |= {name: value for each in wanted.values() for name, value in each.items()}
    (tmp_path / "env").write_text("".join(f"{name}={value}\n" for name, value in values.items()))
    services = json.loads(compose_config({}, tmp_path / "env").stdout)["services"]
    for name, variables in wanted.items():
        assert variables.items() <= services[name]["environment"].items()
    assert {services[name]["ports"][0]["host_ip"] for name in ("web", "referee")} == {"0.0.0.0"}
    (folder,) = re.findall(r"WORKDIR (.*)", (ROOT / "Dockerfile").read_text())
    assert services["referee"]["volumes"][0]["target"] == f"{folder}/tls"


@contextmanager
def two_machines():
    names = [f"escoba-{secrets.token_hex(4)}" for _ in range(2)]

    def ip(*arguments):
        subprocess.run(["ip", *arguments], check=True)

    with ExitStack() as stack:
        for name in names:
            ip("netns", "add", name)
            stack.callback(ip, "netns", "delete", name)
        ip("-n", names[0], "link", "add", "wire", "type", "veth", "peer", "wire", "netns", names[1])
        for name, address in zip(names, (SERVER, WORKER), strict=True):
            ip("-n", name, "address", "add", f"{address}/24", "dev", "wire")
            for link in ("lo", "wire"):
                ip("-n", name, "link", "set", link, "up")
        yield [["ip", "netns", "exec", name] for name in names]


def as_the_image_sets_it_up(postgres, data):
    """What the PostgreSQL image's entry point does with its variables."""
    settings, password = postgres["environment"], data.with_name("password")
    password.write_text(settings["POSTGRES_PASSWORD"])
    user = settings["POSTGRES_USER"]
    programs = postgres_folder(None, print)
    initdb = [programs / "initdb", "-N", "-D", data, "-U", user, "--pwfile", password, "-E", "UTF8"]
    subprocess.run([*NOT_ROOT, *initdb], check=True, capture_output=True)
    create = [*NOT_ROOT, programs / "postgres", "--single", "-D", data, "postgres"]
    subprocess.run(
        create, input=f"CREATE DATABASE {user}\n".encode(), check=True, capture_output=True
    )
    (data / "pg_hba.conf").write_text("host all all all scram-sha-256\n")
    (data / "postgresql.auto.conf").write_text("listen_addresses='*'\nunix_socket_directories=''\n")
    settings["PGDATA"] = str(data)
    postgres["command"] = [*NOT_ROOT, *postgres["command"]]


@pytest.mark.needs("ip")
@pytest.mark.skipif(os.geteuid() != 0, reason="making network namespaces needs root")
@pytest.mark.slow
def test_the_services_play_a_tournament_with_the_worker_on_another_machine(services, tmp_path):
    shared = tmp_path / "server"
    shared.mkdir()
    as_the_image_sets_it_up(services["postgres"], shared / "data")
    folders = [
        Path(sys.executable).parent,
        postgres_folder(None, print),
        redis_program(print).parent,
    ]
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    blind = ["unshare", "-m", "sh", "-c", f'mount -t tmpfs none {shared} && exec "$@"', "-"]

    with two_machines() as (server, far), ExitStack() as running:

        def run(name, command, start=subprocess.run, **options):
            settings = {
                key: value.replace("@postgres:", f"@{SERVER}:").replace("@redis:", f"@{SERVER}:")
                for key, value in services[name]["environment"].items()
                if value is not None
            }
            home = tmp_path / "worker" if name == "worker" else shared / name
            environment = {"PATH": path, "ARENA_HOME": str(home), "HOME": str(Path.home())}
            machine = [*far, *blind] if name == "worker" else server
            return start([*machine, *command], env=environment | settings, cwd=tmp_path, **options)

        def is_healthy(name):
            kind, *check = services[name]["healthcheck"]["test"]
            check = ["sh", "-c", *check] if kind == "CMD-SHELL" else check
            return run(name, check, capture_output=True).returncode == 0

        for stage in (["postgres", "redis"], ["web", "referee", "worker"]):
            for name in stage:
                service = running.enter_context(
                    run(name, services[name]["command"], subprocess.Popen)
                )
                running.callback(service.terminate)
            for name in stage:
                wait_until(lambda: is_healthy(name), interval=0.5)  # noqa: B023

        token = services["web"]["environment"]["ARENA_ORGANISER_TOKEN"]
        client = ["env", f"ARENA_URL=http://{SERVER}:8000", f"ARENA_TOKEN={token}", "arena"]

        def arena(*arguments):
            done = run("worker", [*client, *arguments, "--json"], capture_output=True, timeout=90)
            assert done.returncode == 0, done.stderr
            return json.loads(done.stdout)

        arena("config", "placement_games", "0")
        assert [arena("submit", bot)["state"] for bot in ("greedy", "random")] == ["active"] * 2
        played = arena("tournament", "run", "--games", "4")
        assert played["games"] == 4 and not any(line["faults"] for line in played["rankings"])
        assert arena("remote", "far")["referee"] == f"{SERVER}:50051"
