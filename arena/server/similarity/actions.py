"""Staff compare the bots of an assignment or a tournament."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.ratings.schemas import labels
from arena.server.assignments.queries import assignments
from arena.server.assignments.standing import standings
from arena.server.bots.queries import entrants
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.bots.samples import HOUSE_SAMPLES
from arena.server.core import doorbell
from arena.server.core.database import transaction
from arena.server.core.errors import ConflictError, ForbiddenError, NotFoundError
from arena.server.people.schemas import Caller
from arena.server.similarity import queries
from arena.server.similarity.pairs import Comparison, Work, most_alike_first
from arena.server.similarity.positions import NO_ANSWER
from arena.server.similarity.queries import Answers, Terms
from arena.server.similarity.schemas import Evidence, Similar
from arena.server.similarity.sources import earlier_work, stored_code
from arena.server.tournaments.queries import workers
from arena.server.tournaments.visibility import find_share

LONGEST_WAIT = 60
_UNFLAGGED = 50
_POLL_SECONDS = 0.2


class Field(NamedTuple):
    """The bots to compare, each with its authors."""

    name: str
    path: str
    """Of its page."""
    terms: Terms
    bots: Sequence[EntrantRow]


def of_tournament(caller: Caller, tournament_id: int) -> Field:
    caller.require_staff()
    with transaction() as connection:
        tournament = find_share(connection, tournament_id).tournament
        if tournament.entries_until:
            raise ConflictError(
                "nothing_to_compare_yet",
                "Tournament {id} has not begun, so it has no bots to compare.",
                id=tournament_id,
            )
        bots = entrants.of_tournament(connection, tournament_id)
    return Field(tournament.name, f"/tournaments/{tournament_id}", tournament, bots)


def of_assignment(caller: Caller, name: str) -> Field:
    """The entries that count now."""
    caller.require_staff()
    with transaction() as connection:
        assignment = assignments.find(connection, name)
        authors = defaultdict[int, list[int]](list)
        for team in standings(connection, assignment):
            if team.entry:
                authors[team.entry.version_id] += [author.id for author in team.authors]
        rows = entrants.with_ids(connection, authors)
    bots = [replace(row, authors=authors[row.version_id]) for row in rows]
    return Field(assignment.name, f"/assignments/{assignment.name}", assignment, bots)


def collect_answers(version_ids: Collection[int], terms: Terms, wait: float) -> Answers:
    """Have the workers ask those that were never asked, and wait for at most so many seconds."""
    until = time.monotonic() + wait
    with transaction() as connection:
        queries.add(connection, version_ids, terms, awaited=True)
        found = queries.answers(connection, version_ids, terms.rules)
        has_workers = workers.count_slots(connection) > 0
    if found.waiting and has_workers:
        doorbell.ring(doorbell.PLAY)
    while found.waiting and has_workers and time.monotonic() < until:
        time.sleep(_POLL_SECONDS)
        with transaction() as connection:
            found = queries.answers(connection, version_ids, terms.rules)
    return found


class Compared:
    """The whole field says what is rare, but an assistant sees only their own people's bots."""

    def __init__(
        self, caller: Caller, field: Field, wait: float = 0, also: bytes | None = None
    ) -> None:
        caller.require_staff()
        until = time.monotonic() + wait
        folders = {} if also is None else earlier_work(also)
        rows = [row for row in field.bots if row.digest and row.kind == "hosted"]
        ids, names = [row.version_id for row in rows], labels([(r.bot, r.version) for r in rows])
        collect_answers(ids, field.terms, 0)  # the workers begin while the code is read
        codes = [stored_code(row.digest) for row in rows if row.digest]
        answers = collect_answers(ids, field.terms, until - time.monotonic())
        with transaction() as connection:
            people = queries.author_names(connection)
            times = queries.upload_times(connection, ids)
        bots = [
            Work(
                name,
                code,
                answers.moves.get(row.version_id, b""),
                sorted(people[each] for each in row.authors if each in people),
            )
            for name, code, row in zip(names, codes, rows, strict=True)
        ]
        taken = {*names, *HOUSE_SAMPLES}
        earlier = [Work(n + "/" * (n in taken), code, kind="folder") for n, code in folders.items()]
        self._comparison = Comparison(bots, earlier, field.terms.rules)
        seen = [at for at, row in enumerate(rows) if any(map(caller.may_act_for, row.authors))]
        self._hidden = set(range(len(rows))) - set(seen)
        self._bots = [bots[at] for at in seen]
        self.uploads = {names[at]: (rows[at].version, times[ids[at]]) for at in seen}
        self._waiting = {names[at] for at in seen if ids[at] in answers.waiting}

    def listed(self) -> Similar:
        comparison = self._comparison
        found = (comparison.pair(*at) for at in comparison.pairs() if self._hidden.isdisjoint(at))
        alike = sorted((p for p in found if p.flagged or p.code or p.play), key=most_alike_first)
        mute = [bot.name for bot in self._bots if set(bot.answers) <= {NO_ANSWER}]
        return Similar(
            bots=len(self._bots),
            waiting=len(self._waiting),
            unanswered=[name for name in mute if name not in self._waiting],
            pairs=alike[: sum(pair.flagged for pair in alike) + _UNFLAGGED],
        )

    def evidence(self, a: str, b: str) -> Evidence:
        works = self._comparison.works
        at = [at for at, work in enumerate(works) if work.name in (a, b)]
        if not self._hidden.isdisjoint(at):
            raise ForbiddenError(
                "pair_not_yours", "One of these bots is not of your groups. Ask the organiser."
            )
        if len(at) == 2 and (at[0], at[1]) in self._comparison.pairs():
            return self._comparison.evidence(*at)
        raise NotFoundError(
            "no_such_pair", "{a} and {b} are not a pair that was compared.", a=a[:100], b=b[:100]
        )
