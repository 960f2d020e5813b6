"""The organiser adds a language that bots may be written in."""

from fastapi import Response

from arena.service import languages
from arena.web.outcome import go_to
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.visit import Posted, Visiting
from referee.messages import Message

_PAGE = "/organiser/languages"
router = page_router(_PAGE)


@router.get("")
def languages_page(visit: Visiting) -> Response:
    listed = languages.list_languages(visit.organiser())
    return page(visit, "languages.html", toolchains=listed.languages)


@router.post("/{name}")
def add_language(visit: Visiting, form: Posted, name: str) -> Response:
    added = languages.add_language(visit.organiser(), name)
    return go_to(_PAGE, Message("language_added", name=added.name))
