"""What `arena up --domain` and `--host` decide before anything is served."""

import errno
import socket
import ssl

import pytest
import trustme

from arena.cli.client import Client, remember, remembered_authority
from arena.machine import ports
from arena.machine.home import Home
from arena.stack.caddy import Caddy
from arena.stack.domain import host_for, read_domain
from arena.words.errors import ArenaError, UsageError
from tests.harness import Arena

ELSEWHERE = "203.0.113.7"  # reserved for documents; it is only ever bound to, which fails


@pytest.fixture
def dns(monkeypatch):
    """Names and their addresses, in place of the machine's resolver."""
    known = {"here.lan": "127.0.1.1", "far.lan": ELSEWHERE, "arena.example.org": ELSEWHERE}
    known["six.example.org"] = "2001:db8::1"

    def look_up(name, _port):
        if name not in known:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(0, 0, 0, "", (known[name], 0))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


@pytest.mark.parametrize(
    ("typed", "domain", "issuer"),
    [
        (" HTTPS://Arena.Example.org./ ", "arena.example.org", "acme"),
        ("peña.es", "xn--pea-8ma.es", "acme"),
        ("aula-3", "aula-3", "internal"),
        ("pc1.local", "pc1.local", "internal"),
        ("arena.home.arpa", "arena.home.arpa", "internal"),
        ("http://192.168.1.20/", "192.168.1.20", "internal"),
        ("[fd00::1]", "fd00::1", "internal"),
        ("FD00:0::1", "fd00::1", "internal"),
    ],
)
def test_only_a_public_name_is_sent_to_a_public_authority(typed, domain, issuer, tmp_path):
    assert read_domain(typed) == domain
    apps = Caddy(Home(tmp_path), domain).config(1)["apps"]
    assert apps["pki"]["certificate_authorities"]["local"]["install_trust"] is False
    (policy,) = apps["tls"]["automation"]["policies"]
    assert [each["module"] for each in policy["issuers"]] == [issuer]


@pytest.mark.parametrize(
    "typed", ["", "a b", "a.org:8443", "a.org/arena", "*.a.org", "{env.HOME}", "0.0.0.0", "10.1.2"]
)
def test_what_is_no_name_is_refused(typed):
    with pytest.raises(UsageError, match="--domain takes the name"):
        read_domain(typed)


@pytest.mark.parametrize(
    ("domain", "must_be_here", "host"),
    [
        ("localhost", True, "127.0.0.1"),
        ("here.lan", True, "0.0.0.0"),
        ("arena.example.org", False, "0.0.0.0"),
        ("six.example.org", False, "::"),
    ],
)
def test_the_arena_listens_where_its_name_leads(dns, domain, must_be_here, host):
    assert host_for(domain, must_be_here) == host


@pytest.mark.parametrize(
    ("domain", "said"),
    [
        ("typo.example.org", "typo.example.org does not lead here.*DNS record"),
        ("far.lan", f"far.lan does not lead here: it is {ELSEWHERE}.*use --domain"),
    ],
)
def test_a_name_that_cannot_lead_here_is_refused_before_anyone_is_asked(
    dns, domain, said, tmp_path
):
    with pytest.raises(ArenaError, match=said):
        Caddy(Home(tmp_path), domain).choose_address(None, 0)


@pytest.mark.parametrize(
    ("domain", "trouble", "outcome"),
    [
        ("arena.example.org", errno.EADDRINUSE, "Port 443 is already in use.*Stop the program"),
        ("arena.example.org", errno.EACCES, "sudo sysctl net.ipv4.ip_unprivileged_port_start=443"),
        ("here.lan", errno.EADDRINUSE, "Port 443 is already in use. Choose another with --port"),
        ("here.lan", errno.EACCES, None),
    ],
)
def test_port_443_gives_way_only_for_a_private_name_without_root(
    dns, monkeypatch, tmp_path, domain, trouble, outcome
):
    asked, real = [], socket.create_server

    def create_server(address, **_):
        asked.append(address[1])
        if address[1] == 443:
            raise OSError(trouble, "refused")
        return real(("127.0.0.1", 0))

    monkeypatch.setattr(ports.socket, "create_server", create_server)
    if outcome:
        with pytest.raises(ArenaError, match=outcome):
            Caddy(Home(tmp_path), domain).choose_address(None, None)
    else:
        Caddy(Home(tmp_path), domain).choose_address(None, None)
        assert asked[-2:] == [443, 8443]


@pytest.mark.parametrize("option", ["--port", "--referee-port"])
def test_up_names_the_port_that_is_taken(option, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, Arena(tmp_path) as arena:
        port = taken.getsockname()[1]
        done = arena.run(
            "up", "-d", "--domain", "localhost", "--port", 0, option, port, check=False
        )
    assert done.returncode == 1
    assert f"Port {port} is already in use. Choose another with {option}" in done.stderr


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ("--host 0.0.0.0", 2, "Use `arena up --domain`"),
        ("--host ::", 2, "add --no-tls"),
        ("--domain localhost --no-tls", 2, "either it or --no-tls"),
        (f"--host {ELSEWHERE} --no-tls", 1, "is not an address of this machine"),
    ],
)
def test_serving_in_the_clear_must_be_asked_for_by_name(options, status, said, tmp_path):
    with Arena(tmp_path) as arena:
        done = arena.run("up", "--detach", *options.split(), check=False)
    assert done.returncode == status and said in " ".join(done.stderr.split())


def test_an_authority_is_read_however_it_was_saved_and_trusted_for_its_arena_alone(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("ARENA_HOME", str(tmp_path))
    authority, file = trustme.CA(), tmp_path / "saved"
    pem = authority.cert_pem.bytes().decode()
    windows = pem.replace("\n", "\r\n")
    for content in (
        windows.encode("utf-8-sig"),
        pem.encode("utf-16"),
        ssl.PEM_cert_to_DER_cert(pem),
    ):
        file.write_bytes(content)
        remember(Client("https://arena.lan", "token", file))
        assert remembered_authority("https://arena.lan:50051").read_text() == pem
    assert remembered_authority("https://other.lan") is None
    for content in (b"", b"<html>", authority.issue_cert("arena.lan").cert_chain_pems[0].bytes()):
        file.write_bytes(content)
        with pytest.raises(UsageError, match="holds no authority's certificate"):
            Client("https://arena.lan", "token", file)


@pytest.mark.parametrize(("part", "host"), [("web", ""), ("referee", "0.0.0.0")])
def test_a_part_alone_does_not_serve_other_machines_in_the_clear(part, host, tmp_path):
    done = Arena(tmp_path).run(part, "--host", host, "--port", 0, check=False)
    assert done.returncode == 2 and "add --no-tls" in done.stderr


def test_a_domain_is_refused_while_the_arena_is_up_without_it(arena):
    done = arena.run("up", "--detach", "--domain", "localhost", check=False)
    assert done.returncode == 1 and "Run `arena down`" in done.stderr


def test_a_name_that_has_a_certificate_starts_while_dns_is_not_ready(tmp_path, monkeypatch):
    def no_answer(*_):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", no_answer)
    monkeypatch.setattr(Caddy, "_free", lambda self, port: port)
    caddy = Caddy(Home(tmp_path), "aula.lan")
    with pytest.raises(ArenaError, match="it has no address"):
        caddy.choose_address(None, None)
    (folder := caddy.folder / "certificates/local/aula.lan").mkdir(parents=True)
    (folder / "aula.lan.crt").touch()
    caddy.choose_address(None, None)
    assert caddy.host in ("::", "0.0.0.0")
