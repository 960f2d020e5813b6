"""A named tournament: the organiser starts it, with the bots that they name or with all."""

from arena.server.core.database import Connection
from arena.server.tournaments import field
from arena.server.tournaments.formats import format_named
from arena.server.tournaments.formats.format import Format
from arena.server.tournaments.kinds.kind import Kind
from arena.server.tournaments.queries.policy import Urgency
from arena.server.tournaments.queries.tournaments import TournamentRow


class Named(Kind):
    urgency = Urgency.AWAITED

    def format(self, tournament: TournamentRow) -> Format:
        limits = tournament.budget, tournament.minutes
        return format_named(tournament.format, tournament.swiss_stages, tournament.playoff, *limits)

    def entries(self, connection: Connection, tournament: TournamentRow) -> field.Entries | None:
        return field.gather(connection, tournament)
