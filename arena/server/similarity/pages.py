"""Staff see which bots are alike, and what each pair shares."""

from typing import Any
from urllib.parse import quote

from fastapi import Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from arena.server.people.schemas import Caller
from arena.server.similarity import actions
from arena.server.similarity.actions import Compared, Field
from arena.server.similarity.api import allow_earlier_work
from arena.server.web.auth import Staff
from arena.server.web.forms import chosen
from arena.server.web.parameters import Id
from arena.server.web.rendering import page
from arena.server.web.request import PageRequest, Requested
from arena.server.web.sending import before_reading, page_router

router = page_router()

_WAIT_SECONDS = 3  # enough for a small class
_MOST_OPENED = 30


async def _make_room(request: PageRequest) -> None:
    (await run_in_threadpool(request.signed_in)).require_staff()
    allow_earlier_work(request.http)


@router.get("/tournaments/{id}/similar")
def tournament_page(request: Requested, caller: Staff, id: Id) -> Response:
    return _pairs(request, caller, actions.of_tournament(caller, id))


@router.post("/tournaments/{id}/similar")
@before_reading(_make_room)
def tournament_and_earlier_work(
    request: Requested, caller: Staff, id: Id, file: UploadFile | None = None
) -> Response:
    return _pairs(request, caller, actions.of_tournament(caller, id), chosen(file).file.read())


@router.get("/tournaments/{id}/similar/pair")
def tournament_pair_page(request: Requested, caller: Staff, id: Id, a: str, b: str) -> Response:
    return _pair(request, caller, actions.of_tournament(caller, id), a, b)


@router.get("/assignments/{name}/similar")
def assignment_page(request: Requested, caller: Staff, name: str) -> Response:
    return _pairs(request, caller, actions.of_assignment(caller, name))


@router.post("/assignments/{name}/similar")
@before_reading(_make_room)
def assignment_and_earlier_work(
    request: Requested, caller: Staff, name: str, file: UploadFile | None = None
) -> Response:
    return _pairs(request, caller, actions.of_assignment(caller, name), chosen(file).file.read())


@router.get("/assignments/{name}/similar/pair")
def assignment_pair_page(request: Requested, caller: Staff, name: str, a: str, b: str) -> Response:
    return _pair(request, caller, actions.of_assignment(caller, name), a, b)


def _pairs(
    request: PageRequest, caller: Caller, field: Field, also: bytes | None = None
) -> Response:
    compared = Compared(caller, field, _WAIT_SECONDS, also)
    found = compared.listed()
    # Earlier work is not stored, so no later page could show it.
    earlier = [pair for pair in found.pairs if pair.b_is == "folder" and pair.flagged]
    opened = {(p.a, p.b): compared.evidence(p.a, p.b) for p in earlier[:_MOST_OPENED]}
    return page(request, "similar.html", found=found, opened=opened, **_about(field, compared))


def _pair(request: PageRequest, caller: Caller, field: Field, a: str, b: str) -> Response:
    compared = Compared(caller, field)
    pair = compared.evidence(a, b)
    return page(request, "similar_pair.html", pair=pair, **_about(field, compared))


def _about(field: Field, compared: Compared) -> dict[str, Any]:
    return {"name": field.name, "address": quote(field.path), "uploads": compared.uploads}
