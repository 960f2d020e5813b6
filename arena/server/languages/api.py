"""Routes for the languages that bots may be written in."""

from fastapi import APIRouter

from arena.server.languages import actions
from arena.server.languages.schemas import Language, Languages
from arena.server.web.auth import Organiser, SignedIn
from arena.server.web.errors import refusals

router = APIRouter(tags=["Arena"])


@router.get("/languages")
def list_languages(caller: SignedIn) -> Languages:
    return actions.list_languages(caller)


@router.post("/languages/{name}", responses=refusals(403, 404))
def add_language(caller: Organiser, name: str) -> Language:
    """Returns at once. Each worker that lacks its toolchain fetches that from conda-forge."""
    return actions.add_language(caller, name)
