"""A worker cannot make a bot ready, through no fault of the bot's."""

from datetime import UTC, datetime

import pytest

from arena.i18n import word
from arena.server.admin.settings import change_config
from arena.server.submissions import actions as submissions
from arena.server.tournaments import attempts
from tests.arena.bots.test_packages import index  # noqa: F401 (a fixture)
from tests.harness import sql
from tests.stored import ORGANISER, take
from tests.uploads import FIRST_MOVE, zip_of
from workers import playing
from workers.host import Host


@pytest.fixture
def host(store, tmp_path, monkeypatch):
    """A worker in this process, which has only Python."""
    monkeypatch.setenv("ARENA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ARENA_LEASE_SECONDS", "60")
    change_config(ORGANISER, {"target": 1})
    monkeypatch.setattr(Host, "runtimes", {"python": "3"})
    return Host("worker", 1)


def hand_in(folder, files, name="sota"):
    (folder / "upload").write_bytes(zip_of(files))
    arrival = datetime.now(UTC)
    return submissions.submit(ORGANISER, arrival, folder / "upload", f"{name}.zip", None, True).id


def play(host):
    playing.play(take(runtimes=host.runtimes), host, lambda: False, guests={})


def test_a_trial_waits_out_a_package_index_that_answers_503(store, host, index, tmp_path):  # noqa: F811
    files = {"bot.py": f"import tinydep\n{FIRST_MOVE}", "requirements.txt": "tinydep"}
    submission, index.status = hand_in(tmp_path, files), 503
    for _ in range(attempts.MOST_FAILURES):
        play(host)
    shown = submissions.show_submission(ORGANISER, submission)
    assert shown.state == "pending" and "503" in word(shown.waiting_for)

    index.status = None
    sql(store, "UPDATE tournaments SET retry_at = now()")
    play(host)
    assert submissions.show_submission(ORGANISER, submission).state == "active"


def test_the_packages_of_a_bot_whose_build_fails_are_evicted(index, host, tmp_path):  # noqa: F811
    manifest = 'command = ["python", "bot.py"]\nbuild = ["python", "-c", "1 / 0"]'
    files = {"bot.toml": manifest, "bot.py": FIRST_MOVE, "requirements.txt": "tinydep"}
    submission = hand_in(tmp_path, files)
    play(host)
    assert submissions.show_submission(ORGANISER, submission).state == "rejected"
    (packages,) = (tmp_path / "cache/packages").glob("[!.]*")
    host.copies.evict(0)
    assert not packages.exists()


def test_a_node_bot_is_left_for_a_worker_that_has_node(store, host, tmp_path):
    submission = hand_in(tmp_path, {"bot.toml": 'command = ["node", "bot.js"]', "bot.js": ""})
    assert take(runtimes=host.runtimes) is None
    assert sql(store, "SELECT state, failures FROM matches") == [("waiting", 0)]
    assert submissions.show_submission(ORGANISER, submission).state == "pending"
    assert take(runtimes=["python", "node"])
