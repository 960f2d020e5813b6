import httpx
import pytest

from arena.cli.client import Client, read_reply
from arena.server.core.config.schemas import Config
from arena.server.people.schemas import Credential
from arena.words.errors import ArenaError


def reply(**body):
    return httpx.Response(200, json=body, headers={"arena-release": "9.0"})


def test_keys_that_a_newer_arena_adds_are_tolerated():
    assert read_reply(Config, reply(target=11, novelty=1)).target == 11


def test_a_reply_that_cannot_be_read_names_the_release_to_install():
    with pytest.raises(ArenaError, match=r"cannot read token .* release 9\.0"):
        read_reply(Credential, reply(name="Ana"))


def test_errors_are_in_the_language_that_is_asked_for(cli):
    said = cli.run("rankings", env={"ARENA_LANGUAGE": "es"}, check=False).stderr
    assert said.startswith("No hay ninguna arena en marcha.")


def test_a_socks_proxy_is_taken_or_its_form_is_named(monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("all_proxy", "socks5://proxy.invalid")
    Client("http://arena.invalid")  # it dials nothing until it is asked
    monkeypatch.setenv("all_proxy", "socks://proxy.invalid")
    with pytest.raises(ArenaError, match="socks5://"):
        Client("http://arena.invalid")
