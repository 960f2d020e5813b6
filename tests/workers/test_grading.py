"""Marks on the same deals, with real bots."""

import csv
import io
import json

import openpyxl
import pytest

from arena.bots.samples import SAMPLE_FOLDER
from arena.kit.new import PYTHON_STARTER
from tests.uploads import ANY_MOVE, FIRST_MOVE

GREEDY = (SAMPLE_FOLDER / "greedy" / "bot.py").read_text()
CODE = {"Ana": FIRST_MOVE, "=1+1": FIRST_MOVE, "Cy": FIRST_MOVE + "# mine", "Di": GREEDY + "# mine"}
CODE["Gil"] = PYTHON_STARTER.read_text()


@pytest.fixture(scope="module")
def arena(arena):
    arena.api("PATCH", "/config", {"placement_games": 0, "target": 1})
    arena.tokens = {}
    for number, (name, code) in enumerate({**CODE, "Eva": "def broken(:", "Flo": None}.items()):
        token = arena.tokens[name] = arena.api("POST", "/users", {"name": name})["token"]
        if code:
            arena.upload(f"bot{number}", code, token)
    arena.sql("UPDATE users SET student_id = '007' WHERE name = 'Ana'")
    # Seeded, since on one set of deals in twenty the starter always plays the first move.
    options = "--gauntlet", "random", "--same-deals", "--games", 4, "--target", 11, "--seed", 1
    arena.final = arena.json("tournament", "run", *options)
    return arena


def test_copies_get_the_same_mark_and_everyone_has_a_row(arena):
    marks = {m["name"]: m for m in arena.json("marks", "--tournament", arena.final["id"])["marks"]}
    assert set(marks) == {*CODE, "Eva", "Flo"}
    ana = marks["Ana"]
    assert ana["against"] == marks["=1+1"]["against"] == marks["Cy"]["against"]
    assert (ana["id"], ana["bot"], ana["version"], ana["games"]) == ("007", "bot0", 1, 4)
    assert ana["against"][0]["bot"] == "random" and ana["submitted_at"]
    assert ana["score_low"] <= ana["score"] <= ana["score_high"]
    assert (ana["same_files"], ana["same_as"]) == (["bot1"], ["bot1", "bot2"])
    assert (marks["Di"]["same_files"], marks["Di"]["same_as"]) == ([], ["greedy"])
    assert marks["Gil"]["same_as"] == ["starter#house"]
    assert marks["Eva"]["bot"] is None and "passed its trial" in marks["Eva"]["reason"]
    assert marks["Flo"]["reason"] == "Handed in no bot."


def test_a_spreadsheet_gets_numbers_as_numbers_and_names_as_text(arena, tmp_path):
    options = "marks", "--tournament", arena.final["id"]
    said = arena.run(*options, "--xlsx", tmp_path / "marks.xlsx").stdout
    assert "Di: Made the same moves as greedy." in said
    assert "Gil: Made the same moves as the starter" in said
    assert "Ana: Same files as bot1 (=1+1)." in said and "same moves as bot2 (Cy)." in said
    header, *rows = openpyxl.load_workbook(tmp_path / "marks.xlsx").active.rows
    cells = {row[0].value: dict(zip([c.value for c in header], row, strict=True)) for row in rows}
    assert cells["=1+1"]["name"].data_type == "s" and cells["Ana"]["id"].value == "007"
    assert cells["Ana"]["same_files"].value == "bot1 (=1+1)"
    assert cells["Ana"]["score vs random"].data_type == "n" and cells["Ana"]["submitted_at"].is_date
    table = csv.DictReader(io.StringIO(arena.run(*options, "--csv").stdout.lstrip("\ufeff")))
    scores = {row["name"]: row["score"] for row in table}
    assert float(scores["'=1+1"]) == cells["Ana"]["score"].value and scores["Flo"] == ""


@pytest.mark.parametrize("table", [{"players": 3}, {"teams": True}])
@pytest.mark.slow
def test_at_other_tables_too_copies_play_the_same_games_and_the_records_verify(
    arena, tmp_path, table
):
    arena.add_bots({"chancy": ANY_MOVE})
    options = {"gauntlet": ["chancy"], "same_deals": True, "games": 1, "target": 3, **table}
    ended = arena.ended(arena.start("bot0", "bot1", **options))
    records = arena.records(ended["id"])
    first, second = (
        [r["rounds"] for r in records if bot in r["seats"]] for bot in ("bot0", "bot1")
    )
    assert first and first == second
    (tmp_path / "games").write_text("".join(json.dumps(record) + "\n" for record in records))
    assert arena.json("verify", tmp_path / "games", "--commitment", ended["commitment"])["valid"]


def test_a_student_reviews_and_verifies_their_own_games_and_no_others(arena, tmp_path):
    id, token = arena.final["id"], arena.tokens["Di"]
    said = arena.run("tournament", "show", id, token=token).stdout
    assert arena.final["private"] and "bot3" in said and "bot0" not in said
    (tmp_path / "own").write_text(arena.run("export", "--tournament", id, token=token).stdout)
    checked = arena.json("verify", tmp_path / "own", "--commitment", arena.final["commitment"])
    assert checked["games"] == checked["decks_derived"] == 4
    with arena.http(token) as http:
        for record in arena.records(id)[::4]:
            status = http.get(f"/api/v1/games/{record['id']}/review").status_code
            assert status == (200 if "bot3" in record["seats"] else 404)
