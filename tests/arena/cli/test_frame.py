"""What holds for every command."""

import subprocess
import sys
from pathlib import Path

import pytest
import typer

from arena.cli.main import app

GOLDEN = Path(__file__).parents[2] / "released/records-1.jsonl"


def commands(group=None, path=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        yield (*path, name), command
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))


def test_every_commands_help_has_an_example_of_it():
    for path, command in commands():
        assert command.epilog.startswith("Example:") and f"arena {' '.join(path)}" in command.epilog


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("match gredy random", 2, "Did you mean greedy?"),
        ("match missing.py random", 2, "no file, folder or sample bot named missing.py"),
        ("match greedy", 2, "2 to 4 bots"),
        ("match greedy random --games 0", 2, "--games must be at least 1"),
        ("match greedy random --games 1.000", 2, "no point or comma"),
        ("compare greedy random --max-games 2.000", 2, "no point or comma"),
        ("tournament run --budget 4,000", 2, "no point or comma"),
        ("prune --older-than 1.000", 2, "no point or comma"),
        ("match greedy random --gmes 2", 2, "--games"),
        ("match greedy random --target 500", 2, "from 1 to 200"),
        ("match greedy random --move-time nan", 2, "The move time"),
        ("match @wait random --teams", 2, "both hands"),
        ("match greedy random --records no/such/file", 1, "no/such/file: No such file"),
        ("compare greedy random --elo0 30", 2, "--elo0 must be less"),
        ("rankngs", 2, "rankings"),
        ("rankings", 1, "arena up --detach"),
        ("status", 1, "No arena is running"),
        ("worker", 1, "ARENA_DATABASE_URL"),
        ("backup file", 1, "no arena in"),
        ("verify nothing", 1, "nothing: No such file"),
        ("verify nothing --commitment abc", 2, "64 hexadecimal"),
        ("replay nothing", 2, "neither a file nor"),
    ],
)
def test_a_mistake_gets_its_cause_and_no_traceback(cli, arguments, status, said):
    done = cli.run(*arguments.split(), check=False)
    assert (done.returncode, done.stdout) == (status, "")
    assert said in done.stderr and "Traceback" not in done.stderr and "itself" not in done.stderr


def test_help_loads_nothing_heavy():
    code = "import sys, arena.cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"grpc", "numpy", "httpx", "pydantic", "psycopg", "celery", "fastapi"}


def test_an_authors_commands_import_nothing_that_only_posix_has():
    modules = [
        "local.run",
        "kit.play",
        "kit.new",
        "replay.page",
        "cli.client",
        "bots.archive",
        "machine.environment",
    ]
    imports = "; ".join(f"import arena.{module}" for module in modules)
    hide = "import sys, subprocess, psutil; sys.modules.update(fcntl=None, resource=None, pwd=None)"
    subprocess.run([sys.executable, "-c", f"{hide}; {imports}"], check=True)


def test_a_closed_pipe_is_no_error_message(cli):
    with cli.spawn("replay", GOLDEN, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as replay:
        replay.stdout.close()
        assert replay.stderr.read() == ""


def test_a_replay_is_plain_when_piped_or_under_no_color(cli):
    plain = cli.run("replay", GOLDEN, "--game", 9).stdout
    assert "\x1b" not in plain
    assert all(word in plain for word in ("hand of", "takes", "Escoba!", "7 de oros", "wins."))
    assert "\x1b[33m" in cli.run("replay", GOLDEN, env={"FORCE_COLOR": "1"}).stdout
    assert (
        "\x1b[33m"
        not in cli.run("replay", GOLDEN, env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).stdout
    )


def test_a_page_is_written_beside_records_that_were_named_in_its_place(cli):
    Path("games").write_bytes(GOLDEN.read_bytes())
    cli.run("replay", "--html", "games")
    assert Path("games").read_bytes() == GOLDEN.read_bytes()
    assert Path("games.html").read_text(encoding="utf-8").startswith("<!doctype html>")
    assert cli.run("replay", GOLDEN, "--html", "games", check=False).returncode == 2
    assert Path("games").read_bytes() == GOLDEN.read_bytes()


def test_the_shell_completes_commands(cli):
    asked = {"_ARENA_COMPLETE": "complete_bash", "COMP_WORDS": "arena tourn", "COMP_CWORD": "1"}
    assert cli.run(env=asked).stdout.split() == ["tournament"]
