"""Commands that read game records: `verify` and `replay`."""

import locale
import re
import sys
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import console, say_json
from arena.i18n import _, reader_language, word
from arena.words.errors import ArenaError, UsageError
from arena.words.terminal import say
from referee.messages import Message, lines, verbatim

if TYPE_CHECKING:
    from referee.records.format import Record
    from referee.records.plan import PlanCount
    from referee.records.verify import Verifier

app = typer.Typer()


@app.command(epilog="Example: arena verify games.jsonl --commitment 3fa9...")
def verify(
    file: Annotated[Path, Argument(help="From `arena export` or `arena match --records`.")],
    commitment: Annotated[
        str | None, Option(metavar="HASH", help="As it was shown before play began.")
    ] = None,
    json: o.Json = False,
) -> None:
    """Check every deal, move, point and place in a file of records. It needs no server."""
    from referee.records.files import read_records
    from referee.records.format import RecordError
    from referee.records.replay import InconsistentError
    from referee.records.verify import Verifier

    if commitment is not None:
        commitment = commitment.strip().lower()
        if not re.fullmatch("[0-9a-f]{64}", commitment):
            raise UsageError(
                "not_a_commitment", "A commitment is 64 hexadecimal digits. Copy all of it."
            )
    verifier = Verifier(commitment)
    problem: dict[str, Any] | None = None
    try:
        for line, record in read_records(file):
            try:
                verifier.check(record)
            except InconsistentError as error:
                place = {"line": line, "game": record.id, "round": error.round, "move": error.move}
                cause = error.located(record.id)
                message = Message(
                    "records_game_at_line",
                    "{file}, line {line}. {cause}",
                    file=str(file),
                    line=line,
                    cause=cause,
                )
                problem = {**place, "message": word(message)}
                break
    except RecordError as error:
        problem = {"message": str(error)}
    checked, count = commitment is not None and not problem, verifier.count
    if checked and count.planned and count.finished and not count.is_complete:
        games = {"games": verifier.games, "planned": count.planned}
        lack = Message(
            "records_lack_games",
            "{file} has {games} of the {planned} games of a finished tournament. Export it again, "
            "whole.",
            file=str(file),
            **games,
        )
        problem = {"message": word(lines(lack, *_tables(count, only_short=True)))}
    if json:
        say_json(
            {
                "valid": not problem,
                "games": verifier.games,
                "decks_derived": verifier.derived,
                "commitment_checked": checked,
                "complete": count.is_complete if checked else None,
                "tables": [vars(table) for table in count.tables],
                "problem": problem,
            }
        )
    if problem:
        raise ArenaError(verbatim(problem["message"]))
    if not json:
        say(_findings(verifier))


def _findings(verifier: "Verifier") -> Message:
    underived = verifier.games - verifier.derived
    return lines(
        Message(
            "verified_games",
            "Verified 1 game: every move is legal, and every point and place is right.",
            "Verified {count:,} games: every move is legal, and every point and place is right.",
            count=verifier.games,
        ),
        Message(
            "verified_not_decks",
            "The decks of {games:,} were not checked: their secret is not revealed.",
            games=underived,
        )
        if underived
        else Message("verified_decks", "Every deck is the one that its secret gives."),
        Message(
            "verified_commitment",
            "The secret matches the commitment, so the deals were fixed before play.",
        )
        if verifier.commitment
        else Message(
            "verified_no_commitment",
            "No commitment was checked, so this does not show that the deals were fixed before "
            "play. Give the one that was shown then, with --commitment.",
        ),
        Message(
            "verified_same_deals",
            "The run was on the same deals: each entrant met a baseline with the same decks.",
        )
        if verifier.on_same_deals
        else None,
        Message(
            "verified_seeded",
            "The run was seeded, so its deals could be guessed. It counts as practice.",
        )
        if verifier.seeded
        else None,
        _completeness(verifier) if verifier.commitment else None,
    )


def _completeness(verifier: "Verifier") -> Message:
    count = verifier.count
    if count.planned is None:
        return Message(
            "verified_no_plan",
            "These records do not say how many games were planned, so some could be missing.",
        )
    games = {"games": verifier.games, "planned": count.planned}
    if count.is_complete:
        whole = Message("verified_complete", "All {planned} planned games are there.", **games)
    else:
        whole = Message(
            "verified_unfinished",
            "{games} of {planned} planned games are there. The records say that play did not "
            "finish.",
            **games,
        )
    return lines(*_tables(count, only_short=False), whole)


