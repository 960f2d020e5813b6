"""A version from schema 1 runs what release 1 ran."""

import os
import subprocess
import sys

import pytest

from arena.bots.program import program_of
from arena.bots.source import read_from_schema_1
from arena.server.bots.queries import entrants
from arena.server.core.database import transaction
from arena.server.core.migrate import migrate
from tests.harness import sql
from tests.stored import active_bot
from tests.upgrade.test_stored import dump
from tests.uploads import folder_of

HEAVY = '[project]\ndependencies = ["torch"]'


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"bot.py": "", "pyproject.toml": "[not toml"}, [sys.executable, "bot.py"]),
        ({"bot.py": "", "pyproject.toml": HEAVY}, [sys.executable, "bot.py"]),
        ({"test_bot.py": "", "lib/aid.py": ""}, [sys.executable, "test_bot.py"]),
        ({"setup.py": "", "src/bot.py": ""}, [sys.executable, "setup.py"]),
    ],
)
def test_it_runs_its_own_files_by_the_same_command_with_nothing_added(tmp_path, files, command):
    folder_of(tmp_path, files)
    program = program_of(read_from_schema_1(tmp_path, "old"), "old", print)
    assert (program.folder, list(program.command)) == (tmp_path, command)
    assert not program.environment


@pytest.mark.parametrize("aid", ["aid", "statistics", "src.mine.aid"])
def test_it_still_imports_its_own_modules(tmp_path, aid):
    files = {"bot.py": f"import arena.sdk, {aid}\nprint({aid}.OWN)"}
    folder_of(tmp_path, files | {aid.replace(".", "/") + ".py": "OWN = 15"})
    program = program_of(read_from_schema_1(tmp_path, "old"), "old", print)
    variables = {**os.environ, **program.environment}
    assert subprocess.check_output(program.command, cwd=program.folder, env=variables) == b"15\n"


def test_its_packages_are_those_of_its_requirements(tmp_path):
    folder_of(tmp_path, {"bot.py": "", "requirements.txt": "scipy", "pyproject.toml": HEAVY})
    assert read_from_schema_1(tmp_path, "old").requirements == ["scipy"]


def test_an_upgrade_marks_every_version_that_may_play(new_database):
    sql(url := new_database(), dump())
    migrate(url)
    query = """SELECT DISTINCT s.state, v.from_schema_1
               FROM submissions s JOIN versions v ON v.id = s.version_id"""
    assert set(sql(url, query)) == {("active", True), ("pending", True), ("rejected", False)}


def test_a_new_version_is_read_in_todays_way(store):
    with transaction() as connection:
        assert not entrants.with_ids(connection, [active_bot("new")])[0].from_schema_1
