"""Games, and what bots said of their moves. Only those of finished matches are ever read."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from psycopg.rows import tuple_row
from psycopg.types.json import Jsonb

from arena.server.core.database import Connection, Row
from arena.server.core.rows import column, fetch, one
from arena.server.tournaments.schemas import Game
from referee.plan.ids import GameId
from referee.results import Fault, Note, PlayedGame

_SIDES = """
    FROM unnest(g.seating) WITH ORDINALITY AS seated (bot, side)
    JOIN entrants e ON (e.tournament_id, e.position) = (m.tournament_id, m.entrants[bot + 1])
    JOIN versions v ON v.id = e.version_id JOIN bots b ON b.id = v.bot_id ORDER BY side"""
_LISTED = f"""
    concat_ws('-', m.tournament_id, m.number, g.number) AS id, g.scores, g.places,
    ARRAY(SELECT b.name {_SIDES}) AS sides, ARRAY(SELECT v.number {_SIDES}) AS versions,
    ARRAY(SELECT EXISTS (SELECT FROM jsonb_array_elements(g.faults) AS fault
                         WHERE mod((fault->'seat')::int, cardinality(g.seating)) + 1 = side)
          {_SIDES}) AS faulted"""


def insert(
    connection: Connection, match_id: int, games: Sequence[PlayedGame], version_ids: Sequence[int]
) -> None:
    """`version_ids` are in the order of the match's table."""
    query = """COPY games (match_id, number, block, seating, rounds, scores, places, faults)
               FROM STDIN (FORMAT binary)"""
    with connection.cursor().copy(query) as copy:
        copy.set_types(["int8", "int4", "int4", "int2[]", "bytea", "int2[]", "int2[]", "jsonb"])
        for game in games:
            number, block, seating, rounds, scores, places, faults, _ = game
            stored = [_stored(f, version_ids[game.bot_at(f.seat)]) for f in faults]
            results = [*scores], [*places], Jsonb(stored) if stored else None
            copy.write_row((match_id, number, block, [*seating], rounds, *results))


def _stored(fault: Fault, version_id: int) -> dict[str, Any]:
    place = {"seat": fault.seat, "kind": fault.kind, "round": fault.round, "move": fault.move}
    return {**place, "detail": fault.detail.as_json(), "version_id": version_id}


def of_match(connection: Connection, match_id: int, number: int | None = None) -> list[PlayedGame]:
    """All of its games, or just one. Their faults come without the private details."""
    query = """SELECT number, block, seating, rounds, scores, places, faults FROM games
               WHERE match_id = %s AND number = coalesce(%s, number) ORDER BY number"""
    cursor = connection.cursor(row_factory=tuple_row, binary=True)
    return [
        PlayedGame(game, block, tuple(seating), rounds, tuple(scores), tuple(places), _faults(raw))
        for game, block, seating, rounds, scores, places, raw in cursor.execute(
            query, [match_id, number]
        )
    ]


def _faults(stored: list[Row] | None) -> tuple[Fault, ...]:
    return tuple(Fault(f["seat"], f["kind"], f["round"], f["move"]) for f in stored or ())


def listed(
    connection: Connection,
    tournament_id: int,
    positions: Sequence[int],
    numbers: Sequence[int],
    only_of: Sequence[int] | None,
    limit: int,
    offset: int,
) -> tuple[list[Game], int]:
    """A page of the games in which all of these entrants played, and how many there are.

    With `numbers`, only of those matches; with `only_of`, only where one of those played.
    """
    matches = """
        SELECT id, tournament_id, number, entrants, games,
               sum(games) OVER (ORDER BY number) - games AS before
        FROM matches
        WHERE tournament_id = %(id)s AND state = 'finished' AND NOT pruned
          AND entrants @> %(positions)s::int[]
          AND (%(only_of)s::int[] IS NULL OR entrants && %(only_of)s::int[])
          AND (%(numbers)s::numeric[] IS NULL OR number = ANY(%(numbers)s::numeric[]))"""
    query = f"""
        SELECT {_LISTED} FROM ({matches}) m JOIN games g ON g.match_id = m.id
        WHERE m.before + m.games > %(first)s AND m.before < %(end)s
          AND m.before + g.number >= %(first)s AND m.before + g.number < %(end)s
        ORDER BY m.number, g.number"""
    values = {
        "id": tournament_id,
        "positions": [*positions],
        "numbers": [*numbers] or None,
        "only_of": only_of,
        "first": offset,
        "end": offset + limit,
    }
    total = one(connection, f"SELECT coalesce(sum(games), 0) AS n FROM ({matches}) m", values)
    return fetch(connection, Game, query, values), int(total["n"])


