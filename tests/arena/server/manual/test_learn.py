"""What a newcomer reads and downloads. None of it needs a database."""

import io
import re
import subprocess
import sys
import zipfile
from collections import Counter
from contextvars import copy_context
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, String
from uv import find_uv_bin

from arena.i18n import reader_language
from arena.kit.new import MAIN_FILES
from arena.server.manual import chapters, downloads
from referee.rules import Cards, Rules, legal_moves

CHAPTERS = [(name, language) for name in chapters.FILES for language in ("en", "es")]


@pytest.mark.parametrize(("name", "language"), CHAPTERS)
def test_every_link_of_a_chapter_leads_to_a_page_and_a_heading_in_that_language(name, language):
    for address in re.findall(r'<a href="([^"]*)"', chapters.chapter(name, language).html):
        path, _, anchor = address.partition("#")
        if path.startswith("/learn/") or not path:
            target = chapters.chapter(path.removeprefix("/learn/") or name, language)
            assert not anchor or f'id="{unquote(anchor)}"' in target.html, address
        else:
            assert re.match(r"https?://|/language/|/referee.proto$", address)


@pytest.mark.parametrize("name", chapters.FILES)
def test_twins_have_the_same_headings_rows_code_and_figures(name):
    """Only the captions of cards, and the comments of shell lines, may be translated."""

    def skeleton(language):
        source = (chapters.FOLDER / chapters.FILES[name][language]).read_text("utf-8")
        translated = {"cards": r"(?m)^.*: ", "sh": r" +# .*"}
        return Counter(re.findall(r"\d", re.sub(r"\]\(.*?\)", "", source))), [
            (token.tag, re.sub(translated.get(token.info, "^$"), "", token.content))
            for token in MarkdownIt().enable("table").parse(source)
            if token.type in ("heading_open", "tr_open", "fence")
        ]

    assert skeleton("es") == skeleton("en")


@pytest.mark.parametrize("language", ["en", "es"])
def test_the_rules_draw_their_example_and_it_shows_every_legal_move(language):
    source = (chapters.FOLDER / chapters.FILES["rules"][language]).read_text()
    *_, position, moves = (
        [line.rpartition(": ")[2] for line in block.splitlines()]
        for block in re.findall(r"```cards\n(.*?)```", source, re.DOTALL)
    )
    assert set(moves) == set(map(str, legal_moves(*map(Cards.parse, position), Rules())))
    assert (
        'aria-label="rey de bastos"><use href="#card-12b"'
        in chapters.chapter("rules", language).html
    )


@pytest.mark.parametrize("language", downloads.STARTERS)
def test_a_starter_is_packed_with_no_other_program(language, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path))
    files = downloads._starter.__wrapped__(language, "en")
    assert {"bot/README.md", f"bot/{MAIN_FILES[language]}"} <= set(files)
    assert capsys.readouterr().err == "", "it asked for npm"


@pytest.mark.parametrize("language", downloads.STARTERS)
def test_a_starter_in_spanish_has_the_same_code_and_no_english_comment(language):
    def code_and_comments():
        name = MAIN_FILES[language]
        text = downloads.starter(language)[f"bot/{name}"].decode()
        tokens = [*get_lexer_for_filename(name).get_tokens(text)]
        prose = {word for kind, word in tokens if kind in (Comment.Single, String.Doc)}
        prose |= {word for kind, word in tokens if kind is Comment.Multiline}
        return [word for _, word in tokens if word not in prose], prose

    code, english = code_and_comments()
    in_spanish = copy_context()
    in_spanish.run(reader_language.set, "es")
    same, spanish = in_spanish.run(code_and_comments)
    assert code == same and spanish and all("legal=" in each for each in english & spanish)


def test_the_wheel_installs_and_runs_a_downloaded_starter_away_from_the_checkout(tmp_path):
    wheel = tmp_path / downloads.WHEEL_NAME
    wheel.write_bytes(downloads.wheel())
    install = [find_uv_bin(), "pip", "install", "-p", sys.executable, "--offline", "--no-deps"]
    subprocess.run([*install, "--target", tmp_path / "packages", wheel], check=True)
    assert (tmp_path / "packages/bin/arena").exists()
    assert not [*tmp_path.rglob("*.so"), *tmp_path.rglob("*.pyc")]

    zipfile.ZipFile(io.BytesIO(downloads.zipped(downloads.starter("python")))).extractall(tmp_path)
    script = """if True:
        import test_bot, unittest
        from arena.server.manual import chapters
        assert "packages" in chapters.FOLDER.parts, chapters.FOLDER
        assert chapters.chapter("rules", "es").title == "Reglas"
        unittest.main(test_bot)"""
    where = {"cwd": tmp_path / "bot", "env": {"PYTHONPATH": tmp_path / "packages"}}
    subprocess.run([sys.executable, "-c", script], **where, check=True)
