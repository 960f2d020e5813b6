"""The manual's code runs, its lists are whole, and its links lead somewhere."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from google.protobuf import text_format

import arena.learn
import arena.sdk
from arena.machine.environment import Environment
from arena.server.manual import chapters
from referee.rules import Card, Cards, Rules, legal_moves
from referee.v1 import referee_pb2 as pb
from tests import reference
from tests.arena.cli.test_frame import GOLDEN
from tests.matches import faults, honest, play, written

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(page), re.DOTALL | re.MULTILINE)


# The Spanish pages under Learn, whose code test_learn.py holds to that of the English.
TWINS = {files["es"] for files in chapters.FILES.values()}
PYTHON = {
    f"{page}-{n}": code
    for page in PAGES
    if page != "learning.md"  # its files work together, in tests/arena/learn
    and page not in TWINS
    for n, code in enumerate(blocks(page, "python"))
}


@pytest.mark.parametrize("name", PYTHON)
def test_python_runs(tmp_path, name):
    if re.search(r"^ *run(_batch)?\(", PYTHON[name], re.MULTILINE):
        result = play(written(tmp_path, PYTHON[name]), honest())
        assert not faults(result) and "Traceback" not in result.tallies[0].output
    else:
        shutil.copy(GOLDEN, tmp_path / "games.jsonl")
        subprocess.run([sys.executable, "-c", PYTHON[name]], cwd=tmp_path, check=True)


@pytest.mark.needs("node")
def test_the_shuffle_as_documented_gives_the_recorded_decks_in_another_language():
    (shuffle,) = blocks("records.md", "js")
    check = """
        const lines = require("node:fs").readFileSync(0, "utf8").trim().split("\\n");
        const decks = (game) => game.rounds.map((_, round) => deck(game, round));
        console.log(JSON.stringify(lines.map((line) => decks(JSON.parse(line)))));
    """
    derived = subprocess.check_output(["node", "-e", shuffle + check], input=GOLDEN.read_bytes())
    records = map(json.loads, GOLDEN.read_text().splitlines())
    assert json.loads(derived) == [[each["deck"] for each in game["rounds"]] for game in records]


def test_the_protocols_exchange_is_valid_and_its_turn_is_legal():
    messages = [
        text_format.Parse(block, getattr(pb, block.split()[1])())
        for block in blocks("protocol.md", "textproto")
    ]
    (turn,) = messages[2].turns.turns
    hand, table = (Cards(Card(number - 1) for number in each) for each in (turn.hand, turn.table))
    assert [(move.card, list(move.takes)) for move in turn.legal_moves] == [
        (move.card.index + 1, [card.index + 1 for card in move.takes])
        for move in legal_moves(hand, table, Rules())
    ]


def test_the_reference_is_as_the_code_would_write_it():
    assert text("reference.md") == reference.page(), "run `python -m tests.reference`"


def test_every_variable_and_public_name_is_described():
    expected = {
        "deploy.md": [f"`ARENA_{name.upper()}`" for name in Environment.model_fields],
        "library.md": [f"`{name}" for name in [*arena.sdk.__all__, *arena.learn.__all__]],
    }
    assert [name for page in expected for name in expected[page] if name not in text(page)] == []


def test_every_link_leads_somewhere():
    for page, path in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
            target = path.parent / file if file else path
            assert target.exists(), (page, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, (page, anchor)


def test_the_readme_leads_to_every_page():
    """Or to the Spanish guide, which leads to the pages in its language."""
    indexes = text("README.md") + text("programa-un-bot.md")
    assert [page for page in PAGES if page not in indexes] == ["README.md"]


def test_every_page_that_code_or_a_message_cites_exists():
    files = ["docker-compose.yml", "CHANGELOG.md"]
    for folder in ("arena", "referee", "workers", "benchmarks"):
        for kind in ("py", "html", "po", "in"):
            files += ROOT.glob(f"{folder}/**/*.{kind}")
    source = "".join((ROOT / file).read_text(encoding="utf-8") for file in files)
    assert set() < set(re.findall(r"docs/([\w-]+\.md)", source)) <= set(PAGES)
    links = re.findall(r'href="/learn/(\w+)(?:#([\w-]+))?"', source)
    assert links
    for name, anchor in links:
        for language in ("en", "es"):
            html = chapters.chapter(name, language).html
            assert not anchor or f'id="{anchor}"' in html, (name, anchor)
