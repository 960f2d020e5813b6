"""Routes for the languages that bots may be written in."""

from fastapi import APIRouter

from arena.api.auth import Organiser, SignedIn
from arena.api.errors import refusals
from arena.service import languages
from arena.shapes.languages import Language, Languages

router = APIRouter(tags=["Arena"])


@router.get("/languages")
def list_languages(caller: SignedIn) -> Languages:
    return languages.list_languages(caller)


@router.post("/languages/{name}", responses=refusals(403, 404))
def add_language(caller: Organiser, name: str) -> Language:
    """Returns at once. Each worker that lacks its toolchain fetches that from conda-forge."""
    return languages.add_language(caller, name)
