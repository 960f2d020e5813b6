"""Routes for tournaments, their games, and rankings."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from arena.api.auth import Organiser
from arena.api.errors import refusals
from arena.api.parameters import MAX_ID, Id, Paged
from arena.ratings import rankings_csv
from arena.service import games, progress, rankings, tournaments
from arena.service.groups import of_group
from arena.shapes.paging import Page
from arena.shapes.tournaments import (
    Game,
    NewTournament,
    Progress,
    ShownRankings,
    Tournament,
    TournamentWithRankings,
)
from referee.records.format import Record

router = APIRouter(tags=["Tournaments"], responses=refusals(404))
_ORGANISERS = refusals(401, 403, 409)
_Group = Annotated[str | None, Query(description="Only the bots of this group's members.")]
_Titles = Annotated[Literal["en", "es"], Query(description="Of the columns' titles.")]
_Which = Annotated[int | None, Query(ge=1, le=MAX_ID, description="By default, the ladder.")]


def _file(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string"}}}}}


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


@router.get("/tournaments")
def list_tournaments(window: Paged) -> Page[Tournament]:
    return tournaments.list_tournaments(window)


@router.post("/tournaments", status_code=201, responses=_ORGANISERS)
def start_tournament(caller: Organiser, body: NewTournament) -> TournamentWithRankings:
    return tournaments.start(caller, body)


@router.get("/tournaments/{id}")
def show_tournament(id: Id) -> TournamentWithRankings:
    return tournaments.show(id)


@router.get("/tournaments/{id}/progress")
def show_progress(id: Id) -> Progress:
    """Cheap enough to poll."""
    return progress.show_progress(id)


@router.post("/tournaments/{id}/cancel", responses=_ORGANISERS)
def cancel_tournament(caller: Organiser, id: Id) -> TournamentWithRankings:
    return tournaments.cancel(caller, id)


@router.post("/tournaments/{id}/retry", responses=_ORGANISERS)
def retry_tournament(caller: Organiser, id: Id) -> TournamentWithRankings:
    return tournaments.retry(caller, id)


@router.get("/tournaments/{id}/games")
def list_games(
    id: Id,
    window: Paged,
    bot: Annotated[tuple[str, ...], Query(description="Only games with all of these.")] = (),
    match: Annotated[tuple[int, ...], Query(description="Only these matches, as a tie's.")] = (),
) -> Page[Game]:
    return games.list_games(id, bot, window, match)


@router.get(
    "/tournaments/{id}/records", response_class=Response, responses=_file("application/jsonl")
)
def export_records(id: Id) -> Response:
    """One record a line, for every finished match."""
    headers = _saved_as(f"tournament-{id}.jsonl")
    return StreamingResponse(games.export(id), headers=headers, media_type="application/jsonl")


@router.get("/games/{id}", response_model=Record)
def read_record(id: str) -> dict[str, Any]:
    return games.read_record(id)


@router.get("/rankings")
def show_rankings(tournament: _Which = None, group: _Group = None) -> ShownRankings:
    return of_group(rankings.show_rankings(tournament), group)


@router.get("/rankings.csv", response_class=Response, responses=_file("text/csv"))
def export_rankings(
    tournament: _Which = None, group: _Group = None, language: _Titles = "en"
) -> Response:
    table = rankings_csv(show_rankings(tournament, group), language)
    name = f"tournament-{tournament}.csv" if tournament else "rankings.csv"
    return Response(table, headers=_saved_as(name), media_type="text/csv")
