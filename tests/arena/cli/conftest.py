import pytest

from tests.harness import Arena


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """The command, in an empty folder, with no arena running."""
    monkeypatch.chdir(tmp_path)
    return Arena(tmp_path / "home")
