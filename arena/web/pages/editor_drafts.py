"""Where the editor's script keeps what is typed."""

from fastapi import APIRouter, Response

from arena.service import editor_drafts
from arena.service.former_names import present_name
from arena.web import editor
from arena.web.fields import text
from arena.web.visit import Posted, Visiting

router = APIRouter()


@router.post("/submit/draft")
def save_draft(visit: Visiting, form: Posted) -> Response:
    """With no `code`, it is discarded. One that a browser used to keep names its `bot`."""
    caller, base = visit.signed_in(), editor.base_of(form)
    if bot := text(form, "bot"):
        base = editor_drafts.base_of(caller, present_name(bot))
    if "code" in form:
        editor_drafts.save(caller, base, str(form["code"]))
    else:
        editor_drafts.discard(caller, base)
    return Response(status_code=204)
