"""Tournaments, and their games."""

from typing import Annotated

from fastapi import Query, Response

from arena.api.parameters import Id
from arena.service import games, tournaments
from arena.service.former_names import present_name
from arena.web.paging import PageNumber, existing, window
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.visit import Visiting

router = page_router()


@router.get("/tournaments")
def tournaments_page(visit: Visiting, number: PageNumber = 1) -> Response:
    return page(
        visit, "tournaments.html", listed=existing(tournaments.list_tournaments(window(number)))
    )


@router.get("/tournaments/{id}")
def tournament_page(visit: Visiting, id: Id) -> Response:
    return page(visit, "tournament.html", t=tournaments.show(id))


@router.get("/tournaments/{id}/games")
def games_page(
    visit: Visiting,
    id: Id,
    bot: Annotated[tuple[str, ...], Query()] = (),
    match: Annotated[tuple[int, ...], Query()] = (),
    number: PageNumber = 1,
) -> Response:
    bot = tuple(present_name(each, id) for each in bot)
    listed = existing(games.list_games(id, bot, window(number), match))
    return page(visit, "games.html", t=tournaments.show(id), bots=bot, matches=match, listed=listed)
