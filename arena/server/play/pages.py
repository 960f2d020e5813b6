"""A person's games against a bot, with what the table's script asks for; and challenges."""

from contextlib import suppress

from fastapi import Response
from fastapi.concurrency import run_in_threadpool

from arena.replay.page import VIEWER_FILES, felt, narrator_of, tally, viewer
from arena.schema import Schema, Worded
from arena.server.admin import settings
from arena.server.bots import actions as bots
from arena.server.bots.actions import present_name
from arena.server.bots.samples import HOUSE, HOUSE_SAMPLES
from arena.server.bots.schemas import Bot, last_played_first
from arena.server.core.errors import ConflictError, ForbiddenError, InvalidError, TooManyError
from arena.server.play import challenges, friendlies
from arena.server.play.api import FriendlysRecord, Since, once_answered
from arena.server.play.queries import Visitor
from arena.server.play.schemas import ChosenMove, Friendly, NewChallenge, NewFriendly
from arena.server.watch import reviews
from arena.server.web.auth import SignedIn
from arena.server.web.forms import Posted, go_to
from arena.server.web.parameters import EVERYTHING, Id, PageNumber, existing, window
from arena.server.web.rendering import json_response, page
from arena.server.web.request import PageRequest, Requested
from arena.server.web.sending import page_router
from arena.words.names import name_key
from referee.messages import Message

router = page_router()


@router.get("/play")
def play_page(request: Requested, bot: str = "greedy" + HOUSE) -> Response:
    listed = friendlies.list_friendlies(_visitor(request))
    chosen = bot if bot in listed.samples else present_name(bot).removesuffix(HOUSE)
    return page(request, "play.html", listed=listed, chosen=chosen, config=settings.read_config())


@router.post("/play")
def start_friendly(request: Requested, wanted: Posted[NewFriendly]) -> Response:
    return go_to(f"/play/{friendlies.start(_visitor(request), wanted)}")


@router.get("/play/{id}")
def friendly_page(request: Requested, id: str) -> Response:
    record = friendlies.names(id)
    narrator = narrator_of(record, request.language)
    parts = {"felt": felt(request.language), "tally": tally(narrator, request.language)}
    shown = {
        "id": id,
        "bot": record.seats[1],
        "rival": friendlies.rival_of(id),
        "narrator": narrator,
    }
    return page(request, "friendly.html", 200, coach=reviews.is_on(), **shown, **parts)


@router.get("/play/{id}/review")
def review_page(request: Requested, id: str) -> Response:
    record = friendlies.read_record(id)
    shown = viewer(record, request.language, f"/play/{id}/coach" if reviews.is_on() else None)
    values = {"id": id, "bot": record.seats[1], "viewer": shown, "files": VIEWER_FILES}
    return page(request, "friendly_review.html", 200, rival=friendlies.rival_of(id), **values)


@router.post("/play/{id}/give-up")
def give_up_friendly(id: str) -> Response:
    friendlies.give_up(id)
    return go_to("/play")


def _visitor(request: PageRequest) -> Visitor:
    if request.caller:
        return Visitor(request.caller.id)
    return Visitor(None, request.browser)


class _Reply(Schema):
    """An illegal choice is part of learning the game, and so no HTTP error."""

    game: Friendly | None = None
    refusal: Worded | None = None


@router.get("/play/{id}/state")
async def friendly_state(id: str, since: Since = 0) -> Response:
    return json_response(_Reply(game=await once_answered(id, since)))


@router.post("/play/{id}/moves", tags=["script"])
async def play_move(id: str, chosen: Posted[ChosenMove], since: Since = 0) -> Response:
    refusal: Message | None = None
    try:
        with suppress(ConflictError):  # sent twice, or from an old tab: the page must catch up
            await run_in_threadpool(friendlies.play, id, chosen)
    except InvalidError as error:
        refusal = error.message
    return json_response(_Reply(game=await once_answered(id, since), refusal=refusal))


@router.get("/play/{id}/hint")
async def hint_at_move(id: str) -> Response:
    try:
        return json_response(
            await reviews.hint(await run_in_threadpool(friendlies.persons_turn, id))
        )
    except (ConflictError, ForbiddenError, TooManyError) as error:
        return json_response(_Reply(refusal=error.message))


@router.get("/play/{id}/coach")
async def friendly_review(record: FriendlysRecord) -> Response:
    return json_response(await reviews.of_game(record))


@router.get("/challenges")
def challenges_page(
    request: Requested, mine: str = "", rival: str = "", number: PageNumber = 1
) -> Response:
    caller, mine, rival = request.signed_in(), present_name(mine), present_name(rival)
    own = {
        _as_typed(bot, each.version): bot.name
        for bot in sorted(bots.own_bots(caller), key=lambda bot: bot.state != "active")
        for each in last_played_first(bots.show_bot(bot.name).history)
    }
    active = [bot for bot in bots.list_bots(EVERYTHING).items if bot.state == "active"]
    taken = {name_key(bot.name) for bot in active}
    samples = {name + HOUSE * (name in taken): name + HOUSE for name in HOUSE_SAMPLES}
    others = {_as_typed(bot, bot.version): bot for bot in active}
    rivals = samples | {typed: bot.name for typed, bot in others.items()} | own
    chosen = {"mine": _first_of(own, mine), "rival": _first_of(rivals, rival or "greedy" + HOUSE)}
    namesakes = {typed: bot for typed, bot in others.items() if name_key(bot.name) in HOUSE_SAMPLES}
    listed = existing(challenges.list_challenges(caller, window(number)))
    options = {"own": own, "rivals": rivals, "namesakes": namesakes}
    return page(request, "challenges.html", 200, chosen=chosen, listed=listed, **options)


@router.post("/challenges")
def start_challenge(caller: SignedIn, wanted: Posted[NewChallenge]) -> Response:
    return go_to(f"/tournaments/{challenges.challenge(caller, wanted).id}")


@router.post("/challenges/{id}/cancel")
def cancel_challenge(caller: SignedIn, id: Id) -> Response:
    challenges.cancel(caller, id)
    return go_to("/challenges")


def _as_typed(bot: Bot, version: int | None) -> str:
    """The name alone is the active version, unless a sample has that name too."""
    is_plain = version == bot.version and name_key(bot.name) not in HOUSE_SAMPLES
    return bot.name if is_plain else f"{bot.name}@{version}"


def _first_of(options: dict[str, str], bot: str) -> str:
    """`options` gives each one's bot."""
    return next((typed for typed, name in options.items() if name == bot), bot)
