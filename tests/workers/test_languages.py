"""Adding a language, on a worker in this process whose machine has no compiler."""

import re
import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from arena.bots.toolchains import TOOLCHAINS
from arena.i18n import word
from arena.kit.new import MAIN_FILES, create_bot
from arena.machine.folders import cache_folder
from arena.server.admin.settings import change_config
from arena.server.core.database import transaction
from arena.server.core.errors import NotFoundError
from arena.server.languages import queries as languages
from arena.server.languages.actions import add_language, list_languages
from arena.server.submissions import actions as submissions
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments.progress import show_progress
from arena.server.tournaments.schemas import NewTournament
from arena.stack.programs import bubblewrap
from arena.words.errors import ConflictError
from tests.harness import wait_until
from tests.stored import ORGANISER, active_bot, participant, take
from tests.uploads import zip_of
from workers import playing
from workers.host import Host

ROOT = Path(__file__).parents[2]
KILLED_FETCH = """
import glob, os, signal, sys, threading
from arena.bots.toolchains import TOOLCHAINS
from tests.harness import wait_until

def die_among_its_files():
    # Not pathlib's, which raises if a folder goes while it looks.
    wait_until(lambda: glob.glob("*/*/*", root_dir=sys.argv[2]), timeout=500, interval=0.001)
    os.kill(os.getpid(), signal.SIGKILL)

threading.Thread(target=die_among_its_files, daemon=True).start()
TOOLCHAINS[sys.argv[1]].fetch(print, print)
"""


@pytest.fixture
def host(store, tmp_path, monkeypatch):
    """Its cache is empty but for the downloads, which it shares."""
    (downloads := cache_folder() / "programs/downloads").mkdir(parents=True, exist_ok=True)
    for folder in ("bin", "cache/programs"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "cache/programs/downloads").symlink_to(downloads)
    bwrap = shutil.which(bubblewrap(print))
    (tmp_path / "bin/bwrap").symlink_to(bwrap)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ARENA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ARENA_LEASE_SECONDS", "60")
    change_config(ORGANISER, {"target": 1})
    yield Host("worker", 1)
    shutil.rmtree(tmp_path / "cache")


def shown(host, name, caller=ORGANISER):
    with transaction() as connection:
        host.report(connection)
    return next(each for each in list_languages(caller).languages if each.name == name)


def settled(host, name):
    wait_until(lambda: shown(host, name).state != "fetching", timeout=500)
    return shown(host, name)


def hand_in(folder):
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    (upload := folder.with_suffix(".zip")).write_bytes(zip_of(files))
    arrival = datetime.now(UTC)
    return submissions.submit(ORGANISER, arrival, upload, upload.name, None, True).id


def verdict(host, submission):
    playing.play(take(runtimes=host.runtimes), host, lambda: False, guests={})
    return submissions.show_submission(ORGANISER, submission)


def as_crate(starter):
    """Its build fails unless the linker too is the fetched one, as on a machine with no other."""
    crate = shutil.copytree(starter, starter.with_name("crate"))
    package = 'package = {name = "bot", version = "0.1.0", edition = "2021"}'
    binary = f'bin = [{{name = "bot", path = "{MAIN_FILES["rust"]}"}}]'
    (crate / "Cargo.toml").write_text(f"{package}\n{binary}\n")
    (crate / "build.rs").write_text(
        'fn main() { let path = std::env::var("PATH").unwrap();'
        "let first = std::env::split_paths(&path).next().unwrap();"
        'assert!(first.join("cc").exists()) }'
    )
    build = 'build = ["cargo", "build", "--offline"]\ncommand = ["target/debug/bot"]'
    (crate / "bot.toml").write_text(f'name = "crate"\nprotocol = "lines"\n{build}\n')
    return crate


def fail_to_fetch(host, name, tmp_path):
    with pytest.MonkeyPatch.context() as broken:
        broken.setenv("ARENA_CONDA_CHANNEL", (tmp_path / "no-channel").as_uri())
        add_language(ORGANISER, name)
        assert "tries again" in word(settled(host, name).detail)


def test_a_final_that_waits_for_a_failing_fetch_names_the_way_out(host, tmp_path):
    active_bot("one"), active_bot("two")
    fail_to_fetch(host, "go", tmp_path)
    create_bot(starter := tmp_path / "starter", "go")
    hand_in(starter)
    final = tournaments.start(ORGANISER, NewTournament()).id
    assert take(final) is None
    told = word(show_progress(final).waiting_for)
    assert "a worker that has go" in told and "arena language list" in told
    tournaments.cancel(ORGANISER, int(re.search(r"tournament cancel (\d+)", told)[1]))
    assert take(final) is not None


@pytest.mark.parametrize("name", ["rust", "go"])
@pytest.mark.slow
def test_a_starter_passes_after_a_fetch_that_fails_and_one_that_is_killed(
    host, tmp_path, monkeypatch, name
):
    create_bot(starter := tmp_path / "starter", name)
    assert shown(host, name).state == "absent"
    with pytest.raises(ConflictError, match=f"arena language add {name}"):
        hand_in(starter)

    fail_to_fetch(host, name, tmp_path)
    assert shown(host, name, participant("Ana")).detail is None
    submission = hand_in(starter)
    assert take(runtimes=host.runtimes) is None

    half_done = tmp_path / "cache/programs" / TOOLCHAINS[name].package
    killed = subprocess.run([sys.executable, "-c", KILLED_FETCH, name, half_done], cwd=ROOT)
    assert killed.returncode == -signal.SIGKILL and not TOOLCHAINS[name].fetched()
    add_language(ORGANISER, name)
    assert settled(host, name).state == "ready"
    with transaction() as connection:
        assert "packages are installed" in word(languages.added(connection)[name].news)
    passed = verdict(host, submission)
    assert passed.state == "active", word(passed.reason)

    if name == "rust":
        assert verdict(host, hand_in(as_crate(starter))).state == "active"
    source = starter / MAIN_FILES[name]
    source.write_text(f"\n\n???\n{source.read_text()}")
    assert f"{source.name}:3:" in word(verdict(host, hand_in(starter)).reason)


def test_a_language_that_is_installed_by_hand_is_noticed(host, tmp_path):
    fail_to_fetch(host, "go", tmp_path)
    (go := tmp_path / "bin/go").write_text("#!/bin/sh\necho go version go1.24.1\n")
    go.chmod(0o755)
    assert shown(host, "go").state == "ready"


def test_a_language_waits_for_a_worker_and_an_unknown_one_is_told_the_choices(store):
    assert add_language(ORGANISER, "Go").state == "waiting"
    with pytest.raises(NotFoundError, match="rust, go, java, node, cpp"):
        add_language(ORGANISER, "cobol")