def nth_win(
    connection: Connection, tournament_id: int, numbers: Sequence[int], position: int, n: int
) -> str | None:
    """The id of an entrant's nth win in these matches, counting from 1."""
    query = """
        SELECT concat_ws('-', m.tournament_id, m.number, g.number)
        FROM matches m JOIN games g ON g.match_id = m.id
        WHERE m.tournament_id = %s AND m.number = ANY(%s) AND m.state = 'finished' AND 1 = g.places[
            array_position(g.seating, (array_position(m.entrants, %s::int) - 1)::smallint)]
        ORDER BY m.number, g.number OFFSET %s LIMIT 1"""
    return next(iter(column(connection, query, [tournament_id, [*numbers], position, n - 1])), None)


def worst_losses(connection: Connection, version_id: int, matches: int, limit: int) -> list[Game]:
    """By margin, among so many of the version's latest matches outside private tournaments."""
    query = f"""
        WITH recent AS (
            SELECT m.*, array_position(m.entrants, e.position) - 1 AS own
            FROM entrants e JOIN tournaments t ON t.id = e.tournament_id AND t.kind <> 'trial'
            JOIN matches m ON m.tournament_id = t.id AND e.position = ANY(m.entrants)
            WHERE e.version_id = %s AND m.state = 'finished' AND NOT t.private
            ORDER BY m.finished_at DESC LIMIT %s
        ), worst AS (
            SELECT g.match_id, g.number, g.scores[array_position(g.places, 1::smallint)]
                   - g.scores[array_position(g.seating, m.own::smallint)] AS margin
            FROM recent m JOIN games g ON g.match_id = m.id WHERE g.faults IS NULL
            ORDER BY margin DESC, g.match_id DESC, g.number LIMIT %s
        )
        SELECT {_LISTED} FROM worst JOIN games g USING (match_id, number)
        JOIN matches m ON m.id = g.match_id WHERE margin > 0 ORDER BY margin DESC"""
    return fetch(connection, Game, query, [version_id, matches, limit])


def insert_notes(
    connection: Connection, match_id: int, games: Sequence[PlayedGame], version_ids: Sequence[int]
) -> None:
    """`version_ids` are in the order of the match's table."""
    said = defaultdict(list)
    for game in games:
        for note in game.notes:
            version_id = version_ids[game.bot_at(note.seat)]
            text = note.text.replace("\0", "\\x00")  # which PostgreSQL cannot hold
            said[game.number, version_id].append(note._replace(text=text))
    if said:
        query = "INSERT INTO notes (match_id, game, version_id, notes) VALUES (%s, %s, %s, %s)"
        rows = [(match_id, *place, Jsonb(notes)) for place, notes in said.items()]
        connection.cursor().executemany(query, rows)


def notes_of_game(connection: Connection, game: GameId, owner_ids: list[int] | None) -> list[Note]:
    """Those of these owners' bots, or with None of all, in the order of play."""
    query = """
        SELECT n.notes FROM notes n JOIN matches m ON m.id = n.match_id
        JOIN versions v ON v.id = n.version_id JOIN bots b ON b.id = v.bot_id
        WHERE (m.tournament_id, m.number, n.game) = (%s, %s, %s) AND m.state = 'finished'
          AND coalesce(b.owner_id = ANY(%s::bigint[]), true)"""
    found = column(connection, query, (game.tournament, game.match, game.game, owner_ids))
    notes = [Note(*each) for of_a_bot in found for each in of_a_bot]
    return sorted(notes, key=lambda note: (note.round, note.move))
