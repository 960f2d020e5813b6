"""The organiser adds a language that bots may be written in."""

from fastapi import Response

from arena.server.languages import actions
from arena.server.web.auth import Organiser
from arena.server.web.forms import go_to
from arena.server.web.rendering import page
from arena.server.web.request import Requested
from arena.server.web.sending import page_router
from referee.messages import Message

router = page_router()

_PAGE = "/organiser/languages"


@router.get("/organiser/languages")
def languages_page(request: Requested) -> Response:
    listed = actions.list_languages(request.organiser())
    return page(request, "languages.html", toolchains=listed.languages)


@router.post("/organiser/languages/{name}")
def add_language(caller: Organiser, name: str) -> Response:
    added = actions.add_language(caller, name)
    return go_to(_PAGE, Message("language_added", "{name} is added.", name=added.name))
