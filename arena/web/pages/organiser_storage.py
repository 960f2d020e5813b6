"""The organiser prunes, and carries the config from term to term."""

from fastapi import Response

from arena.service import config_file, storage
from arena.shapes.storage import Pruning
from arena.web.fields import chosen_file, filled_in, validated
from arena.web.outcome import go_to
from arena.web.pages.organiser_settings import waiting_choice
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.visit import Posted, Visiting
from referee.messages import Message, sentences

_PAGE = "/organiser/storage"
router = page_router(_PAGE)


@router.get("")
def storage_page(visit: Visiting) -> Response:
    visit.organiser()
    return page(visit, "storage.html", days=visit.sent.news.get("days", Pruning().older_than))


@router.post("/prune")
def prune_storage(visit: Visiting, form: Posted) -> Response:
    caller, wanted = visit.organiser(), validated(Pruning, filled_in(form, Pruning))
    return go_to(_PAGE, storage.prune(caller, wanted).summary, days=wanted.older_than)


@router.post("/config")
def import_settings(visit: Visiting, form: Posted) -> Response:
    caller, content = visit.organiser(), chosen_file(form).file.read()
    shown = config_file.import_config(caller, content, waiting_choice(form))
    return go_to("/organiser/settings", sentences(Message("saved"), *shown.warnings))
