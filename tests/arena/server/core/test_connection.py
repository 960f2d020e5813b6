"""Celery and our own check must read a Redis URL alike. Each case rings a real server."""

import subprocess

import pytest
import redis
import trustme

from arena.machine.ports import accepts
from arena.server.core.doorbell import celery_app, check_redis
from arena.stack.programs import redis_program
from arena.words.errors import ArenaError
from tests.harness import free_port, wait_until

PASSWORD = "a;b+c"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One Redis on a plain port, a TLS port and a socket. Its certificate is for localhost."""
    folder, plain, tls = tmp_path_factory.mktemp("redis"), free_port(), free_port()
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(folder / "own")
    options = f"""--bind 127.0.0.1 --port {plain} --tls-port {tls} --unixsocket s
        --requirepass {PASSWORD} --tls-cert-file own --tls-key-file own --tls-auth-clients no"""
    with subprocess.Popen([redis_program(print), *options.split()], cwd=folder) as process:
        try:
            wait_until(lambda: accepts("127.0.0.1", plain) and (folder / "s").exists())
            yield {"plain": plain, "tls": tls, "folder": folder, "login": f":{PASSWORD}@"}
        finally:
            process.kill()


def ring(url, queue):
    app = celery_app(url, set_as_current=False)
    app.conf.broker_transport_options = {"max_retries": 0}
    with app.connection_for_write() as connection:
        app.send_task("task", queue=queue, connection=connection, retry=False, ignore_result=True)


@pytest.mark.parametrize(
    ("url", "database"),
    [
        ("redis://{login}127.0.0.1:{plain}", 0),
        ("redis://{login}127.0.0.1:{plain}?db=3", 3),
        ("redis://default:a%3Bb%2Bc@127.0.0.1:{plain}/2?socket_timeout=9", 2),
        ("unix://{login}{folder}/s?db=4", 4),
        ("rediss://{login}localhost:{tls}/1?ssl_ca_certs={folder}/ca", 1),
        ("rediss://{login}localhost:{tls}?ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={folder}/ca", 0),
        ("rediss://{login}127.0.0.1:{tls}?ssl_cert_reqs=none", 0),
        ("rediss://{login}127.0.0.1:{tls}?ssl_cert_reqs=CERT_NONE", 0),
    ],
)
def test_a_ring_arrives_where_the_url_says(server, monkeypatch, tmp_path, url, database):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")
    monkeypatch.setenv("CELERY_BROKER_WRITE_URL", "memory://")
    check_redis(url.format(**server))
    ring(url.format(**server), tmp_path.name)
    with redis.Redis("127.0.0.1", server["plain"], database, PASSWORD) as client:
        assert client.llen(tmp_path.name) == 1


@pytest.mark.parametrize(
    "url",
    ["rediss://{login}localhost:{tls}", "rediss://{login}127.0.0.1:{tls}?ssl_ca_certs={folder}/ca"],
    ids=["unknown authority", "another name"],
)
def test_a_certificate_that_does_not_hold_is_refused_by_both(server, url):
    with pytest.raises(ArenaError, match="certificate verify failed"):
        check_redis(url.format(**server))
    with pytest.raises(Exception, match="certificate verify failed"):
        ring(url.format(**server), "queue")


def test_a_url_that_cannot_be_read_is_named_without_its_password():
    with pytest.raises(ArenaError, match="%2F") as refusal:
        check_redis("redis://:hunter2/x@127.0.0.1")
    assert "hunter2" not in str(refusal.value)
