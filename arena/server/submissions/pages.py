"""The pages on which an author writes or uploads a bot, and watches its trial."""

import hashlib
import io
import re
import zipfile
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Annotated, NamedTuple

from fastapi import Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from arena.bots.contents import MB
from arena.i18n import word
from arena.schema import Schema
from arena.server.admin.settings import read_config
from arena.server.assignments import actions as assignments
from arena.server.assignments.schemas import NO_ASSIGNMENT
from arena.server.bots import actions as bots
from arena.server.bots.actions import present_name
from arena.server.bots.schemas import Version, last_played_first
from arena.server.core.errors import InvalidError, NotFoundError
from arena.server.manual import downloads
from arena.server.people import actions as people
from arena.server.people.deadline import is_late, own_deadline
from arena.server.people.schemas import Caller
from arena.server.submissions import actions, drafts
from arena.server.submissions.api import admit_upload, receive_upload
from arena.server.submissions.drafts import LONGEST_BYTES
from arena.server.submissions.schemas import Submission
from arena.server.tournaments import rankings
from arena.server.web.auth import SignedIn
from arena.server.web.envelope import DEFAULT_BODY_BYTES, allow_body
from arena.server.web.forms import FieldError, Fields, Posted, chosen, go_to
from arena.server.web.parameters import MAX_ID, Id
from arena.server.web.rendering import page
from arena.server.web.request import PageRequest, Requested
from arena.server.web.sending import before_reading, page_router
from arena.words.names import name_key
from referee.messages import Message
from referee.records.encoding import decode_text

router = page_router()

FILE = "bot.py"
_PLACE = re.compile(r'\bbot\.py"?, line (\d+)')


class _Workbench(Schema):
    """The fields of submit.html."""

    bot: str = ""
    name: str = ""
    """Of a new bot."""
    whom: str = Field("", alias="for")
    to: str | None = None
    base: Annotated[int, Field(ge=1, le=MAX_ID)] | None = None
    """The id of the version that the editor opened on."""
    opened: str = ""
    source: str = ""
    code: str = ""
    file: UploadFile | None = None

    def handed_in(self) -> UploadFile:
        """The file or the code. The button does not tell, since Enter presses the editor's."""
        if self.source and not self.file:
            code = self.code.replace("\r\n", "\n")  # as browsers send line ends
            return UploadFile(io.BytesIO(code.encode(errors="replace")), filename=FILE)
        if self.source and self.file and _fingerprint(self.code) != self.opened:
            raise InvalidError(
                "file_and_code",
                "You chose {file} and also changed the code, so neither was handed in. For the "
                "file, choose it again and press “Upload and try it”. For the code, press “Hand in "
                "this code”.",
                file=self.file.filename,
            )
        return chosen(self.file)


class Opened(NamedTuple):
    code: str | None
    """None if the version is not one Python file of an editable size."""
    version: int | None = None
    """None for the starter."""
    rejection: Submission | None = None
    is_pruned: bool = False

    @property
    def fingerprint(self) -> str:
        """Comes back with the form, to tell whether the code was changed."""
        return _fingerprint(self.code or "")


def open_starter() -> Opened:
    """The Python starter, for a new bot."""
    return Opened(downloads.starter("python")[f"bot/{FILE}"].decode())


def version_to_open(history: list[Version], asked: int) -> Version:
    """The one asked for, or else the latest, unless its author went back to an earlier one."""
    usual = history[0]
    if usual.state == "inactive":
        usual = last_played_first(history)[0]
    return next((each for each in history if each.version == asked), usual)


def open_version(caller: Caller, bot: str, version: Version) -> Opened:
    """One of the caller's versions, with its verdict if it was rejected."""
    rejection = None
    if version.state == "rejected" and version.submission:
        rejection = actions.show_submission(caller, version.submission)
    try:
        return Opened(_only_file(caller, bot, version.version), version.version, rejection)
    except NotFoundError:
        return Opened(None, version.version, rejection, is_pruned=True)


def line_at_fault(submission: Submission) -> int | None:
    """The innermost line of the author's own file in a verdict's traceback."""
    lines = _PLACE.findall(word(submission.reason, "en")) if submission.reason else []
    return int(lines[-1]) if lines else None


def _fingerprint(code: str) -> str:
    return hashlib.sha256(ascii(code.splitlines()).encode()).hexdigest()


