"""What the editor opens on, and what it hands in."""

import hashlib
import io
import re
import zipfile
from typing import Annotated, NamedTuple

from pydantic import Field
from starlette.datastructures import FormData, UploadFile

from arena.api.parameters import MAX_ID
from arena.service import bots, submissions
from arena.service.editor_drafts import LONGEST_BYTES
from arena.service.errors import InvalidError, NotFoundError
from arena.shapes.bots import Submission, Version, last_played_first
from arena.shapes.people import Caller
from arena.shapes.shape import Shape
from arena.web import downloads
from arena.web.fields import filled_in, validated
from arena.words.wording import word
from referee.messages import Message
from referee.records.encoding import decode_text

FILE = "bot.py"
_PLACE = re.compile(r'\bbot\.py"?, line (\d+)')


class _Based(Shape):
    base: Annotated[int, Field(ge=1, le=MAX_ID)] | None = None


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
        rejection = submissions.show_submission(caller, version.submission)
    try:
        return Opened(_only_file(caller, bot, version.version), version.version, rejection)
    except NotFoundError:
        return Opened(None, version.version, rejection, is_pruned=True)


def line_at_fault(submission: Submission) -> int | None:
    """The innermost line of the author's own file in a verdict's traceback."""
    lines = _PLACE.findall(word(submission.reason, "en")) if submission.reason else []
    return int(lines[-1]) if lines else None


def means_its_code(form: FormData) -> bool:
    """And not the chosen file. The button does not tell, since Enter presses the editor's."""
    file = form.get("file")
    if "source" not in form or not (isinstance(file, UploadFile) and file.filename):
        return "source" in form
    if _fingerprint(str(form.get("code", ""))) != form.get("opened"):
        raise InvalidError(Message("file_and_code", file=file.filename))
    return False


def base_of(form: FormData) -> int | None:
    """The id of the version that the editor opened on."""
    return validated(_Based, filled_in(form, _Based)).base


def code_as_file(form: FormData) -> UploadFile:
    """What the editor holds, as if it had been uploaded."""
    code = str(form.get("code", "")).replace("\r\n", "\n")  # as browsers send line ends
    return UploadFile(io.BytesIO(code.encode(errors="replace")), filename=FILE)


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
