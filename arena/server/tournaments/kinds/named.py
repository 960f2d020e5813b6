"""A named tournament: the organiser starts it, with the bots that they name or with all."""

from arena.store.database import Connection
from arena.store.leases import Urgency
from arena.store.tournaments import TournamentRow
from arena.tournaments import field
from arena.tournaments.formats.choice import format_named
from arena.tournaments.formats.format import Format
from arena.tournaments.kinds.kind import Kind


class Named(Kind):
    urgency = Urgency.AWAITED

    def format(self, tournament: TournamentRow) -> Format:
        return format_named(tournament.format, tournament.swiss_stages, tournament.playoff)

    def entries(self, connection: Connection, tournament: TournamentRow) -> field.Entries | None:
        return field.gather(connection, tournament)
