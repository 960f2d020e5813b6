"""Every command in the manual is read by the real parser, and the two guides are followed."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

from tests.harness import Arena
from tests.reference import leaves
from tests.test_docs import PAGES, blocks, text

COMMANDS = dict(leaves())


def lines(page):
    """The page's shell lines, each as its words."""
    script = "".join(blocks(page, "sh")).replace("\\\n", "")
    return [shlex.split(line, comments=True) for line in script.splitlines()]


def arguments(words):
    """What a line gives to `arena`, or None if it runs something else."""
    words = [word for word in words if not re.match(r"[A-Z_]+=", word)]
    if words[:1] not in (["arena"], ["./run"]) or words[1] in ("test", "benchmarks"):
        return None
    return words[1 : words.index(">")] if ">" in words else words[1:]


def command_of(words):
    (path,) = (path for path in COMMANDS if list(path) == words[: len(path)])
    return COMMANDS[path], words[len(path) :]


@pytest.mark.parametrize("page", PAGES)
def test_every_shell_block_is_parsed_by_the_shell_and_by_the_command(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("games.jsonl", "class.xlsx"):
        Path(name).touch()
    subprocess.run(["sh", "-n"], input="".join(blocks(page, "sh")).encode(), check=True)
    for words in filter(None, map(arguments, lines(page))):
        command, rest = command_of(["1" if word == "ID" else word for word in words])
        command.make_context("arena", rest)


def test_every_command_and_option_in_running_text_exists():
    options = {
        option
        for command in COMMANDS.values()
        for each in command.params
        for option in (*each.opts, *each.secondary_opts)
    }
    elsewhere = {"--all", "--rounds"}  # of the tests, and of the coach's training
    for page in PAGES.keys() - {"architecture.md", "reference.md"}:
        for quoted in re.findall(r"`arena ([a-z][^`]*)`", text(page)):
            command, rest = command_of(quoted.split())
            own = {option for each in command.params for option in each.opts}
            assert {word for word in rest if word.startswith("--")} <= own, (page, quoted)
        assert set(re.findall(r"`(--[\w-]+)", text(page))) <= options | elsewhere, page


@pytest.mark.parametrize(
    ("english", "spanish"), [("contest.md", "curso.md"), ("write-a-bot.md", "programa-un-bot.md")]
)
def test_a_spanish_guide_has_the_same_commands(english, spanish):
    assert lines(spanish) == lines(english)


@pytest.fixture
def arena(arena, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arena.run("config", "target", 1)
    return arena


def shortened(words):
    """The same command with a few short games. The last of two options wins."""
    few = ["--games", "2"]
    local = ["--target", "1", "--jobs", "1"]
    more = {
        "match": [*few, *local],
        "compare": ["--max-games", "2", *local],
        "play": ["--target", "1"],
        "review": ["--jobs", "1"],
        "challenge": few,
        "assignment": few if "add" in words else [],
        "tournament": [*few, "--playoff", "2"] if "--playoff" in words else few,
    }
    return [*words, *more.get(words[0], [])]


@pytest.mark.slow
def test_the_authors_guide_leads_to_an_active_bot(arena, tmp_path):
    author = Arena(tmp_path / "home")
    token = arena.json("user", "add", "Author")["token"]
    answers = {"play": "1\n" * 200}
    for words in lines("write-a-bot.md"):
        if words[:2] == ["cp", "-r"]:
            shutil.copytree(*words[2:])
            continue
        words = arguments(words)
        if words[0] == "login":
            words = ["login", arena.url, "--token", token]
        author.run(*shortened(words), input=answers.get(words[0], ""))
        if words[0] == "new":
            Path("mybot/bot.py").write_text(blocks("write-a-bot.md", "python")[0])
    assert author.json("submit", "mybot")["unchanged"]


@pytest.mark.slow
def test_the_teachers_guide_leads_to_marks(arena):
    book = openpyxl.Workbook()
    for row in (["Name", "Id"], ["Ana Peña", "0042"], ["Bo", "0043"]):
        book.active.append(row)
    book.save("class.xlsx")
    arena.run("new", "ana")
    shutil.make_archive("ana", "zip", "ana")
    arena.run("submit", "ana", "--name", "yardstick")

    first, *rest = map(arguments, lines("contest.md"))
    assert first[0] == "up"  # the shared arena is
    for words in rest:
        if words[:2] == ["assignment", "show"]:  # time passes
            arena.run("user", "extend", "Ana Peña", "none", "--assignment", "P1")
            arena.run("assignment", "set", "P1", "--closes", "now", "--late-until", "none")
        if words[:2] == ["user", "delete"]:
            marks = arena.json("marks", "--assignment", "P1")["marks"]
        arena.run(*shortened(words))

    listed = {each["id"]: (each["games"], each["mark"]) for each in marks if each["id"]}
    assert listed == {"0042": (4, 7.5), "0043": (0, 0)}
    for kept in ("links.html", "marks.xlsx", "term.backup"):
        assert Path(kept).exists()
