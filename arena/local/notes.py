"""The notes of a local match. They lie beside its records, so that those can be shared."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from arena.replay.schemas import Note, Notes
from arena.words.errors import ArenaError
from referee.plan.ids import MatchId
from referee.results import PlayedGame


class _Line(Notes):
    game: str


class NoteFile:
    """Of one file of records. It exists only if a bot made a note in those games."""

    def __init__(self, records: Path) -> None:
        self._records = records.resolve()
        self.path = Path(f"{self._records}.notes")

    def clear(self) -> None:
        """A seeded match repeats its games' ids, so old notes would pass for its own."""
        self.path.unlink(missing_ok=True)

    def add(self, match: MatchId, games: Iterable[PlayedGame]) -> None:
        """Records that go to a pipe or a device have no place beside them, and so no notes."""
        lines = [
            _Line(
                game=str(match.game(game.number)),
                notes=[Note(**each._asdict()) for each in game.notes],
            )
            for game in games
            if game.notes
        ]
        if lines and self._records.is_file():
            with self.path.open("a", encoding="utf-8", newline="\n") as file:
                file.writelines(f"{line.model_dump_json()}\n" for line in lines)

    def read(self) -> dict[str, list[Note]]:
        """By the id of each game that has any."""
        if not self.path.is_file():
            return {}
        try:
            lines = [*map(_Line.model_validate_json, self.path.read_bytes().splitlines())]
        except ValidationError:
            raise ArenaError(
                "notes_damaged",
                "{file} cannot be read as bots' notes. Delete it, or play the match again.",
                file=str(self.path),
            ) from None
        return {line.game: line.notes for line in lines}
