"""Who plays in a tournament, with which version, and in which order. Nothing else decides that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from arena.ratings import bradley_terry
from arena.ratings.evidence import Evidence
from arena.ratings.head_to_head import head_to_head
from arena.server.bots.actions import find_entrant
from arena.server.bots.queries import bots, entrants
from arena.server.bots.queries.bots import BotRow
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.bots.samples import HOUSE, baseline_version, find_bot_or_sample
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection
from arena.server.people.queries import users
from arena.server.tournaments.ladder import load_ladder
from arena.server.tournaments.queries import uploads
from arena.server.tournaments.queries.tournaments import Options, TournamentRow
from arena.server.tournaments.schemas import NewTournament
from arena.words.errors import ConflictError, UsageError
from referee.messages import Message
from referee.rules import Rules


class Entries(NamedTuple):
    """A field that is ready to be fixed."""

    version_ids: Sequence[int]
    gauntlet: Sequence[int] = ()
    """Positions in `version_ids`."""
    left_out: Mapping[int, Message] = {}
    """Why each of these bots, by id, does not play."""
    coach_in_bots: bool = False
    """Whether participants' bots may read the coach's networks."""
    unchecked: Sequence[int] = ()
    """The ids of versions that might not play without them. The field waits for their trials."""


def choose(
    connection: Connection, wanted: NewTournament, rules: Rules, options: Options
) -> tuple[Options, int | None]:
    """The options with the bots that were named, and the field's size if that is known already.

    It refuses now what `gather` would refuse at the start.
    """
    named = [find_entrant(connection, text) for text in wanted.bots]
    added = [find_entrant(connection, text) for text in wanted.also]
    baselines = [find_bot_or_sample(connection, text) for text in wanted.gauntlet]
    field = _joined(named, added)
    if named:
        _seat(field, baselines, rules, options)
    _refuse_remote(added, baselines, rules, options)
    chosen = replace(
        options,
        named_bots=[row.bot_id for row in named],
        named_versions=[
            row.version_id if "@" in text or wanted.at is None else None
            for row, text in zip(named, wanted.bots, strict=True)
        ],
        added_versions=[row.version_id for row in added],
        baselines=[row.version_id for row in baselines],
        group_name=None if wanted.group is None else users.find_group(connection, wanted.group),
    )
    return chosen, len(field) if named else None


def gather(connection: Connection, tournament: TournamentRow) -> Entries | None:
    """Each bot with the version that it had in time. None while one of those awaits its trial."""
    until, named = tournament.entries_until, tournament.named_bots
    assert until
    pinned = named and all(tournament.named_versions)
    if not pinned and _awaits_uploads(connection, tournament, until):
        return None

    entered = {row.bot_id: row for row in entrants.active_at(connection, until)}
    if named:
        choices = zip(named, tournament.named_versions, strict=True)
        found = [_with_id(connection, id) if id else entered.get(bot) for bot, id in choices]
        field = [row for row in found if row]
        absent = set(named) - {row.bot_id for row in field}
        candidates = [bot for bot in bots.listed(connection) if bot.id in absent]
        reasons = {bot.id: _why_left_out(bot, False, tournament) for bot in candidates}
    else:
        candidates = bots.listed(connection)
        if tournament.group_name is not None:
            of_group = users.bots_of_group(connection, tournament.group_name)
            candidates = [bot for bot in candidates if bot.name in of_group]
        reasons = {bot.id: _why_left_out(bot, bot.id in entered, tournament) for bot in candidates}
        field = [row for row in entered.values() if reasons.get(row.bot_id, "outside") is None]
    field = _joined(field, [_with_id(connection, id) for id in tournament.added_versions])
    coach_in_bots = load_config(connection).coach_in_bots
    if not coach_in_bots:
        needing = [row for row in field if row.coach == "needed"]
        reasons |= {
            row.bot_id: Message(
                "left_out_needs_coach",
                "It needs the coach's networks, which participants' bots may not use unless "
                "`coach_in_bots` is on.",
            )
            for row in needing
        }
        field = [row for row in field if row not in needing]
    if not named and tournament.format != "round-robin":
        field = _by_ladder(connection, field)

    left_out = {bot_id: reason for bot_id, reason in reasons.items() if reason}
    baselines = [_baseline(connection, version_id) for version_id in tournament.baselines]
    for row in [*field, *baselines]:
        left_out.pop(row.bot_id, None)
    refuse_if_needing_coach(baselines, coach_in_bots)
    doubtful = [] if coach_in_bots else [*field, *baselines]
    return _seat(field, baselines, tournament.rules, tournament)._replace(
        left_out=left_out,
        coach_in_bots=coach_in_bots,
        unchecked=[row.version_id for row in doubtful if row.coach != "unused"],
    )


def of_challenge(mine: EntrantRow, rival: EntrantRow, config: Config) -> Entries:
    """The rival is the gauntlet, and so fills every other seat."""
    refuse_if_needing_coach([mine, rival], config.coach_in_bots)
    entries = _seat([mine], [rival], config.rules, Options())
    return entries._replace(coach_in_bots=config.coach_in_bots)


def can_be_placed(row: EntrantRow, config: Config) -> bool:
    """Whether a version can play in a placement now, its own or another's."""
    has_all_it_needs = config.coach_in_bots or row.coach == "unused"
    return has_all_it_needs and row.online and not (row.remote and config.teams)


