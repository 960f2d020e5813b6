"""Play: a person's games against a bot."""

from fastapi import Response

from arena.replay.page import VIEWER_FILES, felt, narrator_of, tally, viewer
from arena.service import config, friendlies, reviews
from arena.service.former_names import present_name
from arena.service.friendlies import Visitor
from arena.shapes.friendlies import NewFriendly
from arena.tournaments.samples import HOUSE
from arena.web.fields import filled_in, validated
from arena.web.outcome import go_to
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.visit import Posted, Visit, Visiting

router = page_router("/play")


@router.get("")
def play_page(visit: Visiting, bot: str = "greedy" + HOUSE) -> Response:
    listed = friendlies.list_friendlies(_visitor(visit))
    chosen = bot if bot in listed.samples else present_name(bot).removesuffix(HOUSE)
    return page(visit, "play.html", listed=listed, chosen=chosen, config=config.read_config())


@router.post("")
def start_friendly(visit: Visiting, form: Posted) -> Response:
    wanted = validated(NewFriendly, filled_in(form, NewFriendly))
    return go_to(f"/play/{friendlies.start(_visitor(visit), wanted)}")


@router.get("/{id}")
def friendly_page(visit: Visiting, id: str) -> Response:
    record = friendlies.names(id)
    narrator = narrator_of(record, visit.language)
    parts = {"felt": felt(visit.language), "tally": tally(narrator, visit.language)}
    shown = {
        "id": id,
        "bot": record.seats[1],
        "rival": friendlies.rival_of(id),
        "narrator": narrator,
    }
    return page(visit, "friendly.html", 200, coach=reviews.is_on(), **shown, **parts)


@router.get("/{id}/review")
def review_page(visit: Visiting, id: str) -> Response:
    record = friendlies.read_record(id)
    shown = viewer(record, visit.language, f"/play/{id}/coach" if reviews.is_on() else None)
    values = {"id": id, "bot": record.seats[1], "viewer": shown, "files": VIEWER_FILES}
    return page(visit, "friendly_review.html", 200, rival=friendlies.rival_of(id), **values)


@router.post("/{id}/give-up")
def give_up_friendly(id: str, form: Posted) -> Response:
    friendlies.give_up(id)
    return go_to("/play")


def _visitor(visit: Visit) -> Visitor:
    if visit.caller:
        return Visitor(visit.caller.id)
    return Visitor(None, visit.browser)
