"""The list of bots, each one's page, and what its owner does there."""

from contextlib import suppress
from datetime import UTC, datetime

from fastapi import Response
from fastapi.responses import RedirectResponse, StreamingResponse

from arena.server.assignments import entering
from arena.server.bots import actions
from arena.server.bots.actions import present_name
from arena.server.bots.schemas import last_played_first
from arena.server.core.errors import ForbiddenError
from arena.server.people.deadline import is_late, own_deadline
from arena.server.tournaments import games, rankings
from arena.server.web.auth import SignedIn
from arena.server.web.forms import Posted, go_to
from arena.server.web.parameters import Id, PageNumber, existing, window
from arena.server.web.rendering import bot_url, page
from arena.server.web.request import Requested
from arena.server.web.sending import page_router
from arena.words.names import name_key
from referee.messages import Message, sentences

router = page_router()

_WORST_LOSSES = 6
_LATEST_VERSIONS = 12  # a term can leave hundreds


@router.get("/bots")
def bots_page(request: Requested, number: PageNumber = 1) -> Response:
    return page(request, "bots.html", listed=existing(actions.list_bots(window(number))))


@router.get("/bots/{name}")
def bot_page(request: Requested, name: str, versions: str = "") -> Response:
    """Its results are the active version's, or else those of the last one to have played."""
    if name_key(now := present_name(name)) != name_key(name):
        return RedirectResponse(bot_url(now))
    bot, (shown, by_version), logs = actions.show_bot(name), rankings.bot_rankings(name), None
    if request.caller:
        with suppress(ForbiddenError):
            logs = actions.read_logs(request.caller, bot.name)
    version = next((each.version for each in last_played_first(bot.history)), None)
    listed = {line.version: line for line in shown.rankings if line.bot == bot.name and line.games}
    rated = listed | by_version
    latest = len(bot.history) if versions == "all" else _LATEST_VERSIONS
    return page(
        request,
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
        manages=request.is_organiser or bool(request.caller and request.caller.name in bot.authors),
        closed=is_late(own_deadline(request.caller), datetime.now(UTC)),
    )


@router.post("/bots/{name}/retire")
def retire(caller: SignedIn, name: str) -> Response:
    return go_to(bot_url(actions.retire(caller, present_name(name)).name))


@router.post("/bots/{name}/versions/{version}/activate")
def activate(caller: SignedIn, name: str, version: Id) -> Response:
    bot = entering.activate(caller, f"{present_name(name)}@{version}")
    return go_to(
        bot_url(bot.name),
        sentences(
            Message("version_made_active", "Version {version} is active.", version=version),
            bot.entered,
        ),
    )


@router.get("/bots/{name}/versions/{version}.zip")
def download_code(request: Requested, name: str, version: Id) -> Response:
    code = actions.read_code(request.signed_in(), present_name(name), version)
    return StreamingResponse(code, media_type="application/zip")


@router.post("/bots/{name}/rename")
def rename(caller: SignedIn, name: str, new_name: Posted[str] = "") -> Response:
    bot = actions.rename(caller, present_name(name), new_name)
    return go_to(bot_url(bot.name), Message("bot_renamed", "The bot is now {name}.", name=bot.name))
