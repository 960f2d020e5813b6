"""A placement: the small tournament that puts a newly active version on the ladder."""

import random
from collections.abc import Iterator, Sequence
from math import factorial

from arena.server.bots.queries import entrants
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.bots.samples import house_version
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection
from arena.server.tournaments.field import Entries, can_be_placed
from arena.server.tournaments.formats.format import Field, Format, Stage
from arena.server.tournaments.formats.one_stage import AgainstEach
from arena.server.tournaments.kinds.kind import Draft, Kind, back_off, short_matches
from arena.server.tournaments.queries import ladder
from arena.server.tournaments.queries.policy import Urgency
from arena.server.tournaments.queries.tournaments import TournamentRow
from referee.messages import Message
from referee.plan.matches import MatchPlan

_HOUSE = ("greedy", "heuristic", "random")
_FEWEST_GAMES_A_TABLE = 20  # starting the bots costs as much as hundreds of quick games
_LONGEST_WAIT_SECONDS = 600


class Placement(Kind):
    urgency = Urgency.BACKGROUND
    for_first_entrant = True
    skips_absent = True

    def format(self, tournament: TournamentRow) -> Format:
        return AgainstEach()

    def plan(
        self, tournament: TournamentRow, entrants: Sequence[EntrantRow], stage: Stage
    ) -> Iterator[MatchPlan]:
        return short_matches(stage, entrants, tournament.rules)

    def ended(
        self, connection: Connection, tournament: TournamentRow, objection: Message | None
    ) -> float | None:
        newcomer, *rivals = entrants.of_tournament(connection, tournament.id)
        field = Field(1 + len(rivals), tournament.rules.sides, tournament.games_per_table)
        # A remote bot must play all of its games, or it could leave while it is ahead.
        enough = AgainstEach().expected_games(field) if newcomer.remote else 1
        placed = tournament.state == "finished" and tournament.games_played >= enough
        if tournament.state != "failed" and (placed or not newcomer.active):
            return None
        earlier = ladder.count_placements(connection, newcomer.version_id) - 1
        return back_off(tournament.retries + earlier, _LONGEST_WAIT_SECONDS)

    def replace(self, connection: Connection, tournament: TournamentRow) -> None:
        newcomer = entrants.of_tournament(connection, tournament.id)[0]
        ladder.unmark_placed(connection, newcomer.version_id, tournament.ladder_key)


def newcomers(connection: Connection, config: Config) -> list[EntrantRow]:
    """The active versions that are due a placement and could play it now."""
    unplaced = ladder.unplaced(connection, config.ladder_key) if config.placement_games else []
    waiting = entrants.with_ids(connection, unplaced) if unplaced else []
    return [each for each in waiting if can_be_placed(each, config)]


def draft_placement(connection: Connection, newcomer: EntrantRow, config: Config) -> Draft:
    """The newcomer's placement, against as many of the other active bots as its games allow."""
    rules, budget = config.rules, config.placement_games
    unit, seats = factorial(rules.sides), rules.sides - 1
    others = [each for each in entrants.active(connection) if each.bot_id != newcomer.bot_id]
    rivals = [each.version_id for each in others if can_be_placed(each, config)]
    random.shuffle(rivals)
    # An older rival first: newcomers that met only each other could not be compared with the rest.
    if older := next((each for each in rivals if each < newcomer.version_id), None):
        rivals.sort(key=lambda each: each != older)
    if len(rivals) < seats:
        rivals += [house_version(connection, name) for name in _HOUSE[: seats - len(rivals)]]
    del rivals[seats * max(budget // max(unit, _FEWEST_GAMES_A_TABLE), 1) :]
    tables = -(-len(rivals) // seats)
    return Draft(
        "placement",
        f"{newcomer.bot}@{newcomer.version}",
        rules,
        config.clock,
        games_per_table=max(budget // tables // unit, 1) * unit,
        entries=Entries([newcomer.version_id, *rivals], coach_in_bots=config.coach_in_bots),
        ladder_key=config.ladder_key,
    )
