"""A class goes through two overlapping assignments, from its list to the year's erasure."""

import json
import zipfile
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from arena.server.admin.queries.backup import read_backup
from arena.server.assignments import actions
from arena.server.grading.assignment_marks import show_assignment_marks
from arena.server.people.auth import authenticate
from arena.stack.processes import kill_all
from tests.harness import Arena, wait_until
from tests.stored import ORGANISER
from tests.uploads import FIRST_MOVE, LAST_MOVE

CLASS = """Nombre;Número de ID;Grupo;Pareja
Ana Peña;001;A;Sotas
Bo Quintanilla;002;A;Sotas
Cy Gil;003;A;
Di Zuleika;004;B;
Ed Mora;005;B;
"""
GRADEBOOK = "ID number;Name;Bot 1;Essay\r\n001;Ana;;6,5\r\n003;Cy;;7\r\n005;Ed;;8\r\n"
SEEDS_ITSELF = """import random
from arena.sdk import run
random.seed(1)
run(lambda turn: random.choice(turn.legal_moves))
"""


def in_hours(count):
    return (datetime.now(UTC) + timedelta(hours=count)).isoformat()


def decks(records):
    return [each["rounds"][0]["deck"] for each in records]


@pytest.mark.slow
def test_a_class_through_two_overlapping_assignments(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class.csv").write_text(CLASS, encoding="utf-8")
    arena = Arena(tmp_path / "home")
    request.addfinalizer(arena.down)
    arena.up().run("config", "placement_games", 0)
    people = arena.json("user", "import", "class.csv")["people"]
    ana, bo, cy, di, ed = (each["token"] for each in people)
    teo = arena.json("user", "add", "Teo", "--role", "assistant", "--group", "A")["token"]

    def submit(token, name, code, *options, check=True):
        (file := tmp_path / f"{name}.py").write_text(code)
        return arena.run("submit", file, *options, token=token, check=check)

    def marks(name="P1", token=None):
        found = arena.json("marks", "--assignment", name, token=token)["marks"]
        return {each["name"].split()[0]: each for each in found}

    def refused(*words, token=None):
        done = arena.run(*words, token=token, check=False)
        assert done.returncode and not done.stdout
        return done.stderr

    terms = "--against", "greedy", "--games", 4, "--target", 1, "--scale", "0=4,100=10"
    late = "--late-until", in_hours(48), "--penalty", "1,5"
    arena.run("assignment", "add", "P1", "--closes", in_hours(1), *late, *terms)
    assert "sota@1 is your entry in P1" in submit(ana, "sota", FIRST_MOVE).stdout
    arena.run("assignment", "add", "P2", "--closes", in_hours(100), *terms, "--players", 3)
    assert "--to" in submit(bo, "sota", LAST_MOVE, check=False).stderr
    submit(bo, "sota", LAST_MOVE, "--to", "P2"), submit(di, "as", SEEDS_ITSELF, "--to", "P1")
    arena.run("user", "extend", "Cy Gil", in_hours(5), "--assignment", "P1", token=teo)
    extend_di = "user", "extend", "Di Zuleika", in_hours(5), "--assignment", "P1"
    assert "none of your groups" in refused(*extend_di, token=teo)

    # All is killed while an entry is in play.
    arena.run("assignment", "set", "P1", "--closes", "now")
    in_play = "SELECT 1 FROM matches JOIN gradings USING (tournament_id) WHERE state = 'leased'"
    wait_until(lambda: arena.sql(in_play), interval=0.01)
    kill_all([psutil.Process(arena.running.supervisor)])
    arena.up().run("assignment", "show", "P1", "--wait")
    first = marks()
    assert [each["games"] for each in first.values()] == [4, 4, 0, 4, 0]
    assert first["Ana"]["mark"] == first["Bo"]["mark"] == 4 + 6 * first["Ana"]["score"]

    submit(cy, "rey", LAST_MOVE, "--to", "P1")
    assert "1 day late" in submit(ed, "dos", SEEDS_ITSELF, "--to", "P1").stdout
    arena.run("assignment", "show", "P1", "--wait")
    assert marks()["Cy"]["mark"] is None
    assert "cannot be released" in refused("assignment", "release", "P1")
    arena.run("user", "extend", "Cy Gil", "now", "--assignment", "P1")
    arena.run("assignment", "set", "P1", "--late-until", "now")
    arena.run("assignment", "show", "P1", "--wait")
    arena.run("assignment", "mark", "P1", "Cy Gil", "7,5", "--why", "Oral exam", token=teo)
    final = marks()
    assert arena.sql("SELECT count(*) FROM tournaments WHERE kind = 'grading'") == [(4,)]
    assert all(final[name]["tournament"] == first[name]["tournament"] for name in ("Ana", "Di"))
    assert (final["Cy"]["days_late"], final["Cy"]["mark"]) == (0, 7.5)
    assert (final["Ed"]["same_play"], final["Ed"]["mark"]) == (["as"], final["Di"]["mark"] - 1.5)
    assert list(marks(token=teo)) == ["Ana", "Bo", "Cy"]

    for command in ("marks", "export"):
        assert "not been released" in refused(command, "--assignment", "P1", token=ed)
    arena.run("assignment", "release", "P1")
    assert {name: each["mark"] for name, each in marks(token=bo).items()} == {
        "Bo": final["Bo"]["mark"]
    }
    hers, his = (arena.json("export", "--assignment", "P1", token=each) for each in (ana, ed))
    assert decks(hers) == decks(his) and len(hers) == 4
    assert {seat for each in his for seat in each["seats"]} == {"dos", "greedy"}
    assert (
        sum(each["seats"][each["places"].index(1)] == "dos" for each in his) == final["Ed"]["wins"]
    )
    (tmp_path / "his.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in his))
    commitment = arena.json("assignment", "show", "P1", token=ed)["commitment"]
    assert arena.json("verify", "his.jsonl", "--commitment", commitment)["complete"]
    (tmp_path / "all.jsonl").write_text(arena.run("export", "--assignment", "P1").stdout)
    assert "All 16 planned" in arena.run("verify", "all.jsonl", "--commitment", commitment).stdout
    saved = arena.json("download", "--assignment", "P1", "code", token=teo)
    assert [each["id"] for each in saved] == ["001", "003"]
    assert len(list((tmp_path / "code").glob("00[13]_*/*.py"))) == 2

    (tmp_path / "book.csv").write_text(GRADEBOOK, newline="")
    into = "--into", "book.csv", "--column", "Bot 1", "--out", "filled.csv"
    arena.run("marks", "--assignment", "P1", *into)
    filled = [line.split(";") for line in (tmp_path / "filled.csv").read_text().splitlines()[1:]]
    assert [(float(row[2].replace(",", ".")), row[3]) for row in filled] == [
        (final[name]["mark"], essay) for name, essay in (("Ana", "6,5"), ("Cy", "7"), ("Ed", "8"))
    ]

    # The second was open all along, and has its own version, rules and deals.
    arena.run("assignment", "set", "P2", "--closes", "now")
    arena.run("assignment", "show", "P2", "--wait")
    assert [(each["version"], each["games"]) for each in marks("P2").values()][1:3] == [
        *((2, 6), (None, 0))
    ]
    assert not set(map(str, decks(arena.json("export", "--assignment", "P2")))) & set(
        map(str, decks(hers))
    )
    assert "not been released" in refused("marks", "--assignment", "P2", token=ana)

    arena.run("prune", "--older-than", 0), arena.run("backup", "term.backup")
    second = marks("P2")
    arena.run("user", "delete", "--all", "--yes"), arena.run("backup", "empty.backup")
    assert marks() == marks("P2") == {}
    with zipfile.ZipFile("empty.backup") as backup:
        stored = b"".join(backup.read(name) for name in backup.namelist()).decode()
    personal = ("Peña", "Quintanilla", "Zuleika", "Teo", "Sotas", "sota", "Oral exam")
    assert [word for word in personal if word in stored] == []
    arena.down()

    restored = request.getfixturevalue("store")
    with (tmp_path / "term.backup").open("rb") as file:
        read_backup(restored, file, "term.backup")
    for name, before in (("P1", final), ("P2", second)):
        again = show_assignment_marks(ORGANISER, name).model_dump(mode="json")["marks"]
        assert again == list(before.values())
    assert (
        list(map(json.loads, "".join(actions.export(authenticate(ed), "P1")).splitlines())) == his
    )
