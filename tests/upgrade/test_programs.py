"""Release 1's own command and SDK, taken from the history, against today's arena."""

import io
import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.harness import wait_until
from tests.uploads import ANY_MOVE

RELEASE = "7415a4b"
ROOT = Path(__file__).parents[2]
pytestmark = [pytest.mark.slow, pytest.mark.needs("git")]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The variables that make Python import the release."""
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "archive", RELEASE, "arena", "referee", "sample_bots"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True)
    if done.returncode:
        pytest.skip(f"{RELEASE} is not in this copy's history. Get it: git fetch --unshallow")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as files:
        files.extractall(folder, filter="tar")
    return {"PYTHONPATH": str(folder)}


def test_the_released_command_and_sdk_run_a_contest(arena, release, tmp_path):
    elsewhere = release | {"ARENA_HOME": str(tmp_path / "home")}

    def old(*arguments, token=arena.token, **options):
        return arena.run(*arguments, token=token, env=elsewhere, cwd=tmp_path, **options).stdout

    def old_json(*arguments, **options):
        return json.loads(old(*arguments, "--json", **options))

    old("config", "placement_games", 0)
    token = old_json("user", "add", "Ana Peña")["token"]
    (tmp_path / "sota.py").write_text(ANY_MOVE)
    (tmp_path / "roto.py").write_text("raise SystemExit('sin año')")
    assert old_json("submit", "sota.py", token=token)["state"] == "active"
    assert "sin año" in old_json("submit", "roto.py", token=token, check=False)["reason"]

    remote = old_json("remote", "lejano", token=token)
    dial = {"REFEREE_ADDRESS": remote["referee"], "REFEREE_TOKEN": remote["token"]}
    script = (
        f"import arena\nassert arena.__file__.startswith({release['PYTHONPATH']!r})\n{ANY_MOVE}"
    )
    variables = arena.environment(env=release | dial)
    with subprocess.Popen([sys.executable, "-c", script], env=variables, cwd=tmp_path) as bot:
        try:
            wait_until(lambda: arena.api("GET", "/bots/lejano")["online"])
            played = old_json("tournament", "run", "sota", "lejano", "--games", 2, "--target", 3)
        finally:
            bot.terminate()
    assert played["games"] == 2 and [line["faults"] for line in played["rankings"]] == [0, 0]

    (tmp_path / "games").write_text(old("export", "--tournament", played["id"]))
    assert old_json("verify", "games", "--commitment", played["commitment"])["valid"]
    assert "lejano" in old("rankings", "--tournament", played["id"])
    assert "Ana Peña" in old("bots") and "sin año" in old("logs", "roto", token=token)
    old("download", "--tournament", played["id"], "code")
    assert [file.read_text() for file in tmp_path.glob("code/*/*.py")] == [ANY_MOVE]
    assert all(old_json("status")["healthy"].values())
