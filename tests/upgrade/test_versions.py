"""A version from schema 1 runs what release 1 ran."""

import io
import os
import subprocess
import sys
import zipfile

import pytest

from arena.bots.archive import unpack
from arena.bots.program import program_of
from arena.bots.source import read_folder
from arena.server.bots.queries import entrants
from arena.server.core.database import transaction
from arena.server.core.migrate import migrate
from tests.harness import sql
from tests.stored import active_bot
from tests.upgrade.test_stored import dump

HEAVY = '[project]\ndependencies = ["torch"]'


@pytest.fixture
def upgraded(new_database, tmp_path):
    """Stores these files as the first release's bots, upgrades, and reads one as a worker does."""

    def upgraded(files):
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        sql(url := new_database(), dump())
        sql(url, f"UPDATE archives SET content = decode('{content.getvalue().hex()}', 'hex')")
        migrate(url)
        query = "SELECT content FROM bots b JOIN versions v ON v.id = b.active_version_id"
        unpack(sql(url, f"{query} JOIN archives USING (digest)")[0][0], tmp_path)
        kept = {name: (tmp_path / name).read_text() for name in files}
        assert all(kept[name].endswith(text) for name, text in files.items())
        return read_folder(tmp_path, "old", "old")

    return upgraded


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"bot.py": "", "pyproject.toml": "[not toml"}, [sys.executable, "bot.py"]),
        ({"bot.py": "", "pyproject.toml": HEAVY}, [sys.executable, "bot.py"]),
        ({"test_bot.py": "", "lib/aid.py": ""}, [sys.executable, "test_bot.py"]),
        ({"setup.py": "", "src/bot.py": ""}, [sys.executable, "setup.py"]),
        (
            {"setup.py": "", "src/bot.py": "", "bot.toml": 'name = "x"'},
            [sys.executable, "setup.py"],
        ),
    ],
)
def test_it_runs_its_own_files_by_the_same_command_with_no_packages(
    upgraded, tmp_path, files, command
):
    program = program_of(upgraded(files), "old", print)
    assert (program.folder, list(program.command)) == (tmp_path, command)
    assert not program.environment


@pytest.mark.parametrize("aid", ["aid", "statistics", "src.mine.aid"])
def test_it_still_imports_its_own_modules(upgraded, aid):
    files = {"bot.py": f"import arena.sdk, {aid}\nprint({aid}.OWN)"}
    source = upgraded(files | {aid.replace(".", "/") + ".py": "OWN = 15"})
    program = program_of(source, "old", print)
    variables = {**os.environ, **program.environment}
    assert subprocess.check_output(program.command, cwd=program.folder, env=variables) == b"15\n"


def test_its_packages_are_those_of_its_requirements(upgraded):
    source = upgraded({"bot.py": "", "requirements.txt": "scipy", "pyproject.toml": HEAVY})
    assert source.requirements == ["scipy"]


def test_an_upgrade_leaves_room_for_the_packages_of_every_version_that_may_play(new_database):
    sql(url := new_database(), dump())
    migrate(url)
    query = """SELECT DISTINCT s.state, v.packages_mb
               FROM submissions s JOIN versions v ON v.id = s.version_id"""
    assert set(sql(url, query)) == {("active", 20_000), ("pending", 20_000), ("rejected", None)}


def test_a_new_version_has_the_configs_cap_on_packages(store):
    with transaction() as connection:
        assert entrants.with_ids(connection, [active_bot("new")])[0].packages_mb is None
