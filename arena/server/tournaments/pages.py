"""The organiser starts, cancels and retries tournaments."""

from typing import Literal

from fastapi import Response
from starlette.datastructures import FormData

from arena.api.parameters import Id
from arena.service import bots, progress, rankings, tournaments
from arena.service.config import read_config
from arena.service.errors import InvalidError
from arena.service.groups import group_names
from arena.shapes.bots import Bot
from arena.shapes.terms import Terms
from arena.shapes.tournaments import NewTournament
from arena.tournaments.samples import HOUSE, HOUSE_SAMPLES
from arena.web.fields import FieldError, filled_in, text, validated
from arena.web.outcome import go_to
from arena.web.paging import EVERYTHING, window
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.times import typed_moment
from arena.web.visit import Posted, Visit, Visiting
from arena.words.names import name_key
from referee.messages import Message

router = page_router("/organiser")


@router.get("")
def new_tournament_page(visit: Visiting) -> Response:
    queue = progress.show_queue(visit.organiser())
    waiting = [each for each in queue.tournaments if each.kind == "named"]
    return _form(visit, "organiser.html", active=_active(), waiting=waiting)


@router.get("/grading")
def grading_page(visit: Visiting) -> Response:
    listed = tournaments.list_tournaments(window(1)).items
    graded = [t for t in listed if t.games or t.state != "cancelled"]
    return _form(visit, "grading.html", graded=graded)


@router.post("/grading")
def start_grading(visit: Visiting, form: Posted) -> Response:
    caller, wanted = visit.organiser(), _wanted(form)
    if not wanted.gauntlet:
        raise InvalidError(Message("grading_needs_baseline"))
    wanted.private = text(form, "public") != "true"
    return go_to(f"/tournaments/{tournaments.start(caller, wanted).id}")


@router.post("/tournaments")
def start_tournament(visit: Visiting, form: Posted) -> Response:
    address = f"/tournaments/{tournaments.start(visit.organiser(), _wanted(form)).id}"
    return go_to(f"{address}/projector" if text(form, "projector") else address)


@router.post("/tournaments/{id}/{action}")
def act_on_tournament(
    visit: Visiting, form: Posted, id: Id, action: Literal["cancel", "retry"]
) -> Response:
    (tournaments.cancel if action == "cancel" else tournaments.retry)(visit.signed_in(), id)
    return go_to(f"/tournaments/{id}")


def _wanted(form: FormData) -> NewTournament:
    ticked = {name: form.getlist(name) for name in ("bots", "gauntlet")}
    wanted = validated(NewTournament, filled_in(form, NewTournament) | ticked | {"at": _at(form)})
    wanted.private = wanted.private or None  # unticked, the same deals still make it private
    wanted.also = [line.strip() for line in text(form, "older").splitlines() if line.strip()]
    if wanted.bots and wanted.format != "round-robin":
        # The order of the bots is their seeding, and ticks have no order that anyone chose.
        ladder = rankings.show_rankings()
        seeds = {row.bot: at for at, row in enumerate(ladder.rankings) if ladder.source == "ladder"}
        wanted.bots.sort(key=lambda name: seeds.get(name, len(seeds)))
    return wanted


def _active() -> list[Bot]:
    return [bot for bot in bots.list_bots(EVERYTHING).items if bot.state == "active"]


def _form(visit: Visit, template: str, **values: object) -> Response:
    proposed = NewTournament(**read_config().model_dump(include=set(Terms.model_fields)))
    groups = [(name, name) for name in group_names()]
    own = [bot.name for bot in bots.own_bots(visit.organiser()) if bot.state == "active"]
    choices = {"groups": groups, "own": own, "samples": _samples(own)}
    return page(visit, template, 200, proposed=proposed, **choices, **values)


def _samples(own: list[str]) -> list[str]:
    """As they are named in a gauntlet, but for those that the organiser has submitted."""
    taken = {name_key(bot.name) for bot in _active()}
    return [
        name + HOUSE * (name in taken) for name in HOUSE_SAMPLES if name not in map(name_key, own)
    ]


def _at(form: FormData) -> str | None:
    when, moment = text(form, "when"), typed_moment(form, "starts_at")
    if when == "closing" and moment:
        raise FieldError("starts_at", Message("closing_or_a_time"))
    if when == "now" and moment:
        raise FieldError("starts_at", Message("now_or_a_time"))
    if when == "at" and not moment:
        raise FieldError("starts_at", Message("start_time_missing"))
    return moment.isoformat() if moment else "closing" if when == "closing" else None
