"""What `arena marks --into` does."""

from pathlib import Path

from arena.cli.output import say_json
from arena.i18n import _
from arena.words.errors import ArenaError, UsageError
from arena.words.terminal import note, say


def fill_gradebook(assignment: str, into: Path, column: str, out: Path, json: bool) -> None:
    from arena.cli.client import connect, segment
    from arena.server.gradebooks.schemas import Gradebook

    if out.exists() or out.is_symlink():
        raise ArenaError(
            "gradebook_out_exists",
            "{file} already exists, and a gradebook is never overwritten. Give --out a new name.",
            file=str(out),
        )
    if (into.suffix.lower() == ".xlsx") != (out.suffix.lower() == ".xlsx"):
        raise UsageError(
            "gradebook_out_ending",
            "The new file has the format of {file}. Give --out the same ending.",
            file=str(into),
        )
    content, path = into.read_bytes(), f"/assignments/{segment(assignment)}/gradebook"
    done = connect().upload(Gradebook, path, content, column=column)
    with out.open("xb") as file:
        file.write(done.file)
    note(_("Wrote {file}.", file=str(out)))
    if json:
        say_json(done.model_dump(mode="json", exclude={"content"}))
        return
    for line in (done.summary(), *done.remarks()):
        say(line)
