"""Erasing people: their names, ids, code and logs go, and the games that they played stay.

What is a teammate's work too stays while that teammate does.
"""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count

from arena.server.admin.queries import erasure, storage
from arena.server.admin.schemas import Erased, ErasedMany, Erasing, Erasure, Title
from arena.server.assignments.queries import assignments
from arena.server.bots.queries import bots, entrants
from arena.server.class_lists.columns import plain
from arena.server.core import doorbell, locks
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import ConflictError, InvalidError
from arena.server.people.actions import find_member
from arena.server.people.queries import teams, users
from arena.server.people.schemas import Caller, Person
from arena.server.tournaments import lifecycle
from arena.server.tournaments.queries import tournaments
from arena.server.tournaments.queries.tournaments import TournamentRow
from arena.server.tournaments.visibility import find_tournament
from arena.words.names import check_name
from referee.messages import Message

_SHORTEST_WORD = 3  # an id such as 1 is not what "Round 1" speaks of
_PARTICLES = {"del", "las", "los", "van", "von", "der"}


@locks.retried
def erase_user(caller: Caller, name: str) -> Erased:
    """Refused while a named tournament may yet play a bot of theirs, since it must end whole."""
    caller.require_organiser()
    with transaction() as connection:
        locks.alone(connection)  # an upload on its way lands before this, or never
        user = find_member(connection, name)
        done = Erased(name=user.name, placeholder=f"erased#{user.id}")
        tables = _erase_all(connection, [user], done)
    done.warning = _clear_files(tables)
    return done


@locks.retried
def erase_many(caller: Caller, wanted: Erasing) -> ErasedMany:
    """All of them, or if any is refused none."""
    caller.require_organiser()
    if bool(wanted.group) == wanted.all:
        raise InvalidError(
            "erase_whom",
            "Say whom to erase. <command>Give one of a NAME, --group and --all.",
        )
    with transaction() as connection:
        locks.alone(connection)
        if wanted.group:
            group = users.find_group(connection, wanted.group)
            people = [each for each in users.members(connection).values() if group in each.groups]
        else:
            people = [
                *(users.members(connection) | users.members(connection, "assistant")).values()
            ]
        done = ErasedMany(names=[each.name for each in people])
        tables = _erase_all(connection, [find_member(connection, n) for n in done.names], done)
    done.warning = _clear_files(tables)
    return done


def _erase_all(connection: Connection, people: list[Caller], done: Erasure) -> list[str]:
    """Fills in `done`. Returns the tables whose files still hold them."""
    leaving = [each.id for each in people]
    for user in people:
        _erase(connection, user, leaving, done)
    done.titles = sorted({each.id: each for each in done.titles}.values(), key=lambda t: t.id)
    erasure.remove_leftovers(connection)
    storage.ask_for_eviction(connection)
    return erasure.tables_to_rewrite(connection)


def _erase(connection: Connection, user: Caller, leaving: list[int], done: Erasure) -> None:
    person = users.find_person(connection, user.id)
    done.titles += titles_naming(connection, user.id, person)
    teams.end_tokens_on_leaving(connection, user.id, new_team=None)
    if heir := next((each for each in user.team_ids if each not in leaving), None):
        for bot_id, name in erasure.pass_on_bots(connection, user.id, heir).items():
            if _has_any(name, _words_naming(person)):
                name = next(
                    each
                    for each in map("team-{}".format, count(bot_id))
                    if bots.rename_bot(connection, bot_id, each)
                )
            erasure.forget_former_names(connection, bot_id)
            done.passed_on[name] = users.find_person(connection, heir).name

    versions = erasure.versions_to_erase(connection, user.id, leaving)
    ids = erasure.unsettled_tournaments(connection, user.id, versions)
    unsettled = [tournaments.get(connection, each) for each in ids]
    _refuse_if_needed(connection, user, unsettled)
    own = [bot for bot in bots.owned_by(connection, user.id) if bot.owner_id == user.id]
    for bot in own:
        bots.activate(connection, bot.id, None, datetime.now(UTC))
    for tournament in unsettled:
        _withdraw(connection, tournament, {bot.id for bot in own})
    erasure.erase(connection, user.id, versions)
    for bot in own:
        bots.rename_bot(connection, bot.id, f"erased#{bot.id}")
    done.bots += [bot.name for bot in own]