def _only_file(caller: Caller, bot: str, version: int) -> str | None:
    packed = b""
    for chunk in bots.read_code(caller, bot, version):
        packed += chunk
        if len(packed) > 2 * LONGEST_BYTES:
            return None
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        if archive.namelist() != [FILE] or archive.getinfo(FILE).file_size > LONGEST_BYTES:
            return None
        return decode_text(archive.read(FILE))


@router.get("/submit")
def submit_page(
    request: Requested, bot: str = "", version: int = 0, new: bool = False, to: str = ""
) -> Response:
    """It is for one of the caller's bots, or for a new one. A retired one must be asked for."""
    caller, bot = request.signed_in(), present_name(bot)
    deadline, due = own_deadline(caller), assignments.open_to(caller)
    hosted = [each for each in bots.own_bots(caller) if each.kind == "hosted"]
    own = [each for each in hosted if each.state != "retired" or each.name == bot]
    target = next((each for each in own if each.name == bot), None)
    if own and not (target or new):  # the one that was last worked on
        target = max(own, key=lambda each: bots.show_bot(each.name).history[0].created_at)
    opened = open_starter()
    if target:
        history = bots.show_bot(target.name).history
        opened = open_version(caller, target.name, version_to_open(history, version))
    base = drafts.base_of(caller, target.name, opened.version or 0) if target else None
    return page(
        request,
        "submit.html",
        own=own,
        is_first=not hosted,
        bot=target,
        opened=opened,
        line=opened.rejection and line_at_fault(opened.rejection),
        draft=drafts.open_draft(caller, base),
        config=read_config(),
        closes_at=deadline,
        closed=not due and is_late(deadline, datetime.now(UTC)),
        due=due,
        to=to,
    )


async def _make_room(request: PageRequest) -> None:
    """Only the size is judged here: a form that is sent again must not count as two uploads."""
    caller = await run_in_threadpool(request.signed_in)
    room = (await run_in_threadpool(read_config)).upload_mb * MB + DEFAULT_BODY_BYTES
    if int(request.http.headers.get("content-length", 0)) > room:
        await admit_upload(request.http, caller, to=NO_ASSIGNMENT)  # which refuses it
    allow_body(request.http, room)


@router.post("/submit")
@before_reading(_make_room)
async def submit(
    request: Requested, caller: SignedIn, form: Posted[_Workbench], fields: Fields
) -> Response:
    file, whom = form.handed_in(), form.whom
    name = await run_in_threadpool(_name, caller, form, "bot" in fields)
    owner = await run_in_threadpool(people.represented, caller, whom) if whom else None
    admitted = await admit_upload(request.http, caller, owner, form.to)
    done = await receive_upload(
        caller, _chunks(file), admitted, str(file.filename), name, owner=owner
    )
    if not form.file:
        await run_in_threadpool(drafts.discard, caller, form.base)
    return go_to(f"/submissions/{done.id}")


@router.get("/submissions/{id}")
def submission_page(request: Requested, id: Id) -> Response:
    submission = actions.show_submission(request.signed_in(), id)
    bot, ladder = bots.show_bot(submission.bot), rankings.ladder_for_page()
    return page(
        request,
        "submission.html",
        s=submission,
        bot=bot,
        ladder=ladder,
        ranked=next((each for each in ladder.rankings if each.bot == bot.name), None),
        line=line_at_fault(submission),
    )


def _name(caller: Caller, form: _Workbench, is_new: bool) -> str | None:
    """A name that was typed as a new bot's must not replace or revive an old one unawares."""
    if form.bot:  # it may have been renamed since the page opened
        return bots.show_bot(present_name(form.bot)).name
    name = form.name
    if is_new:
        for own in bots.own_bots(caller):
            if name_key(own.name) == name_key(name):
                raise FieldError(
                    "name",
                    Message(
                        "own_bot_has_that_name",
                        "You already have a bot named {name}. Choose another name, or hand in its "
                        "next version from its own page.",
                        name=own.name,
                    ),
                )
    return name or None


async def _chunks(file: UploadFile) -> AsyncIterator[bytes]:
    while chunk := await file.read(1 << 20):
        yield chunk


@router.post("/submit/draft", tags=["script"])
def save_draft(caller: SignedIn, form: Posted[_Workbench], fields: Fields) -> Response:
    """With no `code`, it is discarded. One that a browser used to keep names its `bot`."""
    base = drafts.base_of(caller, present_name(form.bot)) if form.bot else form.base
    if "code" in fields:
        drafts.save(caller, base, form.code)
    else:
        drafts.discard(caller, base)
    return Response(status_code=204)
