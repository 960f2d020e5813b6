"""An arena with no processes: the real store and operations, with the workers' steps by hand."""

import io
from datetime import UTC, datetime

from arena.server.bots.queries import archives, bots, entrants, verdicts
from arena.server.core.config.queries import load_config
from arena.server.core.database import transaction
from arena.server.people.queries import users
from arena.server.people.schemas import Caller, NewTeam
from arena.server.people.teams import add_team
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import attempts, cutting, lifecycle, upkeep
from arena.server.tournaments.kinds.trial import draft_trial
from arena.server.tournaments.queries import leases
from arena.server.tournaments.schemas import NewTournament
from referee.messages import verbatim
from referee.plan.seating import seating
from referee.results import MatchResult, PlayedGame, Tally

ORGANISER = Caller(id=1, name="organiser", role="organiser")


def participant(name):
    with transaction() as connection:
        users.add(connection, name, name.casefold(), name.encode())
        return users.by_name(connection, name.casefold())


def caller(name):
    """As their next request would find them."""
    with transaction() as connection:
        return users.by_name(connection, name.casefold())


def team(name, *members):
    return add_team(ORGANISER, NewTeam(name=name, members=members))


def new_version(connection, name, owner, files):
    bot = bots.lock_or_add(connection, name, name.casefold(), owner.id, "hosted")
    archives.add(connection, files, io.BytesIO())
    return bot, bots.version_with(connection, bot.id, files)


def active_bot(name, owner=ORGANISER, files=None):
    """A version that is active without a trial. Returns its id."""
    with transaction() as connection:
        bot, version = new_version(connection, name, owner, files or name)
        bots.activate(connection, bot.id, version.id, datetime.now(UTC))
        return version.id


def upload(name, owner=ORGANISER, files="files", arrived_at=None):
    """A submission whose trial is queued."""
    with transaction() as connection:
        _, version = new_version(connection, name, owner, files)
        trial = lifecycle.create(connection, draft_trial(name, version.id, load_config(connection)))
        number = verdicts.add(connection, version.id, trial.id, arrived_at or datetime.now(UTC))
        return verdicts.find(connection, number)


def start(*names, **options):
    return tournaments.start(ORGANISER, NewTournament(bots=names, **{"games": 2, **options})).id


def take(tournament=None, seconds=60, runtimes=(), lane="any"):
    """Plan what is due, and lease a match: any, or one of this tournament."""
    upkeep.keep_up()
    with transaction() as connection:
        later = "UPDATE matches SET due_at = %s WHERE state = 'waiting' AND tournament_id <> %s"
        connection.execute("UPDATE matches SET due_at = now() WHERE state = 'waiting'")
        connection.execute(later, [datetime(9999, 1, 1, tzinfo=UTC), tournament])
        lease = leases.take(connection, "worker", seconds, leases.Abilities(True, runtimes), lane)
        return lease and cutting.share_out(connection, lease)


def save(lease, winner=0, faults=(), printed=""):
    """Store a result in which the bot at this place of the table wins every game."""
    sides = len(lease.entrants)
    games = []
    for number in lease.numbers:
        seated = seating(sides, number)
        scores = tuple(21 * (bot == winner) for bot in seated)
        places = tuple(1 + (bot != winner) for bot in seated)
        games.append(PlayedGame(number, number // sides, seated, b"", scores, places, faults))
    with transaction() as connection:
        field = entrants.of_tournament(connection, lease.tournament_id)
    ids = [field[position].version_id for position in lease.entrants]
    return attempts.save(lease, ids, MatchResult(games, [Tally(log=[printed]) for _ in ids]), 1000)


def play_out(tournament):
    while lease := take(tournament):
        assert save(lease)


def fail(tournament):
    """The arena fails at its first match until it gives up."""
    for _ in range(attempts.MOST_FAILURES):
        attempts.put_back(take(tournament), 1, verbatim("The index is down."))