def refuse_if_needing_coach(rows: Sequence[EntrantRow], coach_in_bots: bool) -> None:
    """For bots that cannot be left out, and would forfeit every game."""
    for row in rows:
        if row.coach == "needed" and not coach_in_bots:
            raise ConflictError(
                "bot_needs_coach",
                "{bot} needs the coach's networks, which participants' bots may not use here. Its "
                "owner can hand in a version that plays without them.",
                bot=f"{row.bot}@{row.version}",
            )


def _awaits_uploads(connection: Connection, tournament: TournamentRow, until: datetime) -> bool:
    """One that starts at once need not wait for the web server's report: that came before it."""
    set_for_later = until > tournament.created_at + timedelta(seconds=1)
    if set_for_later and not uploads.all_heard(connection, until):
        return True
    return uploads.count_untried(connection, until, tournament.group_name) > 0


def _joined(field: Sequence[EntrantRow], added: Sequence[EntrantRow]) -> list[EntrantRow]:
    """The field, and then each added version that is not in it."""
    playing = {row.version_id for row in field}
    return [
        *field,
        *{row.version_id: row for row in added if row.version_id not in playing}.values(),
    ]


def _seat(
    field: Sequence[EntrantRow], baselines: Sequence[EntrantRow], rules: Rules, options: Options
) -> Entries:
    """These bots, and then the baselines that are not among them. Refuses what cannot be played."""
    by_id = {row.version_id: row for row in [*field, *baselines]}
    ids, gauntlet = list(by_id), dict.fromkeys(row.version_id for row in baselines)
    for place, row in enumerate(field):
        if ids[place : place + 1] != [row.version_id]:
            raise UsageError(
                "named_twice",
                "{bot}@{version} is named twice. Name each bot once.",
                bot=row.bot,
                version=row.version,
            )
    _refuse_remote(list(by_id.values()), baselines, rules, options)
    if gauntlet and len(ids) == len(gauntlet):
        raise ConflictError(
            "only_gauntlet", "Every bot is in the gauntlet, so none is left to run it. Add a bot."
        )
    if not gauntlet and len(ids) < rules.sides:
        names = [row.bot for row in field] or Message("no_bots", "none")
        raise ConflictError(
            "too_few_bots",
            "This tournament needs at least {needed} bots, and has {has}: {bots}. "
            "<command>Add one with `arena submit PATH`, such as `arena submit greedy`. "
            "<page /submit>Submit a bot",
            needed=rules.sides,
            has=len(ids),
            bots=names,
        )
    return Entries(ids, [ids.index(version_id) for version_id in gauntlet])


def _refuse_remote(
    field: Sequence[EntrantRow], baselines: Sequence[EntrantRow], rules: Rules, options: Options
) -> None:
    """A remote bot is one process that remembers, so some tables cannot have it."""
    for row in [*field, *baselines]:
        if row.remote and rules.teams:
            raise ConflictError(
                "remote_in_teams",
                "{bot} is remote, and would see both hands of its team.",
                bot=row.bot,
            )
        if row.remote and options.same_deals:
            raise ConflictError(
                "remote_on_same_deals",
                "{bot} is remote, so it cannot play on the same deals: its owner could learn the "
                "cards from another entrant's games. Leave it out, or have it submitted.",
                bot=row.bot,
            )
    for row in baselines:
        if row.remote and len({each.version_id for each in baselines}) < rules.sides - 1:
            raise ConflictError(
                "remote_in_two_seats",
                "{bot} is remote and cannot fill two seats. Add a baseline.",
                bot=row.bot,
            )


def _why_left_out(bot: BotRow, entered: bool, tournament: TournamentRow) -> Message | None:
    if bot.owner_revoked:
        return Message("left_out_revoked", "Its owner is revoked.")
    if bot.state == "retired":
        return Message("left_out_retired", "It is retired.")
    if bot.state == "rejected":
        return Message("left_out_rejected", "No version of it passed its trial.")
    if not entered:
        return Message("left_out_late", "It had no active version when the tournament was started.")
    if bot.kind == "remote" and tournament.same_deals:
        return Message(
            "left_out_remote_on_same_deals",
            "It is remote, and on the same deals its owner could learn the cards from another "
            "entrant's games.",
        )
    return (
        Message("left_out_remote", "It is remote, and would see both hands of its team.")
        if bot.kind == "remote" and tournament.rules.teams
        else None
    )


def _with_id(connection: Connection, version_id: int) -> EntrantRow:
    return entrants.with_ids(connection, [version_id])[0]


def _baseline(connection: Connection, version_id: int) -> EntrantRow:
    """Somebody may have taken a sample's name since the tournament was set."""
    row = _with_id(connection, version_id)
    if row.kind == "house" and not row.bot.endswith(HOUSE):
        return _with_id(connection, baseline_version(connection, row.bot))
    return row


def _by_ladder(connection: Connection, field: Sequence[EntrantRow]) -> list[EntrantRow]:
    """Best first, and then those with no rating, as they were."""
    games = load_ladder(connection, load_config(connection).ladder_key)
    evidence = Evidence(len(games.versions), games.matches)
    strength = bradley_terry.fit(evidence.entrants, head_to_head(evidence))
    rated = {
        row.version_id: strength[at] for at, row in enumerate(games.versions) if evidence.games[at]
    }
    return sorted(field, key=lambda row: -round(rated.get(row.version_id, -1e9), 6))
