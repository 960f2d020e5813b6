"""The versions that play in tournaments, with what playing and ranking need to know of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from arena.server.core.database import Connection
from arena.server.core.rows import column, fetch
from arena.server.people.queries.callers import charges_of

BotKind = Literal["hosted", "remote", "house"]
CoachUse = Literal["unused", "unknown", "checking", "needed"]
"""Unknown of a participant's version that has played only where it could read the networks."""
ONLINE = "(b.kind <> 'remote' OR coalesce(b.seen_at > now() - interval '3 s', false))"
"""Whether bot `b` can play now. The public referee notes its guests every second."""
# Two named tournaments have one secret, and so the same deals, only if they have one seed.
IS_HANDED_BACK = """(
    t.kind = 'named' AND t.same_deals AND t.state = 'finished' AND NOT (t.seeded AND EXISTS (
        SELECT FROM tournaments other
        WHERE other.secret = t.secret AND other.state IN ('queued', 'running', 'failed'))))"""
"""Whether tournament `t` is a grading whose deals nobody has still to play."""

_CHARGES = charges_of("%(reader)s::bigint")
OWN_ENTRIES = f"""
    SELECT e.position, e.version_id FROM entrants e
    WHERE e.tournament_id = t.id AND NOT e.gauntlet AND (
        {IS_HANDED_BACK} AND e.authors && ({_CHARGES} || %(reader)s::bigint)
        OR EXISTS (
            SELECT FROM assignment_authors f JOIN assignments a ON a.id = f.assignment_id
            WHERE f.grading_id = t.id AND (f.user_id = ANY({_CHARGES})
                  OR f.user_id = %(reader)s AND a.released_at IS NOT NULL)))"""
"""The entrants of `t` whose games the reader may read. Not a baseline: it has met everyone.

An assignment's grading is its authors' only from the release, and their assistants' at once."""


@dataclass(frozen=True)
class EntrantRow:
    version_id: int
    version: int
    digest: str | None
    bot_id: int
    bot: str
    kind: BotKind
    owner: str
    active: bool
    online: bool
    needs_sandbox: bool
    coach: CoachUse
    runtimes: list[str]
    seconds_per_move: float
    """In its trial."""
    packages_mb: int | None
    """Its own cap on packages, if it has one."""
    gauntlet: bool = False
    counts: bool | None = None
    """Whether its result is its owner's mark. None where that was not settled before play."""
    authors: Sequence[int] = ()
    """The ids of its owner's team when it was entered."""

    @property
    def remote(self) -> bool:
        return self.kind == "remote"


_COLUMNS = f"""
    v.id AS version_id, v.number AS version, v.digest, b.id AS bot_id, b.name AS bot, b.kind,
    u.name AS owner, b.active_version_id IS NOT DISTINCT FROM v.id AS active,
    {ONLINE} AS online, v.coach, v.runtimes, v.seconds_per_move, v.packages_mb,
    b.kind = 'hosted' AND u.role <> 'organiser' AS needs_sandbox"""
_TABLES = "versions v JOIN bots b ON b.id = v.bot_id JOIN users u ON u.id = b.owner_id"


def counting_first(until: str = "'infinity'") -> str:
    """Orders a person's versions `v` of bots `b`: the last one handed in or chosen is the first.

    A remote bot gives way, since a grading leaves it out.
    """
    return f"""b.kind = 'remote', (
        SELECT max(chosen_at) FROM activations
        WHERE bot_id = b.id AND version_id = v.id AND chosen_at <= {until}) DESC NULLS LAST, v.id"""


def settle_who_counts(connection: Connection, tournament_id: int, until: datetime) -> None:
    """One entrant of each team, by their choices up to this moment."""
    query = f"""
        UPDATE entrants SET counts = position IN (
            SELECT DISTINCT ON (e.authors) e.position
            FROM {_TABLES} JOIN entrants e ON e.version_id = v.id
            WHERE e.tournament_id = %(id)s AND NOT e.gauntlet
            ORDER BY e.authors, {counting_first("%(until)s")})
        WHERE tournament_id = %(id)s"""
    connection.execute(query, {"id": tournament_id, "until": until})


