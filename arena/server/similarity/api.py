"""Routes that compare bots."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from arena.bots.contents import MB
from arena.server.similarity import actions, sources
from arena.server.similarity.actions import LONGEST_WAIT, Compared
from arena.server.similarity.schemas import Evidence, Similar
from arena.server.web.auth import Staff
from arena.server.web.envelope import DEFAULT_BODY_BYTES, allow_body
from arena.server.web.errors import refusals
from arena.server.web.parameters import FILE_BODY, Id

router = APIRouter(tags=["Course"], responses=refusals(403, 404, 409))

Wait = Annotated[
    int, Query(ge=0, le=LONGEST_WAIT, description="Seconds to wait for bots that are `waiting`.")
]


def allow_earlier_work(request: Request) -> None:
    """Before the body is read: refuse one that is too large, and make room for any other."""
    room = sources.LIMITS.packed_mb * MB + DEFAULT_BODY_BYTES
    if int(request.headers.get("content-length", 0)) > room:
        raise sources.too_large()
    allow_body(request, room)


async def _earlier_work(request: Request, caller: Staff) -> bytes:
    allow_earlier_work(request)
    return await request.body()


Earlier = Annotated[bytes, Depends(_earlier_work)]


@router.get("/tournaments/{id}/similar")
def similar_in_tournament(caller: Staff, id: Id, wait: Wait = 0) -> Similar:
    return Compared(caller, actions.of_tournament(caller, id), wait).listed()


@router.post("/tournaments/{id}/similar", responses=refusals(413), openapi_extra=FILE_BODY)
def similar_in_tournament_and_earlier_work(
    caller: Staff, id: Id, also: Earlier, wait: Wait = 0
) -> Similar:
    """The body is a zip with a folder for each further bot. Those are neither run nor stored."""
    return Compared(caller, actions.of_tournament(caller, id), wait, also).listed()


@router.get("/tournaments/{id}/similar/pair")
def pair_in_tournament(caller: Staff, id: Id, a: str, b: str) -> Evidence:
    return Compared(caller, actions.of_tournament(caller, id)).evidence(a, b)


@router.get("/assignments/{name}/similar")
def similar_in_assignment(caller: Staff, name: str, wait: Wait = 0) -> Similar:
    return Compared(caller, actions.of_assignment(caller, name), wait).listed()


@router.post("/assignments/{name}/similar", responses=refusals(413), openapi_extra=FILE_BODY)
def similar_in_assignment_and_earlier_work(
    caller: Staff, name: str, also: Earlier, wait: Wait = 0
) -> Similar:
    """The body is a zip with a folder for each further bot. Those are neither run nor stored."""
    return Compared(caller, actions.of_assignment(caller, name), wait, also).listed()


@router.get("/assignments/{name}/similar/pair")
def pair_in_assignment(caller: Staff, name: str, a: str, b: str) -> Evidence:
    return Compared(caller, actions.of_assignment(caller, name)).evidence(a, b)
