"""The pages on which an author writes or uploads a bot, and watches its trial."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from arena.api.envelope import DEFAULT_BODY_BYTES, allow_body
from arena.api.parameters import Id
from arena.api.uploads import admit_upload, receive_upload
from arena.bots.contents import MB
from arena.service import bots, editor_drafts, people, rankings, submissions
from arena.service.config import read_config
from arena.service.deadline import is_late, own_deadline
from arena.service.former_names import present_name
from arena.shapes.people import Caller
from arena.web import editor
from arena.web.fields import FieldError, chosen_file, text
from arena.web.outcome import go_to
from arena.web.rendering import page
from arena.web.sending import before_reading, page_router
from arena.web.visit import Posted, Visit, Visiting
from arena.words.names import name_key
from referee.messages import Message

router = page_router()


@router.get("/submit")
def submit_page(visit: Visiting, bot: str = "", version: int = 0, new: bool = False) -> Response:
    """It is for one of the caller's bots, or for a new one. A retired one must be asked for."""
    caller, bot = visit.signed_in(), present_name(bot)
    deadline = own_deadline(caller)
    own = [each for each in bots.own_bots(caller) if each.kind == "hosted"]
    own = [each for each in own if each.state != "retired" or each.name == bot]
    target = next((each for each in own if each.name == bot), None if new or not own else own[0])
    opened = editor.open_starter()
    if target:
        history = bots.show_bot(target.name).history
        opened = editor.open_version(caller, target.name, editor.version_to_open(history, version))
    base = editor_drafts.base_of(caller, target.name, opened.version or 0) if target else None
    return page(
        visit,
        "submit.html",
        own=own,
        bot=target,
        opened=opened,
        line=opened.rejection and editor.line_at_fault(opened.rejection),
        draft=editor_drafts.open_draft(caller, base),
        config=read_config(),
        closes_at=deadline,
        closed=is_late(deadline, datetime.now(UTC)),
    )


async def _make_room(visit: Visit) -> None:
    """Only the size is judged here: a form that is sent again must not count as two uploads."""
    caller = await run_in_threadpool(visit.signed_in)
    room = (await run_in_threadpool(read_config)).upload_mb * MB + DEFAULT_BODY_BYTES
    if int(visit.request.headers.get("content-length", 0)) > room:
        await admit_upload(visit.request, caller)  # which refuses it, in the API's words
    allow_body(visit.request, room)


@router.post("/submit")
@before_reading(_make_room)
async def submit(visit: Visiting, form: Posted) -> Response:
    caller, is_code = visit.signed_in(), editor.means_its_code(form)
    file = editor.code_as_file(form) if is_code else chosen_file(form)
    name, base = await run_in_threadpool(_name, caller, form), editor.base_of(form)
    whom = text(form, "for")
    owner = await run_in_threadpool(people.represented, caller, whom) if whom else None
    most = await admit_upload(visit.request, caller)
    done = await receive_upload(caller, _chunks(file), most, str(file.filename), name, owner=owner)
    if is_code:
        await run_in_threadpool(editor_drafts.discard, caller, base)
    return go_to(f"/submissions/{done.id}")


@router.get("/submissions/{id}")
def submission_page(visit: Visiting, id: Id) -> Response:
    submission = submissions.show_submission(visit.signed_in(), id)
    bot, ladder = bots.show_bot(submission.bot), rankings.show_rankings()
    return page(
        visit,
        "submission.html",
        s=submission,
        bot=bot,
        ladder=ladder,
        ranked=next((each for each in ladder.rankings if each.bot == bot.name), None),
        line=editor.line_at_fault(submission),
    )


def _name(caller: Caller, form: FormData) -> str | None:
    """A name that was typed as a new bot's must not replace or revive an old one unawares."""
    if text(form, "bot"):  # it may have been renamed since the page opened
        return bots.show_bot(present_name(text(form, "bot"))).name
    name = text(form, "name")
    if "bot" in form:
        for own in bots.own_bots(caller):
            if name_key(own.name) == name_key(name):
                raise FieldError("name", Message("own_bot_has_that_name", name=own.name))
    return name or None


async def _chunks(file: UploadFile) -> AsyncIterator[bytes]:
    while chunk := await file.read(1 << 20):
        yield chunk
