import pytest

from arena.server.admin.queries import erasure
from tests.stored import participant


@pytest.fixture
def ana(store, monkeypatch):
    monkeypatch.setattr(erasure, "rewrite", lambda _: True)  # slow, and after the transaction
    return participant("Ana")


@pytest.fixture
def bo(ana):
    return participant("Bo")
