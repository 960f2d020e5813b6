"""Turns templates into pages."""

import hashlib
import secrets
from datetime import datetime, tzinfo
from functools import cache, partial
from importlib.resources import files
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from babel import numbers
from babel.dates import format_timedelta
from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape

from arena.i18n import LANGUAGES, link_of, pgettext, word
from arena.i18n.templates import template_environment
from arena.replay.page import deck_art
from arena.schema import Schema
from arena.server.tournaments import charts
from arena.server.tournaments.schemas import ShownTie, bracket_of, swiss_scores
from arena.server.watch import reviews
from arena.server.web import times
from arena.server.web.envelope import RELEASE
from arena.server.web.errors import Failure
from arena.server.web.forms import go_to
from arena.server.web.request import PageRequest, cookie, page_request, set_cookie
from arena.words.names import name_parts
from referee.messages import Argument, Message
from referee.rules.options import OPTIONS

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_FEATURES = Path(__file__).parents[1]
STATIC_PACKAGES = [
    "arena.replay",
    *(f"arena.server.{each.parent.name}" for each in _FEATURES.glob("*/static")),
]


@cache
def templates(language: str) -> Environment:
    """The site's templates, with the filters that write numbers, times and messages."""
    environment = template_environment("arena.server.web", language)
    environment.loader = FileSystemLoader(sorted(_FEATURES.glob("*/templates")))
    environment.globals.update(
        language=language,
        languages=LANGUAGES,
        release=RELEASE,
        charts=charts,
        bracket_of=bracket_of,
        swiss_scores=swiss_scores,
        rule_options=OPTIONS,
        deck_art=deck_art,
        coach_is_on=reviews.is_on,
        asset=_asset,
        zip=zip,
        once=partial(secrets.token_hex, 16),
        page_zone=times.page_zone.get,
        is_only_local=_is_only_local,
    )
    decimal = cache(partial(numbers.format_decimal, locale=language))
    environment.filters.update(
        whole=lambda value: numbers.format_decimal(value, "#,##0", locale=language),
        tenths=lambda value: decimal(round(value, 1), "0.0"),
        hundredths=lambda value: decimal(round(value, 2), "0.00"),
        decimal=lambda value: numbers.format_decimal(value, locale=language),
        percent=lambda value: f"{decimal(round(100 * value, 1), '0.0')}%",
        duration=lambda seconds: format_timedelta(
            max(int(seconds), 1), threshold=2, locale=language
        ),
        message=partial(_message, language=language),
        moment=partial(times.moment, language=language),
        moment_to_edit=times.moment_to_edit,
        name_parts=name_parts,
        tournament_title=partial(pgettext, "title", language=language),
        bot_url=bot_url,
        games_url=_games_url,
    )
    return environment


def bot_url(name: str) -> str:
    """The address of a bot's page."""
    return f"/bots/{quote(name, safe='')}"


def _games_url(tie: ShownTie, tournament: int) -> str:
    query = urlencode({"bot": tie.bots, "match": tie.matches}, doseq=True)
    return f"/tournaments/{tournament}/games?{query}"


def render(template: str, language: str, zone: tzinfo, /, **values: Any) -> str:
    """A template as HTML, with its times in this zone."""
    times.page_zone.set(zone)
    return templates(language).get_template(template).render(values)


def page(request: PageRequest, template: str, status: int = 200, **values: Any) -> Response:
    """A page, or a part of one, for this visitor."""
    zone = times.zone_of(request.http)
    html = render(template, request.language, zone, request=request, sent=request.sent, **values)
    response = HTMLResponse(html.encode(errors="replace"), status, HEADERS)
    if not cookie(request.http, "nonce"):
        set_cookie(request.http, response, "nonce", request.nonce)
    return response


def error_page(http: Request, failure: Failure) -> Response:
    """The answer to a request that failed."""
    request = page_request(http)
    if failure.status == 401:
        unsent = {"unsent": 1} if http.method == "POST" else {}
        return go_to(f"/sign-in?{urlencode({'back': request.address, **unsent})}")
    return page(request, "error.html", failure.status, failure=failure)


def _message(message: Message, language: str) -> Markup:
    """In words, followed by the link that is its way out."""
    words = escape(word(_in_page_zone(message), language, "page"))
    link = link_of(message, language)
    return Markup('{} <a href="{}">{}</a>').format(words, *link) if link else words


def _in_page_zone(message: Message) -> Message:
    def moved(value: Argument) -> Argument:
        if isinstance(value, datetime):
            return value.astimezone(times.page_zone.get())
        if isinstance(value, list | tuple):
            return [moved(each) for each in value]
        return _in_page_zone(value) if isinstance(value, Message) else value

    arguments = {name: moved(value) for name, value in message.arguments.items()}
    return message.having(**arguments)


@cache
def _asset(name: str) -> Markup:
    """The tag that loads a static .css or .js file. Its address changes when the file does."""
    found = (files(package) / "static" / name for package in STATIC_PACKAGES)
    content = next(file for file in found if file.is_file()).read_bytes()
    address = f"/static/{name}?{hashlib.sha256(content).hexdigest()[:10]}"
    if name.endswith(".css"):
        return Markup('<link rel="stylesheet" href="{}">').format(address)
    return Markup('<script type="module" src="{}"></script>').format(address)


def _is_only_local(host: str) -> bool:
    """Whether a link to this host leads each reader to their own machine."""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def json_response(schema: Schema) -> Response:
    return Response(schema.model_dump_json(), headers=HEADERS, media_type="application/json")
