import socket
import sys
from pathlib import Path

import pytest

from arena.local.sandbox import local_launcher
from referee.links.lobby import Lobby
from referee.links.server import make_server
from tests.uploads import FIRST_MOVE, folder_of, zip_of

BRIEF = "--target", 1, "--jobs", 1
PROBE = """
import os, socket
for name, action in dict(
    variable=lambda: os.environ["MY_KEY"],
    file=lambda: open({secret!r}),
    network=lambda: socket.create_connection({address}, 2),
    writing=lambda: open("written", "w"),
).items():
    try:
        action()
        print("reached", name)
    except (KeyError, OSError):
        print("denied", name)
"""


@pytest.mark.parametrize(
    "command",
    [
        ("match", "theirs.zip", "random", "--games", 2, *BRIEF),
        ("compare", "theirs.zip", "random", "--max-games", 2, "--target", 1, "--jobs", 2),
        ("play", "theirs.zip", "--target", 1),
    ],
    ids=lambda command: command[0],
)
def test_a_bot_has_nothing_of_the_users_unless_they_say_so(cli, monkeypatch, command):
    monkeypatch.setenv("MY_KEY", "k")
    secret = folder_of(Path.cwd(), {"diary": "dear"}) / "diary"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = PROBE.format(secret=str(secret), address=listener.getsockname()) + FIRST_MOVE
        Path("theirs.zip").write_bytes(zip_of({"bot.py": code}))
        for more, seen, unseen in (
            ((), "denied", "reached"),
            (["--no-sandbox"], "reached", "denied"),
        ):
            said = cli.run(*command, *more, input="1\n" * 99).stderr
            assert f"{seen} writing" in said and unseen not in said and "sandbox" not in said


def test_a_connected_bot_reaches_its_referee_and_nothing_else(cli, monkeypatch):
    monkeypatch.setenv("MY_KEY", "k")
    server = make_server(Lobby({}.get, grace=1, invites_back=False).admit, streams=2)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    code = PROBE.format(secret=__file__, address=("127.0.0.1", port)) + FIRST_MOVE
    command = "connect", folder_of(Path("theirs"), {"bot.py": code}), "--token", "wrong"
    try:
        for more, unseen in ((), "reached"), (["--no-sandbox"], "denied"):
            done = cli.run(*command, "--address", f"127.0.0.1:{port}", *more, check=False)
            said = done.stdout + done.stderr
            assert done.returncode == 1 and "refused this bot (UNAUTHENTICATED)" in said
            assert "writing" in said and unseen not in said
            assert ("add --no-sandbox" in said) == (not more)
    finally:
        server.stop(0)


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": "open('log', 'w')\n" + FIRST_MOVE},
        {"bot.py": FIRST_MOVE, "bot.toml": 'command = "../env/python bot.py"'},
        {"bot.py": FIRST_MOVE, "bot.toml": """build = ["sh", "-c", 'test -n "$MY_KEY"']"""},
    ],
    ids=["a file", "an environment", "a build"],
)
def test_what_only_the_sandbox_stops_is_told_the_way_out(cli, monkeypatch, tmp_path, files):
    monkeypatch.setenv("MY_KEY", "k")
    if "build" in files.get("bot.toml", ""):
        monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    python = folder_of(Path("env"), {"python": f'#!/bin/sh\nexec {sys.executable} "$@"'}) / "python"
    python.chmod(0o755)
    command = "match", folder_of(Path("mine"), files), "random", "--games", 2, *BRIEF
    assert "add --no-sandbox" in cli.run(*command, check=False).stderr
    assert [line["faults"] for line in cli.json(*command, "--no-sandbox")["rankings"]] == [0, 0]


def test_a_lone_file_sees_its_neighbours_unless_they_are_the_users_home(cli, monkeypatch):
    code = "import os; print(*sorted(os.listdir()))\n" + FIRST_MOVE
    for name in ("ana", "ana/project"):
        folder_of(Path(name), {"a.py": code, "other": ""})
    monkeypatch.setenv("HOME", str(Path("ana").absolute()))
    said = cli.run("match", "ana/a.py", "ana/project/a.py", "--games", 2, *BRIEF).stderr
    assert set(said.splitlines()) >= {"[a] a.py", "[a#2] a.py other"}


def test_where_there_is_no_sandbox_one_line_says_so(tmp_path, capsys):
    assert local_launcher(str(tmp_path / "bwrap")).sandbox is None
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("There is no sandbox here") and "bubblewrap is not installed" in line
