"""Rankings, tournaments and games; the organiser's form for a new tournament, and the queue.

The parts under /live refresh themselves. One rendering serves every spectator for a second.
"""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import ConfigDict

from arena.i18n import pgettext
from arena.server.admin.settings import read_config
from arena.server.bots import actions as bots
from arena.server.bots.actions import present_name
from arena.server.bots.samples import HOUSE, HOUSE_SAMPLES
from arena.server.bots.schemas import Bot
from arena.server.core.config.schemas import Terms
from arena.server.grading.assignment_marks import own_cards
from arena.server.people.actions import group_names
from arena.server.people.auth import reader, sees_private
from arena.server.tournaments import actions, games, progress, rankings
from arena.server.tournaments.rankings import of_group
from arena.server.tournaments.schemas import FORMAT_TITLES, NewTournament
from arena.server.web.auth import Organiser, SignedIn
from arena.server.web.forms import FieldError, Posted, go_to
from arena.server.web.parameters import EVERYTHING, Id, PageNumber, existing, window
from arena.server.web.rendering import HEADERS, page, render
from arena.server.web.request import PageRequest, Requested, language_of
from arena.server.web.sending import page_router
from arena.server.web.times import zone_of
from arena.words.names import name_key
from referee.messages import Message

router = page_router()

_FRESH_SECONDS = 1.5
_rendered: dict[tuple[str, str, str, bool], tuple[float, asyncio.Future[str]]] = {}


class TournamentForm(NewTournament):
    """With the fields that only the pages have."""

    model_config = ConfigDict(extra="ignore")

    when: Literal["now", "closing", "at"] | None = None
    starts_at: str | None = None
    older: str = ""

    def wanted(self) -> NewTournament:
        given = self.model_dump(include=set(NewTournament.model_fields), exclude_unset=True)
        wanted = NewTournament.model_validate(given | {"at": _at(self.when, self.starts_at)})
        wanted.private = wanted.private or None  # unticked, the same deals still make it private
        wanted.also = [line.strip() for line in self.older.splitlines() if line.strip()]
        if wanted.bots and wanted.format != "round-robin":
            # The order of the bots is their seeding, and ticks have no order that anyone chose.
            shown = rankings.ladder_for_page()
            seeds = {r.bot: at for at, r in enumerate(shown.rankings) if shown.source == "ladder"}
            wanted.bots.sort(key=lambda name: seeds.get(name, len(seeds)))
        return wanted


@router.get("/")
def rankings_page(request: Requested, group: str = "") -> Response:
    shown = of_group(rankings.ladder_for_page(), group)
    cards = [] if group else own_cards(request.caller)
    return page(
        request, "rankings.html", shown=shown, group=group, groups=group_names(), cards=cards
    )


@router.get("/tournaments")
def tournaments_page(request: Requested, number: PageNumber = 1) -> Response:
    return page(
        request, "tournaments.html", listed=existing(actions.list_tournaments(window(number)))
    )


@router.get("/tournaments/{id}")
def tournament_page(request: Requested, id: Id) -> Response:
    return page(request, "tournament.html", t=actions.show(id, for_page=True))


@router.get("/tournaments/{id}/games")
def games_page(
    request: Requested,
    id: Id,
    bot: Annotated[tuple[str, ...], Query()] = (),
    match: Annotated[tuple[int, ...], Query()] = (),
    number: PageNumber = 1,
) -> Response:
    bot = tuple(present_name(each, id) for each in bot)
    listed = existing(games.list_games(id, bot, window(number), match))
    return page(
        request,
        "games.html",
        t=actions.show(id, for_page=True),
        bots=bot,
        matches=match,
        listed=listed,
    )


@router.get("/live/rankings")
async def live_rankings(request: Request) -> Response:
    return await _shared(request, "_ladder.html", lambda: {"shown": rankings.ladder_for_page()})


@router.get("/live/tournaments/{id}")
async def live_tournament(request: Request, id: Id) -> Response:
    return await _shared(
        request, "_tournament.html", lambda: {"t": actions.show(id, for_page=True)}
    )


async def _shared(request: Request, template: str, load: Callable[[], dict[str, Any]]) -> Response:
    language, zone, now = language_of(request), zone_of(request), time.monotonic()
    for key, (made_at, html) in list(_rendered.items()):
        if html.done() and now - made_at > _FRESH_SECONDS:
            del _rendered[key]

    def fresh() -> str:
        return render(template, language, zone, **load())

    if not sees_private():
        reader.set(None)  # what is shared must hold nothing that only this reader may see
    key = request.scope["path"], language, str(zone), sees_private()
    if key not in _rendered:
        _rendered[key] = now, asyncio.ensure_future(run_in_threadpool(fresh))
    return HTMLResponse(await asyncio.shield(_rendered[key][1]), headers=HEADERS)


@router.get("/organiser/queue")
def queue_page(request: Requested) -> Response:
    queue = progress.show_queue(request.organiser())
    return page(request, "queue.html", queue=queue, waiting=queue.tournaments)


@router.get("/organiser")
def new_tournament_page(request: Requested) -> Response:
    queue = progress.show_queue(request.organiser())
    waiting = [each for each in queue.tournaments if each.kind == "named"]
    formats = [
        (name, pgettext("title", each, request.language)) for name, each in FORMAT_TITLES.items()
    ]
    return tournament_form(
        request, "organiser.html", active=_active(), waiting=waiting, formats=formats
    )


@router.post("/organiser/tournaments")
def start_tournament(
    caller: Organiser, form: Posted[TournamentForm], projector: Posted[bool] = False
) -> Response:
    address = f"/tournaments/{actions.start(caller, form.wanted()).id}"
    return go_to(f"{address}/projector" if projector else address)


@router.post("/organiser/tournaments/{id}/{action}")
def act_on_tournament(caller: SignedIn, id: Id, action: Literal["cancel", "retry"]) -> Response:
    (actions.cancel if action == "cancel" else actions.retry)(caller, id)
    return go_to(f"/tournaments/{id}")


def _active() -> list[Bot]:
    return [bot for bot in bots.list_bots(EVERYTHING).items if bot.state == "active"]


def tournament_form(request: PageRequest, template: str, **values: object) -> Response:
    proposed = NewTournament(**read_config().model_dump(include=set(Terms.model_fields)))
    groups = [(name, name) for name in group_names()]
    own = [bot.name for bot in bots.own_bots(request.organiser()) if bot.state == "active"]
    choices = {"groups": groups, "own": own, "samples": _samples(own)}
    return page(request, template, 200, proposed=proposed, **choices, **values)


def _samples(own: list[str]) -> list[str]:
    """As they are named in a gauntlet, but for those that the organiser has submitted."""
    taken = {name_key(bot.name) for bot in _active()}
    return [
        name + HOUSE * (name in taken) for name in HOUSE_SAMPLES if name not in map(name_key, own)
    ]


def _at(when: str | None, moment: str | None) -> str | None:
    if when == "closing" and moment:
        raise FieldError(
            "starts_at",
            Message(
                "closing_or_a_time",
                "It is to start at the last deadline. Empty this, or choose to start at this time.",
            ),
        )
    if when == "now" and moment:
        raise FieldError(
            "starts_at",
            Message(
                "now_or_a_time",
                "It is to start now. Empty this, or choose to start at the time given.",
            ),
        )
    if when == "at" and not moment:
        raise FieldError("starts_at", Message("start_time_missing", "Give the time of the start."))
    return "closing" if when == "closing" else moment
