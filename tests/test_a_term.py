"""A teacher's term with two groups, from the class list to a restored backup."""

import json
import re
import zipfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from arena.server.admin.queries.backup import read_backup
from arena.server.grading.marks import show_marks
from arena.server.people.actions import show_self
from arena.server.people.auth import authenticate, reader
from arena.server.tournaments import games
from tests.harness import wait_until
from tests.stored import ORGANISER
from tests.uploads import FIRST_MOVE, LAST_MOVE

CLASS = """Nombre;Apellidos;Número de ID;Grupo
Ana;Peña;001;A
Bo;Ruiz;002;A
Zuleika;Quintanilla;Z-4242;B
Cy;Gil;004;B
=1+1;;005;B
"""
HER_CODE = f"print('Zuleika was here')\n{LAST_MOVE}"


def by_id(marks):
    return {row["id"]: row for row in marks["marks"]}


def test_a_term(arena, tmp_path, request):
    def submit(name, code, *options, by=None):
        (tmp_path / "bot.py").write_text(code)
        who = {"token": tokens[by]} if by else {}
        return arena.run("submit", tmp_path / "bot.py", "--name", name, *options, **who)

    def copies_of_her_code():
        found = []
        for file in (arena.home / "bots").glob("*/bot.py"):
            with suppress(FileNotFoundError):  # it was evicted just now
                found += [file] * ("Zuleika" in file.read_text())
        return found

    settings = {"timezone": "Europe/Madrid", "placement_games": 2}
    arena.api("PATCH", "/config", settings | {"target": 2})
    (tmp_path / "class.csv").write_text(CLASS, encoding="cp1252")
    people = arena.json(
        "user", "import", tmp_path / "class.csv", "--sheet", tmp_path / "links.html"
    )
    tokens = {person["id"]: person["token"] for person in people["people"]}
    assert people["people"][0]["link"] in (tmp_path / "links.html").read_text()

    arena.upload("ana", FIRST_MOVE, tokens["001"])
    arena.upload("zuleikabot", HER_CODE, tokens["Z-4242"])
    arena.upload("broken", "1 / 0", tokens["005"])

    # The deadline passes. Group B has longer, and Bo's bot comes by mail.
    arena.run("config", "closes_at", "now")
    arena.run("user", "extend", "--group", "B", "2099-06-01 18:00")
    assert "Submissions closed at" in str(arena.upload("bo", FIRST_MOVE, tokens["002"], status=409))
    assert "Your deadline is 2099-06-01 18:00 CEST" in submit("cy", FIRST_MOVE, by="004").stdout
    submit("bo", FIRST_MOVE, "--for", "Bo Ruiz")

    options = "--gauntlet", "heuristic", "--same-deals", "--games", 10, "--target", 5, "--private"
    final = arena.json("tournament", "run", "--at", "closing", *options, "--no-wait")["id"]
    assert arena.api("GET", f"/tournaments/{final}")["state"] == "queued"
    soon = datetime.now(UTC) + timedelta(seconds=1)
    arena.api("POST", "/extensions", {"group": "B", "until": soon.isoformat()})
    assert arena.ended(final)["state"] == "finished"

    assert re.search(r"\d CES?T", arena.run("tournament", "list", env={"TZ": "UTC"}).stdout)

    given = by_id(arena.json("marks", "--tournament", final))
    assert given["001"]["against"] == given["002"]["against"] == given["004"]["against"] != []
    assert given["005"]["bot"] is None and given["005"]["reason"]
    of_a = arena.json("rankings", "--tournament", final, "--group", "a")["rankings"]
    assert {row["bot"] for row in of_a} == {"ana", "bo"}

    assert copies_of_her_code()
    arena.run("user", "delete", "Zuleika Quintanilla", "--yes")
    wait_until(lambda: not copies_of_her_code())
    wait_until(lambda: not arena.api("GET", "/queue")["tournaments"])
    ladder = arena.api("GET", "/rankings")
    pruned = arena.json("prune", "--older-than", 0)
    assert pruned["archives"] == 1 and pruned["games"] and arena.api("GET", "/rankings") == ladder

    arena.run("backup", tmp_path / "term.backup")
    with zipfile.ZipFile(tmp_path / "term.backup") as backup:
        everything = b"".join(map(backup.read, backup.namelist())).lower()
    assert b"ruiz" in everything
    assert not any(trace in everything for trace in (b"zuleika", b"quintanilla", b"z-4242"))

    # Into a database with no processes: tests/arena/server/admin/test_backup.py has the command.
    with (tmp_path / "term.backup").open("rb") as backup:
        read_backup(request.getfixturevalue("store"), backup, "term.backup")
    request.addfinalizer(partial(reader.reset, reader.set(ORGANISER)))
    del given["Z-4242"]
    assert by_id(show_marks(ORGANISER, final).model_dump(mode="json")) == given
    assert show_self(authenticate(tokens["004"])).group == "B"
    records = "".join(games.export(final))
    assert len([json.loads(line) for line in records.splitlines()]) == 40 and "erased#" in records
    (tmp_path / "games.jsonl").write_text(records)
    assert "same deals" in arena.run("verify", tmp_path / "games.jsonl").stdout
