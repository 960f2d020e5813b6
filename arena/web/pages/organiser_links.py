"""The sheet of sign-in links that the organiser prints."""

from typing import cast

from fastapi import Response

from arena.service import sign_in
from arena.service.config import who_reads
from arena.web.outcome import go_to
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.visit import Posted, Visiting
from referee.messages import Message

router = page_router("/organiser")


@router.get("/class-list")
def slips_page(visit: Visiting) -> Response:
    """The links of the form that led here, less those that have since been used or erased."""
    visit.organiser()
    made = cast(list[dict[str, str]], visit.sent.news.get("people", []))
    unused = sign_in.still_unused([each["link"] for each in made])
    people = [each for each in made if each["link"] in unused]
    return page(visit, "slips.html", people=people, closes=who_reads())


@router.post("/links")
def renew_unused_links(visit: Visiting, form: Posted) -> Response:
    if slips := sign_in.renew_unused_links(visit.organiser()):
        return go_to("/organiser/class-list", people=slips)
    return go_to("/organiser/people", Message("no_unused_links"))