def _refuse_if_needed(connection: Connection, user: Caller, unsettled: list[TournamentRow]) -> None:
    if named := [row.id for row in unsettled if row.kind == "named" and not row.revealed]:
        raise ConflictError(
            "erasure_must_wait",
            "Tournament {id} has yet to play a bot of {name}'s. Let it finish, or cancel it, "
            "and then erase them. "
            "<page /tournaments/{id}>See the tournament",
            name=user.name,
            id=named[0],
        )
    if needing := assignments.needing_bot_of(connection, user.id):
        raise ConflictError(
            "erasure_of_a_baseline",
            "A bot of {name}'s is a baseline of {assignments}. Release that, or give it "
            "another baseline, and then erase them.",
            name=user.name,
            assignments=needing,
        )


def _clear_files(tables: list[str]) -> Message | None:
    """Once the erasure is stored. Returns a warning if that fails."""
    doorbell.ring(doorbell.PLAN)
    if erasure.rewrite(tables):
        return None
    return Message(
        "erasure_left_in_files",
        "PostgreSQL's files could not be written anew, as during a backup or on a full disk, "
        "so they may still hold the deleted rows. Restoring a new backup into a new home "
        "leaves none.",
    )


def _withdraw(connection: Connection, tournament: TournamentRow, bot_ids: set[int]) -> None:
    """Another bot's placement goes on without them. Anything else is called off."""
    field = entrants.of_tournament(connection, tournament.id)
    positions = [at for at, row in enumerate(field) if row.bot_id in bot_ids]
    if tournament.kind == "placement" and 0 not in positions:
        match_ids = erasure.unfinished_matches(connection, tournament.id, positions)
        lifecycle.drop(connection, tournament, match_ids)
    elif not tournament.revealed:
        lifecycle.cancel(connection, tournament)


def titles_naming(connection: Connection, user_id: int, person: Person) -> list[Title]:
    """Those with any word of their name, their id or e-mail, or a bot of theirs that was chosen.

    Only the organiser can tell whether "Final de julio" speaks of Julio.
    """
    own = _words_naming(person)
    return [
        Title(id=each.id, name=each.name)
        for each in erasure.titles_with_bots_of(connection, user_id)
        if _has_any(each.name, (*own, *each.bots))
    ]


def _words_naming(person: Person) -> set[str]:
    own = {word for word in _spaced(person.name).split() if len(word) >= _SHORTEST_WORD}
    own = (own - _PARTICLES) | {person.name}
    return own | {
        each for each in (person.id, person.email) if each and len(each) >= _SHORTEST_WORD
    }


def _has_any(text: str, phrases: Iterable[str]) -> bool:
    return any(_spaced(each) in _spaced(text) for each in phrases)


def checked_title(name: str) -> str:
    return check_name(name, "tournament", reserved="", longest=80)


def rename_tournament(caller: Caller, tournament_id: int, name: str) -> Title:
    caller.require_organiser()
    name = checked_title(name)
    with transaction() as connection:
        if find_tournament(connection, tournament_id, lock=True).kind != "named":
            raise ConflictError(
                "only_own_tournaments_renamed",
                "{id} is a trial, a placement or a challenge, which is named after its bots.",
                id=tournament_id,
            )
        erasure.rename_tournament(connection, tournament_id, name)
    erasure.rewrite(["tournaments"])  # the old name may be that of somebody who was erased
    return Title(id=tournament_id, name=name)


def _spaced(text: str) -> str:
    """Its words, so that one is found in another only whole."""
    words = re.findall(r"[^\W_]+", plain(text)) or [text]
    return f" {' '.join(words)} "
