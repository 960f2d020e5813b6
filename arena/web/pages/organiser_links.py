"""The sheet of sign-in links that the organiser prints."""

from fastapi import Response

from arena.service import sign_in
from arena.web.outcome import go_to
from arena.web.sending import page_router
from arena.web.visit import Posted, Visiting
from referee.messages import Message

router = page_router("/organiser")


@router.post("/links")
def renew_unused_links(visit: Visiting, form: Posted) -> Response:
    if slips := sign_in.renew_unused_links(visit.organiser()):
        return go_to("/organiser/class-list", people=slips)
    return go_to("/organiser/people", Message("no_unused_links"))
