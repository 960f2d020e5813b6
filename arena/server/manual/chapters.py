"""The manual's own Markdown files as HTML, with the cards of each `cards` block drawn."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from arena.words.cards import card_name
from referee.rules import Card

_IN_A_WHEEL = Path(__file__).with_name("docs")
FOLDER = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else Path(__file__).parents[3] / "docs"
FILES = {
    "rules": {"en": "rules.md", "es": "reglas.md"},
    "guide": {"en": "write-a-bot.md", "es": "programa-un-bot.md"},
    "bots": {"en": "bots.md", "es": "bots-en-detalle.md"},
    "library": {"en": "library.md", "es": "biblioteca.md"},
    "lines": {"en": "lines.md", "es": "lineas.md"},
    "coach": {"en": "coach.md", "es": "entrenador.md"},
    "learning": {"en": "learning.md", "es": "aprendizaje.md"},
    "protocol": {"en": "protocol.md", "es": "protocolo.md"},
    "ratings": {"en": "ratings.md", "es": "puntuaciones.md"},
    "records": {"en": "records.md", "es": "actas.md"},
}
"""The chapters that the site serves, each by language."""
_PLACES = {file: (name, language) for name in FILES for language, file in FILES[name].items()}
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_COLOURED = ("python", "toml", "js", "cpp", "java", "json")


class Heading(NamedTuple):
    tag: str
    anchor: str
    title: str


class Chapter(NamedTuple):
    title: str
    sections: list[Heading]
    html: Markup


@cache
def chapter(name: str, language: str) -> Chapter:
    """A translation has the English page's anchors, so that one link serves both."""
    file = FILES[name][language]
    tokens = _parsed(file)
    twins = zip(_headings(file), _headings(FILES[name]["en"]), strict=True)
    headings = [own._replace(anchor=english.anchor) for own, english in twins]
    openings = (token for token in tokens if token.type == "heading_open")
    for opening, heading in zip(openings, headings, strict=True):
        opening.attrSet("id", heading.anchor)
    for token in tokens:
        if token.type == "fence":
            token.type = "html_block"
            token.content = _cards(token.content) if token.info == "cards" else _code(token)
        for child in token.children or []:
            if child.type == "link_open":
                _relink(child, name, language)
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    html = html.replace("<table>", '<div class="scroll" tabindex="0"><table>')
    html = html.replace("</table>", "</table></div>")
    sections = [heading for heading in headings if heading.tag == "h2"]
    return Chapter(headings[0].title, sections, Markup(html))


def _parsed(file: str) -> list[Token]:
    return _MARKDOWN.parse((FOLDER / file).read_text("utf-8"))


@cache
def _headings(file: str) -> list[Heading]:
    headings = []
    for token, following in pairwise(_parsed(file)):
        if token.type == "heading_open":
            title = "".join(child.content for child in following.children or [])
            anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")  # as GitHub makes it
            headings.append(Heading(token.tag, anchor, title))
    return headings


def _relink(link: Token, name: str, language: str) -> None:
    """A link to a file of the manual leads to its page, or nowhere if it has none."""
    file, _, anchor = str(link.attrs["href"]).partition("#")
    if "://" in file:
        return
    if not file:
        link.attrs["href"] = _in_english(FILES[name][language], anchor)
    elif file.endswith("referee.proto"):
        link.attrs["href"] = "/referee.proto"
    elif file not in _PLACES:
        del link.attrs["href"]
    elif (target := _PLACES[file][0]) == name:  # its own translation
        link.attrs["href"] = f"/language/{_PLACES[file][1]}?back=/learn/{name}"
    else:
        link.attrs["href"] = f"/learn/{target}{_in_english(file, anchor)}"


def _in_english(file: str, anchor: str) -> str:
    twins = zip(_headings(file), _headings(FILES[_PLACES[file][0]]["en"]), strict=True)
    return {own.anchor: f"#{english.anchor}" for own, english in twins}.get(unquote(anchor), "")


def _code(fence: Token) -> str:
    lexer = get_lexer_by_name(fence.info if fence.info in _COLOURED else "text")
    coloured = highlight(fence.content, lexer, HtmlFormatter(nowrap=True))
    return f'<pre tabindex="0">{coloured}</pre>\n'


def _cards(block: str) -> str:
    """Each line is a caption, a colon and a space, and then cards or a move."""
    figures = []
    for line in block.splitlines():
        caption, _, cards = line.rpartition(": ")
        drawn = Markup().join(map(_drawn, re.findall(r"\d+[oceb]|[:+]", cards)))
        figure = Markup("<figure><div>{}</div><figcaption>{}</figcaption></figure>")
        figures.append(figure.format(drawn, caption))
    return f'<div class="drawn">{"".join(figures)}</div>\n'


def _drawn(part: str) -> Markup:
    if part in ":+":
        return Markup("<span>+</span>")
    card = '<svg viewBox="0 0 200 310" role="img" aria-label="{}"><use href="#card-{}"/></svg>'
    return Markup(card).format(card_name(Card.parse(part)), part)
