"""The list of bots, each one's page, and what its owner does there."""

from contextlib import suppress
from datetime import UTC, datetime

from fastapi import Response
from fastapi.responses import RedirectResponse, StreamingResponse

from arena.api.parameters import Id
from arena.service import bots, games, rankings
from arena.service.deadline import is_late, own_deadline
from arena.service.errors import ForbiddenError
from arena.service.former_names import present_name
from arena.shapes.bots import last_played_first
from arena.web.outcome import go_to
from arena.web.paging import PageNumber, existing, window
from arena.web.rendering import bot_url, page
from arena.web.sending import page_router
from arena.web.visit import Posted, Visiting
from arena.words.names import name_key
from referee.messages import Message

router = page_router("/bots")
_WORST_LOSSES = 6
_LATEST_VERSIONS = 12  # a term can leave hundreds


@router.get("")
def bots_page(visit: Visiting, number: PageNumber = 1) -> Response:
    return page(visit, "bots.html", listed=existing(bots.list_bots(window(number))))


@router.get("/{name}")
def bot_page(visit: Visiting, name: str, versions: str = "") -> Response:
    """Its results are the active version's, or else those of the last one to have played."""
    if name_key(now := present_name(name)) != name_key(name):
        return RedirectResponse(bot_url(now))
    bot, (shown, by_version), logs = bots.show_bot(name), rankings.bot_rankings(name), None
    if visit.caller:
        with suppress(ForbiddenError):
            logs = bots.read_logs(visit.caller, bot.name)
    version = next((each.version for each in last_played_first(bot.history)), None)
    listed = {line.version: line for line in shown.rankings if line.bot == bot.name and line.games}
    rated = listed | by_version
    latest = len(bot.history) if versions == "all" else _LATEST_VERSIONS
    return page(
        visit,
        "bot.html",
        bot=bot,
        version=version,
        shown=shown,
        line=listed.get(version) or rated.get(version),
        rated=rated,
        versions=[v for at, v in enumerate(bot.history) if at < latest or v.version == version],
        losses=games.worst_losses(bot.name, version, _WORST_LOSSES) if version else [],
        recent_matches=games.RECENT_MATCHES,
        logs=logs,
        manages=logs is not None,
        closed=is_late(own_deadline(visit.caller), datetime.now(UTC)),
    )


@router.post("/{name}/retire")
def retire(visit: Visiting, form: Posted, name: str) -> Response:
    return go_to(bot_url(bots.retire(visit.signed_in(), present_name(name)).name))


@router.post("/{name}/versions/{version}/activate")
def activate(visit: Visiting, form: Posted, name: str, version: Id) -> Response:
    bot = bots.activate(visit.signed_in(), f"{present_name(name)}@{version}")
    return go_to(bot_url(bot.name), Message("version_made_active", version=version))


@router.get("/{name}/versions/{version}.zip")
def download_code(visit: Visiting, name: str, version: Id) -> Response:
    code = bots.read_code(visit.signed_in(), present_name(name), version)
    return StreamingResponse(code, media_type="application/zip")