def _tables(count: "PlanCount", only_short: bool) -> list[Message]:
    shown = [table for table in count.tables if table.games != table.planned or not only_short]
    told = [
        Message("verified_table", "{bots}: {games} of {planned} games.", **vars(table))
        for table in shown
    ]
    absent = count.games_of_absent_tables
    return (
        [
            *told,
            Message(
                "records_lack_tables",
                "Some tables are missing altogether, with {games} games.",
                games=absent,
            ),
        ]
        if absent
        else told
    )


@app.command(epilog="Example: arena replay games.jsonl --game 3")
def replay(
    source: Annotated[str, Argument(metavar="GAME_ID|FILE", help="A game's id, or a file.")] = "",
    game: Annotated[
        str | None, Option(metavar="N", help="In a file: its number, from 1, or its id.")
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page with the card table instead.")
    ] = None,
    language: Annotated[
        Literal["en", "es"] | None, Option(help="Of the page; by default, this machine's.")
    ] = None,
    notes: Annotated[
        bool, Option("--notes", help="Put the bots' private notes in the page.")
    ] = False,
    json: o.Json = False,
) -> None:
    """Step through a game. Rounds and moves count from 0, as in faults."""
    from referee.records.replay import InconsistentError

    if not source:
        if not (html and html.is_file()):
            raise UsageError(
                "name_a_game_to_replay",
                "Name a game or a file of records. <command>For example: arena replay games.jsonl",
            )
        source, html = str(html), Path(f"{html}.html")  # the one file that was named is the records
    record = find_game(source, game)
    try:
        if html:
            _write_page(record, html, source, language, notes)
        if json:
            say(dumps(record.model_dump()))  # one line, so that it is a file of records
        elif html:
            say(_("Wrote {file}. Open it in a browser.", file=str(html)))
        else:
            _step_through(record)
    except InconsistentError as error:
        raise ArenaError(error.located(record.id)) from None


def find_game(source: str, game: str | None) -> "Record":
    """A game of a file, or the arena's game with this id."""
    from referee.plan.ids import GameId
    from referee.records.files import find_record
    from referee.records.format import RecordError, parse_record

    try:
        if Path(source).exists():
            return find_record(Path(source), game)
        if not (game_id := GameId.parse(source)):
            raise UsageError(
                "neither_file_nor_game",
                "{source} is neither a file nor a game's id, such as 7-0-12.",
                source=source,
            )
        if isinstance(game_id.tournament, str):
            raise UsageError(
                "game_is_local",
                "That game is in a local file. <command>Name it: arena replay FILE --game {id}",
                id=source,
            )
        from arena.cli.client import connect

        return parse_record(connect().request("GET", f"/games/{source}").json())
    except RecordError as error:
        raise ArenaError(error.message) from None


def _holds_records(path: Path) -> bool:
    from referee.records.files import find_record
    from referee.records.format import RecordError

    try:
        return path.is_file() and bool(find_record(path))
    except RecordError:
        return False


def _write_page(
    record: "Record", page: Path, source: str, language: str | None, with_notes: bool
) -> None:
    from arena.local.notes import NoteFile
    from arena.replay.page import standalone

    if page.resolve() == Path(source).resolve() or _holds_records(page):
        raise UsageError(
            "page_would_replace_records",
            "--html names the page to write, which would replace the records.",
        )
    spoken = (locale.getlocale()[0] or "").lower()
    language = language or ("es" if spoken.startswith(("es", "spanish")) else reader_language.get())
    notes = NoteFile(Path(source)).read().get(record.id, []) if with_notes else []
    page.write_text(standalone(record, language, notes), encoding="utf-8", errors="replace")


def _step_through(record: "Record") -> None:
    from arena.replay.frames import frames
    from arena.replay.narration import side_names
    from arena.replay.terminal import Transcript

    out, transcript = console(), Transcript(record)
    pausing = sys.stdin.isatty() and sys.stdout.isatty()
    say(_("Game {id}: {sides}", id=record.id, sides=side_names(record)))
    for frame in frames(record):
        if pausing and frame.event in ("round", "deal") and (frame.round or frame.move):
            typed = input(_("[Enter: go on, a: show all, q: quit] ")).strip().lower()
            if typed == "q":
                return
            pausing = typed != "a"
        out.print(transcript.text(frame), soft_wrap=True)
