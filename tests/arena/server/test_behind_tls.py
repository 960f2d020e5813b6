"""A class over TLS: the real Caddy, with a certificate from Pebble or from its own authority.

Pebble is an ACME server for tests. It listens on loopback, and its DNS leads every name there.
"""

import json
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from http.client import HTTPSConnection
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
import trustme
from playwright.sync_api import expect

from arena.machine.home import Tls
from arena.server.people.sign_in import MOST_ATTEMPTS
from tests.harness import Arena, free_port, processes_of, wait_until
from tests.programs import NotToBeHad, find_pebble
from tests.uploads import FIRST_MOVE, folder_of

pytestmark = pytest.mark.slow
PASSWORD = "siete de oros"


@pytest.fixture(scope="module")
def pebble(tmp_path_factory):
    """It looks for whoever asks on `port`, as a public authority does on 443."""
    try:
        programs = find_pebble()
    except NotToBeHad as error:
        pytest.skip(str(error))
    folder, own = tmp_path_factory.mktemp("pebble"), trustme.CA()
    own.cert_pem.write_to_path(folder / "ca.pem")
    own.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "own.pem")
    acme, managed, dns, dns_managed = (f"127.0.0.1:{free_port()}" for _ in range(4))
    config = {"listenAddress": acme, "managementListenAddress": managed, "tlsPort": free_port()}
    config |= {"certificate": "own.pem", "privateKey": "own.pem"}
    (folder / "pebble.json").write_text(json.dumps({"pebble": config}))
    commands = [
        f"pebble -config pebble.json -dnsserver {dns}",
        f"pebble-challtestsrv -dns01 {dns} -management {dns_managed} -defaultIPv6= "
        "-http01= -https01= -tlsalpn01=",
    ]
    quick = {**os.environ, "PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"}
    with ExitStack() as running:
        for command in commands:
            program, *arguments = command.split()
            server = subprocess.Popen([programs / program, *arguments], cwd=folder, env=quick)
            running.callback(running.enter_context(server).kill)
        for address in (acme, managed, dns_managed):
            wait_until(lambda: listens(int(address.partition(":")[2])))  # noqa: B023
        with trusting(folder / "ca.pem") as http:
            (folder / "root.pem").write_text(http.get(f"https://{managed}/roots/0").text)
        env = {"ARENA_ACME_URL": f"https://{acme}/dir", "SSL_CERT_FILE": str(folder / "ca.pem")}
        yield SimpleNamespace(env=env, port=config["tlsPort"], root=str(folder / "root.pem"))


@pytest.fixture(scope="module")
def arena(pebble, tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("tls"), pebble.env) as arena:
        arena.up("--domain", "localhost", "--port", pebble.port)
        arena.run("config", "placement_games", 0)
        yield arena


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def trusting(authority, source="127.0.0.1", **options):
    context = ssl.create_default_context(cafile=authority)
    transport = httpx.HTTPTransport(verify=context, local_address=source)
    return httpx.Client(transport=transport, trust_env=False, timeout=60, **options)


@contextmanager
def connected(student, name):
    """A remote bot, started with only the address and the token that `arena remote` gives."""
    remote = student.json("remote", name)
    bot = folder_of(student.home / name, {"bot.py": FIRST_MOVE})
    dial = ("--address", remote["referee"], "--token", remote["token"])
    with student.spawn("connect", bot, *dial, stderr=subprocess.PIPE) as process:
        try:
            assert any(f"Connected as {name}" in line for line in process.stderr)
            yield remote["referee"]
        finally:
            process.terminate()


def test_a_name_that_leads_elsewhere_gets_no_certificate_and_up_says_so(pebble, tmp_path):
    with Arena(tmp_path, pebble.env) as arena:
        asked = ("--domain", "elsewhere.localhost", "--host", "127.0.0.2", "--port", pebble.port)
        done = arena.run("up", "--detach", *asked, check=False)
        assert done.returncode == 1 and not processes_of(arena.home)
    assert "The name elsewhere.localhost does not lead here" in done.stderr
    assert "Point its DNS record to this machine" in done.stderr
    assert f"127.0.0.1:{pebble.port}" in done.stderr  # where the authority looked


