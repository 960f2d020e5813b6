"""A participant challenges a rival, and finds their earlier challenges."""

from fastapi import Response

from arena.api.parameters import Id
from arena.service import bots, challenges
from arena.service.former_names import present_name
from arena.shapes.bots import Bot, last_played_first
from arena.shapes.challenges import NewChallenge
from arena.tournaments.samples import HOUSE, HOUSE_SAMPLES
from arena.web.fields import filled_in, validated
from arena.web.outcome import go_to
from arena.web.paging import EVERYTHING, PageNumber, existing, window
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.visit import Posted, Visiting
from arena.words.names import name_key

router = page_router("/challenges")


@router.get("")
def challenges_page(
    visit: Visiting, mine: str = "", rival: str = "", number: PageNumber = 1
) -> Response:
    caller, mine, rival = visit.signed_in(), present_name(mine), present_name(rival)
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
    return page(visit, "challenges.html", 200, chosen=chosen, listed=listed, **options)


@router.post("")
def start_challenge(visit: Visiting, form: Posted) -> Response:
    caller, wanted = visit.signed_in(), validated(NewChallenge, filled_in(form, NewChallenge))
    return go_to(f"/tournaments/{challenges.challenge(caller, wanted).id}")


@router.post("/{id}/cancel")
def cancel_challenge(visit: Visiting, form: Posted, id: Id) -> Response:
    challenges.cancel(visit.signed_in(), id)
    return go_to("/challenges")


def _as_typed(bot: Bot, version: int | None) -> str:
    """The name alone is the active version, unless a sample has that name too."""
    is_plain = version == bot.version and name_key(bot.name) not in HOUSE_SAMPLES
    return bot.name if is_plain else f"{bot.name}@{version}"


def _first_of(options: dict[str, str], bot: str) -> str:
    """`options` gives each one's bot."""
    return next((typed for typed, name in options.items() if name == bot), bot)
