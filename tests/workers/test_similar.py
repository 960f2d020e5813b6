"""An assignment's copies are found, and its marks reach a gradebook, with real bots."""

import pytest

from tests.arena.server.similarity.test_pairs import DISGUISED, OTHER, OWN

RUN = "\nfrom arena.sdk import run\nrun(lambda turn: turn.legal_moves[{}])\n"
CODE = {
    "Ana": OWN + RUN.format("turn.hand.mask % 3 % 2"),
    "Bo": DISGUISED + RUN.format("-1"),
    "Cy": OTHER + RUN.format("int(turn.hand.mask % 3 == 1)"),
}


@pytest.fixture(scope="module")
def arena(arena):
    arena.api("PATCH", "/config", {"target": 1})
    terms = "--closes", "2099-01-01 18:00", "--against", "random", "--games", 2
    arena.json("assignment", "add", "P 1", *terms)
    for name, code in CODE.items():
        person = {"name": name, "id": f"0{name}", "group": "B" if name == "Cy" else "A"}
        token = arena.api("POST", "/users", person)["token"]
        arena.add_bots({name.lower(): code}, token=token)
    return arena


def flagged(found):
    return {(pair["a"], pair["b"]): pair for pair in found["pairs"] if pair["flagged"]}


def test_copies_are_found_by_code_by_play_and_in_earlier_work(arena, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "bot.py").write_text(OTHER)
    found = arena.json("similar", "--assignment", "p 1", "--also", tmp_path)
    pairs = flagged(found)
    assert (found["bots"], found["waiting"], found["unanswered"]) == (3, 0, [])
    assert set(pairs) == {("ana", "bo"), ("ana", "cy"), ("cy", "old")}
    assert pairs["ana", "bo"]["code"] > 0.8 > pairs["ana", "bo"]["play"]
    assert pairs["ana", "cy"]["code"] < 0.5 and pairs["ana", "cy"]["play"] == 1
    assert (pairs["cy", "old"]["play"], pairs["cy", "old"]["a_authors"]) == (None, ["Cy"])
    said = arena.run("similar", "--assignment", "P 1").stdout
    assert "ana (Ana)" in said and "2 pairs are flagged" in said and "/P%201/similar" in said


def test_an_assistant_sees_only_pairs_within_their_groups(arena):
    person = {"name": "Tea", "role": "assistant", "group": "A"}
    with arena.http(arena.api("POST", "/users", person)["token"]) as http:
        found = http.get("/api/v1/assignments/P 1/similar?wait=60").json()
        assert set(flagged(found)) == {("ana", "bo")} and "cy" not in str(found).lower()
        assert http.get("/api/v1/assignments/P 1/similar/pair?a=ana&b=cy").status_code == 403
        assert http.get("/api/v1/assignments/P 1/similar/pair?a=ana&b=bo").json()["b_files"]


def test_a_gradebook_is_filled_into_a_new_file_and_never_overwritten(arena, tmp_path):
    arena.json("assignment", "mark", "P 1", "Ana", "7.5", "--why", "Oral exam")
    book, out = tmp_path / "book.csv", tmp_path / "out.csv"
    book.write_text(given := "id;Name;P1\n0Ana;Ana;\n0Bo;Bo;\n9;Zoe;1,5\n")
    options = "marks", "--assignment", "P 1", "--into", book, "--column"
    refused = arena.run(*options, "P2", "--out", out, check=False)
    assert "no column P2" in refused.stderr and not out.exists()
    done = arena.json(*options, "P1", "--out", out)
    left = done["waiting"], done["not_in_gradebook"], done["not_in_arena"]
    assert left == (["Bo"], ["Cy"], ["Zoe (9)"])
    for taken in (book, out):
        assert "never overwritten" in arena.run(*options, "P1", "--out", taken, check=False).stderr
    assert (book.read_text(), out.read_text()) == (given, given.replace("Ana;\n", "Ana;7,50\n"))
