"""Routes for tournaments, their games, rankings and the queue."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from arena.ratings import rankings_csv
from arena.server.core.schemas import Page
from arena.server.tournaments import actions, games, progress, rankings
from arena.server.tournaments.rankings import of_group
from arena.server.tournaments.schemas import (
    Game,
    NewTournament,
    Progress,
    Queue,
    ShownRankings,
    Tournament,
    TournamentWithRankings,
)
from arena.server.web.auth import Organiser
from arena.server.web.errors import refusals
from arena.server.web.parameters import MAX_ID, Id, Paged
from referee.records.format import Record

router = APIRouter(tags=["Tournaments"])

_ORGANISERS = refusals(401, 403, 409)
_Group = Annotated[str | None, Query(description="Only the bots of this group's members.")]
_Titles = Annotated[Literal["en", "es"], Query(description="Of the columns' titles.")]
_Which = Annotated[int | None, Query(ge=1, le=MAX_ID, description="By default, the ladder.")]


def _file(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string"}}}}}


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


@router.get("/tournaments", responses=refusals(404))
def list_tournaments(window: Paged) -> Page[Tournament]:
    return actions.list_tournaments(window)


@router.post("/tournaments", status_code=201, responses=refusals(404) | _ORGANISERS)
def start_tournament(caller: Organiser, body: NewTournament) -> TournamentWithRankings:
    return actions.start(caller, body)


@router.get("/tournaments/{id}", responses=refusals(404))
def show_tournament(id: Id) -> TournamentWithRankings:
    return actions.show(id)


@router.get("/tournaments/{id}/progress", responses=refusals(404))
def show_progress(id: Id) -> Progress:
    """Cheap enough to poll."""
    return progress.show_progress(id)


@router.post("/tournaments/{id}/cancel", responses=refusals(404) | _ORGANISERS)
def cancel_tournament(caller: Organiser, id: Id) -> TournamentWithRankings:
    return actions.cancel(caller, id)


@router.post("/tournaments/{id}/retry", responses=refusals(404) | _ORGANISERS)
def retry_tournament(caller: Organiser, id: Id) -> TournamentWithRankings:
    return actions.retry(caller, id)


@router.get("/tournaments/{id}/games", responses=refusals(404))
def list_games(
    id: Id,
    window: Paged,
    bot: Annotated[tuple[str, ...], Query(description="Only games with all of these.")] = (),
    match: Annotated[tuple[int, ...], Query(description="Only these matches, as a tie's.")] = (),
) -> Page[Game]:
    return games.list_games(id, bot, window, match)


@router.get(
    "/tournaments/{id}/records",
    response_class=Response,
    responses=refusals(404) | _file("application/jsonl"),
)
def export_records(id: Id) -> Response:
    """One record a line, for every finished match."""
    headers = _saved_as(f"tournament-{id}.jsonl")
    return StreamingResponse(games.export(id), headers=headers, media_type="application/jsonl")


@router.get("/games/{id}", response_model=Record, responses=refusals(404))
def read_record(id: str) -> dict[str, Any]:
    return games.read_record(id)


@router.get("/rankings", responses=refusals(404))
def show_rankings(tournament: _Which = None, group: _Group = None) -> ShownRankings:
    return of_group(rankings.show_rankings(tournament), group)


@router.get("/rankings.csv", response_class=Response, responses=refusals(404) | _file("text/csv"))
def export_rankings(
    tournament: _Which = None, group: _Group = None, language: _Titles = "en"
) -> Response:
    table = rankings_csv(show_rankings(tournament, group), language)
    name = f"tournament-{tournament}.csv" if tournament else "rankings.csv"
    return Response(table, headers=_saved_as(name), media_type="text/csv")


@router.get("/queue", responses=refusals(401, 403))
def show_queue(caller: Organiser) -> Queue:
    return progress.show_queue(caller)