def test_a_student_signs_in_uploads_and_connects_a_remote_bot(arena, pebble, open_page, tmp_path):
    status, url = arena.json("status"), f"https://localhost:{pebble.port}"
    assert (status["url"], status["authority"], status["healthy"]["caddy"]) == (url, None, True)
    ana = arena.json("user", "add", "Ana")
    assert ana["link"].startswith(f"{url}/sign-in#")

    page = open_page(ana["link"], ignore_https_errors=True)  # the commands below check it
    expect(page.locator("[name=owner]")).to_have_value("Ana")
    for field in page.locator("#by-link [type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Choose this password").click()
    page.wait_for_url(f"{url}/account*")
    assert [each["secure"] for each in page.context.cookies() if "session" in each["name"]] == [
        True
    ]
    page.goto(f"{url}/learn")
    assert f"arena login {url}" in page.content() and "authority.pem" not in page.content()

    roots = dict.fromkeys(("SSL_CERT_FILE", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"), pebble.root)
    student = Arena(tmp_path, roots)
    student.run("login", url, "--token", ana["token"])
    bot = folder_of(tmp_path / "sota", {"bot.py": FIRST_MOVE})
    assert student.json("submit", bot)["state"] == "active"
    played = arena.json(
        "tournament",
        "run",
        "sota",
        student.json("remote", "far")["name"],
        "--games",
        2,
        "--at",
        "2099-01-01 00:00",
    )
    page.goto(f"{url}/tournaments/{played['id']}")
    with connected(student, "far") as referee:
        assert referee == status["referee"] and referee.startswith("https://localhost:")
        arena.sql("UPDATE tournaments SET entries_until = now() WHERE id = %s", [played["id"]])
        played = arena.json("tournament", "show", played["id"], "--wait")
    assert played["games"] == 2 and not any(line["faults"] for line in played["rankings"])
    expect(page.locator("main .badge.finished")).to_be_visible()  # with no reload


def test_wrong_passwords_count_against_the_true_address(arena, pebble):
    def guess(source, times):
        with trusting(pebble.root, source, base_url=arena.url) as http:
            key = re.search(r'name="key" value="(\w+)"', http.get("/sign-in").text)[1]
            form = {"key": key, "name": "nobody", "password": PASSWORD}
            claims = [{"X-Forwarded-For": f"192.0.2.{n}"} for n in range(times)]
            return [http.post("/sign-in", data=form, headers=each).status_code for each in claims]

    assert guess("127.0.0.2", 1) == [403]
    arena.sql("UPDATE password_attempts SET attempts = %s", [MOST_ATTEMPTS - 1])
    assert guess("127.0.0.2", 2) == [403, 429]
    assert guess("127.0.0.3", 1) == [403]


def test_an_upload_counts_from_its_last_byte_even_if_the_arena_reads_it_late(arena, pebble):
    token, web = arena.json("user", "add", "Blas")["token"], arena.running.pids["web"]
    context, code = ssl.create_default_context(cafile=pebble.root), FIRST_MOVE.encode()
    upload = HTTPSConnection("localhost", pebble.port, context=context, timeout=60)
    headers = {"Authorization": f"Bearer {token}", "Content-Length": str(len(code))}
    upload.request("POST", "/api/v1/submissions?filename=bot.py&name=rey", code[:-1], headers)
    os.kill(web, signal.SIGSTOP)
    try:
        wait_until(lambda: psutil.Process(web).status() == psutil.STATUS_STOPPED)
        last_byte = datetime.now(UTC)
        upload.send(code[-1:])
        wait_until(lambda: datetime.now(UTC) > last_byte + timedelta(seconds=3))
    finally:
        os.kill(web, signal.SIGCONT)
    arrived = datetime.fromisoformat(json.load(upload.getresponse())["arrived_at"])
    upload.close()
    assert last_byte <= arrived < last_byte + timedelta(seconds=2)


def test_a_killed_caddy_returns_and_the_referee_takes_up_a_new_certificate(arena, pebble):
    def served_at(address):
        context = ssl.create_default_context(cafile=pebble.root)
        context.set_alpn_protocols(["h2"])
        plain = socket.create_connection(("127.0.0.1", httpx.URL(address).port), 60)
        with context.wrap_socket(plain, server_hostname="localhost") as secure:
            return secure.getpeercert()["serialNumber"]

    before = arena.running
    first = served_at(before.referee)
    shutil.rmtree(Path(before.tls.certificate).parent)
    os.kill(before.pids["caddy"], signal.SIGKILL)
    wait_until(lambda: arena.running.restarts == {"caddy": 1} and before.tls.life_left())
    assert served_at(before.referee) == served_at(before.url) != first


def test_status_says_when_a_renewal_is_overdue(arena, monkeypatch):
    assert arena.running.tls.life_left() > 0.9 and not arena.json("status")["problem"]
    monkeypatch.setattr(Tls, "life_left", lambda self: 0.2)
    assert "renewal is overdue" in arena.json("status")["problem"]


def test_with_the_arenas_own_authority_one_file_lets_a_student_in(open_page, tmp_path):
    with Arena(tmp_path / "arena") as arena:
        status = arena.up("--domain", "127.0.0.1").json("status")
        url, ana, student = status["url"], arena.json("user", "add", "Ana"), Arena(tmp_path / "ana")
        refused = student.run("login", url, "--token", ana["token"], check=False)
        assert refused.returncode == 1 and f"arena login {url} --authority FILE" in refused.stderr

        page = open_page(f"{arena.url}/learn", ana["token"], ignore_https_errors=True)
        assert f"arena login {url} --authority authority.pem" in page.content()
        with page.expect_download() as download:
            page.get_by_role("link", name="authority.pem").click()
        download.value.save_as(saved := tmp_path / "authority.pem")
        assert saved.read_bytes() == Path(status["authority"]).read_bytes()

        student.run("login", url, "--token", ana["token"], "--authority", saved)
        saved.unlink()
        kept = student.json("status")["authority"]
        assert f"REFEREE_CA_FILE={kept}" in student.run("remote", "far").stdout
        with connected(student, "far") as referee:
            assert referee.startswith("https://127.0.0.1:")