def of_tournament(connection: Connection, tournament_id: int) -> list[EntrantRow]:
    """In the order of their positions."""
    query = f"""SELECT {_COLUMNS}, e.gauntlet, e.counts, e.authors
                FROM {_TABLES} JOIN entrants e ON e.version_id = v.id
                WHERE e.tournament_id = %s ORDER BY e.position"""
    return _rows(connection, query, tournament_id)


def active(connection: Connection) -> list[EntrantRow]:
    """In the order of their names, so that a seed does not depend on who submitted first."""
    query = f"""SELECT {_COLUMNS} FROM {_TABLES}
                WHERE b.active_version_id = v.id AND b.kind <> 'house'
                ORDER BY b.name_key COLLATE "C" """
    return _rows(connection, query)


def with_ids(connection: Connection, version_ids: Collection[int]) -> list[EntrantRow]:
    query = f"SELECT {_COLUMNS} FROM {_TABLES} WHERE v.id = ANY(%s) ORDER BY v.id"
    return _rows(connection, query, list(version_ids))


def playable_versions(connection: Connection, name_key: str) -> list[EntrantRow]:
    """A bot's versions that have passed a trial or need none."""
    query = f"""
        SELECT {_COLUMNS} FROM {_TABLES}
        WHERE b.name_key = %s AND b.kind <> 'house'
          AND (b.kind = 'remote' OR b.active_version_id = v.id
               OR EXISTS (SELECT FROM submissions WHERE version_id = v.id AND state = 'active'))
        ORDER BY v.number"""
    return _rows(connection, query, name_key)


def active_at(connection: Connection, moment: datetime) -> list[EntrantRow]:
    """The version that each bot had chosen by then, in the order of `active`."""
    query = f"""
        SELECT {_COLUMNS} FROM {_TABLES}
        WHERE v.id = (SELECT version_id FROM activations WHERE bot_id = b.id AND chosen_at <= %s
                      ORDER BY chosen_at DESC LIMIT 1)
        ORDER BY b.name_key COLLATE "C" """
    return _rows(connection, query, moment)


def team_authors(connection: Connection, tournament_id: int | None) -> dict[str, list[str]]:
    """By name, the bots that several people share: as they entered a tournament, or else now."""
    pairs = (
        """entrants e JOIN versions v ON v.id = e.version_id JOIN bots b ON b.id = v.bot_id
           JOIN users u ON u.id = ANY(e.authors) WHERE e.tournament_id = %(id)s"""
        if tournament_id
        else "bots b JOIN users owner ON owner.id = b.owner_id JOIN users u ON u.team = owner.team"
    )
    query = f"""SELECT b.name, array_agg(DISTINCT u.name) AS authors FROM {pairs}
                GROUP BY b.name HAVING count(DISTINCT u.name) > 1"""
    return {row["name"]: row["authors"] for row in connection.execute(query, {"id": tournament_id})}


def mark_seen(connection: Connection, bot_ids: Collection[int]) -> None:
    """Note that these remote bots are connected. A row that is being changed waits a beat."""
    query = """UPDATE bots SET seen_at = now() WHERE id IN
               (SELECT id FROM bots WHERE id = ANY(%s) FOR NO KEY UPDATE SKIP LOCKED)"""
    connection.execute(query, (list(bot_ids),))


def _rows(connection: Connection, query: str, *values: object) -> list[EntrantRow]:
    return fetch(connection, EntrantRow, query, values)


def own_positions(connection: Connection, tournament_id: int, reader_id: int) -> list[int]:
    query = f"""SELECT own.position FROM tournaments t, LATERAL ({OWN_ENTRIES}) own
                WHERE t.id = %(id)s"""
    return column(connection, query, {"id": tournament_id, "reader": reader_id})
