# ruff: noqa: E402
import os
import signal
import sys
import uuid

import pytest
from psycopg.conninfo import conninfo_to_dict

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads, or its idle threads spin
sys.dont_write_bytecode = False
pytest.register_assert_rewrite("tests.harness")

from arena.server.core import database
from arena.server.core.migrate import migrate
from arena.server.people.auth import set_organiser_token
from referee.garbage import collect_less
from tests.harness import private_servers, sql
from tests.matches import RIVALS
from tests.programs import NotToBeHad, find_chromium, put_on_path
from tests.shared_arena import SharedArena


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_arena(tmp_path_factory):
    """No test sees the user's own arena or login. Downloads are shared with them."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            shared = name in ("ARENA_CACHE", "ARENA_CONDA_CHANNEL")
            if name.startswith(("ARENA_", "REFEREE_")) and not shared:
                patch.delenv(name)
        # Or each process would compile whatever has been edited.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("ARENA_HOME", str(tmp_path_factory.mktemp("unused-home")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_warm_rival_at_the_end():
    with RIVALS:
        yield


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """A PostgreSQL and a Redis with no arena on them: `database_url` and `redis_url`."""
    with private_servers(tmp_path_factory.mktemp("servers")) as started:
        yield started


@pytest.fixture(scope="session")
def new_database(servers):
    """Makes a database, by default an empty one, and returns its URL."""

    def create(template="template1"):
        name = f"test_{uuid.uuid4().hex}"
        sql(servers.database_url, f"CREATE DATABASE {name} TEMPLATE {template}")
        return servers.database_url.replace("/postgres?", f"/{name}?")

    return create


@pytest.fixture
def database_url(new_database):
    return new_database()


@pytest.fixture(scope="session")
def migrated(new_database):
    """The name of a database with today's schema and no ladder, to be copied."""
    migrate(url := new_database())
    sql(url, "INSERT INTO settings VALUES ('placement_games', '0')")
    return conninfo_to_dict(url)["dbname"]


@pytest.fixture
def store(new_database, migrated, servers, monkeypatch):
    """This process's operations get an empty arena, with no ladder. See tests/stored.py."""
    database_url = new_database(migrated)
    monkeypatch.setenv("ARENA_DATABASE_URL", database_url)
    monkeypatch.setenv("ARENA_REDIS_URL", servers.redis_url)
    database.use(None)
    set_organiser_token("the organiser's token")
    yield database_url
    database.close()


@pytest.fixture(scope="session")
def shared_arena(tmp_path_factory):
    with SharedArena(tmp_path_factory.mktemp("shared")) as started:
        yield started.up()


@pytest.fixture(scope="module")
def arena(shared_arena):
    """A whole arena with two slots, up and empty, that the tests of one module share."""
    return shared_arena.emptied()


@pytest.fixture(scope="session")
def chromium():
    """The path of a Chromium, which is fetched if this machine has none."""
    try:
        return find_chromium()
    except NotToBeHad as error:
        pytest.skip(str(error))


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also the tests that are marked slow")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: runs only with --all, or when its path is given")
    config.addinivalue_line("markers", "needs(*programs): see tests/programs.py")
    # A shell starts background jobs with Ctrl-C ignored, and the commands would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def _leaves_out_slow(config):
    return not (config.option.all or config.option.file_or_dir)


def pytest_terminal_summary(terminalreporter, config):
    if _leaves_out_slow(config):
        terminalreporter.line("The slow tests were left out. `./run test --all` runs them too.")


def pytest_collection_modifyitems(items, config):
    """The longest files go first, so that no process is left with one at the end.

    But those of the shared arena follow all the others, since it polls from its start to the end.
    """
    if _leaves_out_slow(config):
        slow = {item for item in items if item.get_closest_marker("slow")}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]
    longest = "recovery whole_path routes remote stored machine_trouble scheduling fair_grading"
    longest += " rush languages stack pages forms site ladder play authors grading editor"
    order = {f"test_{name}": at for at, name in enumerate(longest.split())}
    sharing = {item.path for item in items if "shared_arena" in item.fixturenames}
    items.sort(key=lambda item: (item.path in sharing, order.get(item.path.stem, len(order))))


def pytest_collection_finish(session):
    """Programs are fetched before any test runs, since an arena notes its runtimes as it starts."""
    collect_less()  # walking all that was imported took an eighth of these processes' time
    for item in [] if session.config.option.collectonly else session.items:
        for program in {name for mark in item.iter_markers("needs") for name in mark.args}:
            if problem := put_on_path(program):
                item.add_marker(pytest.mark.skip(reason=problem))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI nothing skips: {report.longrepr}"
    return report
