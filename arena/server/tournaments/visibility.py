"""How much of a tournament the reader may see."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.server.bots.queries import entrants
from arena.server.core.database import Connection
from arena.server.core.errors import NotFoundError
from arena.server.people.auth import reader, sees_private
from arena.server.tournaments.queries import tournaments
from arena.server.tournaments.queries.tournaments import TournamentRow
from referee.messages import Message

_NO_SUCH_TOURNAMENT = Message(
    "no_such_tournament",
    "There is no tournament {id}. "
    "<command>See `arena tournament list`. "
    "<page /tournaments>See the tournaments",
)


def sees(tournament: TournamentRow) -> bool:
    """A private tournament exists for the organiser, and a challenge for its maker too."""
    caller = reader.get()
    made_it = caller is not None and caller.id == tournament.challenger_id
    return not tournament.private or made_it or sees_private()


class Share(NamedTuple):
    """As much of a tournament as the reader may see."""

    tournament: TournamentRow
    own: Sequence[int] | None
    """None for all of it. Else only the results and games of the entrants at these positions."""

    def has(self, table: Sequence[int]) -> bool:
        """Whether it takes in the games of these entrants."""
        return self.own is None or any(position in self.own for position in table)


def share_of(connection: Connection, tournament: TournamentRow) -> Share | None:
    """Of a private grading that has finished, an entrant has their own part."""
    if sees(tournament):
        return Share(tournament, None)
    caller = reader.get()
    own = entrants.own_positions(connection, tournament.id, caller.id) if caller else []
    return Share(tournament, own) if own else None


def find_tournament(
    connection: Connection, tournament_id: int, lock: bool = False
) -> TournamentRow:
    """One that the reader may see whole. Every read begins here or at `find_share`."""
    tournament = tournaments.find(connection, tournament_id, lock)
    if tournament is None or not sees(tournament):
        raise NotFoundError(_NO_SUCH_TOURNAMENT.having(id=tournament_id))
    return tournament


def find_share(connection: Connection, tournament_id: int) -> Share:
    """For a read that can leave out what is not the reader's own."""
    tournament = tournaments.find(connection, tournament_id)
    if tournament and (share := share_of(connection, tournament)):
        return share
    raise NotFoundError(_NO_SUCH_TOURNAMENT.having(id=tournament_id))
