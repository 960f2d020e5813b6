"""Routes for assignments. Their marks are in `grading`."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from arena.server.assignments import actions
from arena.server.assignments.schemas import (
    Assignment,
    AssignmentChange,
    NewAssignment,
    RemovedAssignment,
)
from arena.server.core.schemas import Page
from arena.server.web.auth import Organiser, SignedIn
from arena.server.web.errors import refusals
from arena.server.web.parameters import Paged

router = APIRouter(tags=["Course"])

ToAssignment = Annotated[
    str | None,
    Query(description="An assignment, or `none` for the ladder alone. Else the only open one."),
]
_CHANGES = refusals(403, 404, 409)
_JSONL = "application/jsonl"


@router.get("/assignments")
def list_assignments(caller: SignedIn, window: Paged) -> Page[Assignment]:
    return window.cut(actions.list_assignments(caller))


@router.post("/assignments", status_code=201, responses=_CHANGES)
def add_assignment(caller: Organiser, body: NewAssignment) -> Assignment:
    return actions.add(caller, body)


@router.get("/assignments/{name}", responses=refusals(404))
def show_assignment(caller: SignedIn, name: str) -> Assignment:
    return actions.show(caller, name)


@router.patch("/assignments/{name}", responses=_CHANGES)
def change_assignment(caller: Organiser, name: str, body: AssignmentChange) -> Assignment:
    return actions.change(caller, name, body)


@router.delete("/assignments/{name}", responses=_CHANGES)
def remove_assignment(
    caller: Organiser,
    name: str,
    with_entries: Annotated[bool, Query(description="Else one that has any is kept.")] = False,
) -> RemovedAssignment:
    return actions.remove(caller, name, with_entries)


@router.post("/assignments/{name}/release", responses=_CHANGES)
def release_assignment(caller: Organiser, name: str) -> Assignment:
    return actions.release(caller, name)


@router.get(
    "/assignments/{name}/records",
    response_class=Response,
    responses=refusals(403, 404) | {200: {"content": {_JSONL: {"schema": {"type": "string"}}}}},
)
def export_assignment(caller: SignedIn, name: str) -> Response:
    """One record a line: for staff of their people's entries, and after release one's own."""
    headers = {"Content-Disposition": 'attachment; filename="games.jsonl"'}
    return StreamingResponse(actions.export(caller, name), headers=headers, media_type=_JSONL)
