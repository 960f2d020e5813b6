"""An assignment with a copy in it, for the tests of pages."""

from arena.words.names import LONGEST_NAME
from tests.arena.server.classroom import BOTS, PEOPLE
from tests.arena.server.similarity.test_pairs import DISGUISED, OTHER, OWN

NAMES = [name[-LONGEST_NAME:].strip() for name in BOTS]
_RUN = "\nfrom arena.sdk import run\nrun(lambda turn: turn.legal_moves[{}])  # <b>&amp;\n"
_CODE = {10: OWN + _RUN.format(-1), 11: OTHER + DISGUISED + _RUN.format(-1), 12: _RUN.format(1)}


def with_copies(page):
    def address(classroom):
        if "copies" not in classroom.places:
            terms = {"closes": "2020-06-01T18:00Z", "against": ["random"], "games": 2}
            classroom.api("POST", "/assignments", {"name": "Copias", **terms})
            for number, code in _CODE.items():
                query = {"filename": "bot.py", "name": NAMES[number], "for": PEOPLE[number]}
                classroom.api("POST", "/submissions", params=query | {"to": "Copias"}, content=code)
            classroom.run("assignment", "show", "Copias", "--wait")
            classroom.places["copies"] = classroom.json("similar", "--assignment", "Copias")
        return f"/assignments/Copias/{page}"

    return address
