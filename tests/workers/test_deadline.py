"""A class at its deadline, on a whole arena."""

import os
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psutil
import pytest

from tests.uploads import FIRST_MOVE

pytestmark = pytest.mark.slow


def test_a_class_uploads_twice_at_the_deadline_and_all_play_their_last_version(arena):
    """Three times as many as the worker has processes. test_rush.py has a class of 300."""
    arena.api("PATCH", "/config", {"placement_games": 0, "target": 1})
    arena.add_bots({"baseline": FIRST_MOVE})
    names = [f"student {number}" for number in range(12)]
    tokens = [arena.api("POST", "/users", {"name": name})["token"] for name in names]

    def upload_twice(name, token):
        return [arena.upload(name, f"{FIRST_MOVE}# {name} {n}", token) for n in range(2)][-1]

    with ThreadPoolExecutor(len(names)) as students:
        last = list(students.map(upload_twice, names, tokens))
    arena.api("PATCH", "/config", {"closes_at": datetime.now(UTC).isoformat()})
    options = "--gauntlet", "baseline", "--games", 2, "--target", 1, "--no-wait"
    final = arena.json("tournament", "run", *options)
    assert final["state"] == "queued" and "the trials of" in final["waiting_for"]

    ended = arena.ended(final["id"], timeout=230)
    assert (ended["state"], ended["left_out"]) == ("finished", [])
    played = {row["bot"]: row["version"] for row in ended["rankings"] if row["games"]}
    assert played == {"baseline": 1} | {each["bot"]: each["version"] for each in last}
    assert {each["version"] for each in last} == {2}


def test_large_uploads_and_downloads_take_little_of_the_web_servers_memory(arena, tmp_path):
    arena.api("PATCH", "/config", {"placement_games": 0, "closes_at": None})
    with zipfile.ZipFile(tmp_path / "large.zip", "w") as archive:
        archive.writestr("bot.py", FIRST_MOVE)
        archive.writestr("model.bin", os.urandom(60 << 20))
    web, done, sizes = psutil.Process(arena.running.pids["web"]), threading.Event(), []

    def watch():
        while not done.wait(0.01):
            sizes.append(web.memory_info().rss)

    def there_and_back(name):
        token = arena.api("POST", "/users", {"name": name})["token"]
        with (tmp_path / "large.zip").open("rb") as file, arena.http(token) as http:
            query = {"filename": f"{name}.zip", "name": name}
            http.post("/api/v1/submissions", params=query, content=file).raise_for_status()
            return len(http.get(f"/api/v1/bots/{name}/versions/1/archive").content)

    before = web.memory_info().rss
    with ThreadPoolExecutor(4) as pool:
        pool.submit(watch)
        try:
            assert min(pool.map(there_and_back, "xyz")) > 60 << 20
        finally:
            done.set()
    assert max(sizes) - before < 100 << 20
