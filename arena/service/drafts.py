"""What the organiser asks for, checked, as the draft of a named tournament."""

import sys

from arena.service.bots import find_entrant
from arena.service.errors import InvalidError
from arena.service.samples import find_bot_or_sample
from arena.service.starts import start_of
from arena.shapes.config import Config
from arena.shapes.terms import Terms
from arena.shapes.tournaments import NewTournament
from arena.store import groups
from arena.store.config import load_config
from arena.store.database import Connection
from arena.store.tournaments import Options
from arena.tournaments import field
from arena.tournaments.formats.choice import format_named
from arena.tournaments.formats.format import Field
from arena.tournaments.kinds.kind import Draft
from arena.words.names import check_name
from referee.messages import Message
from referee.plan.errors import checked_rules
from referee.plan.matches import TimeControl, even_games
from referee.rules.options import TEAM_PLAYERS, Rules, with_implied

_TERMS = set(Terms.model_fields)
_NAMES = {"round-robin": "Round robin", "knockout": "Knockout", "swiss": "Swiss"}


def draft_named(connection: Connection, wanted: NewTournament) -> Draft:
    """Whatever can be refused now is, so that a tournament set for later does not fail then."""
    name = "Gauntlet" if wanted.gauntlet else _NAMES[wanted.format]
    if wanted.name is not None:
        name = check_name(wanted.name, "tournament", reserved="", longest=80)
    config = load_config(connection)
    rules, clock = _terms(wanted, config)
    games = even_games(wanted.games, rules)
    _refuse_clashing_options(wanted)

    named = [find_entrant(connection, text) for text in wanted.bots]
    added = [find_entrant(connection, text) for text in wanted.also]
    baselines = [find_bot_or_sample(connection, text) for text in wanted.gauntlet]
    options = Options(
        format=wanted.format,
        swiss_stages=wanted.stages,
        playoff=wanted.playoff,
        same_deals=wanted.same_deals,
        private=wanted.same_deals if wanted.private is None else wanted.private,
        group_name=None if wanted.group is None else groups.find(connection, wanted.group),
        at_closing=(wanted.at or "").strip().lower() == "closing",
        named_bots=[row.bot_id for row in named],
        named_versions=[
            row.version_id if "@" in text or wanted.at is None else None
            for row, text in zip(named, wanted.bots, strict=True)
        ],
        added_versions=[row.version_id for row in added],
        baselines=[row.version_id for row in baselines],
    )
    if named:
        named = field.joined(named, added)
        field.seat(named, baselines, rules, options)
    field.refuse_remote(added, baselines, rules, options)
    format = format_named(wanted.format, wanted.stages, wanted.playoff)
    format.check(Field(len(named) or sys.maxsize, rules.sides, games))
    until = start_of(connection, wanted, options, config)
    return Draft("named", name, rules, clock, games, None, until, options, seed=wanted.seed)


def _refuse_clashing_options(wanted: NewTournament) -> None:
    if wanted.gauntlet and (wanted.format != "round-robin" or wanted.playoff):
        raise InvalidError(Message("gauntlet_is_a_format"))
    if wanted.same_deals and not wanted.gauntlet:
        raise InvalidError(Message("same_deals_need_gauntlet"))
    if wanted.bots and wanted.group is not None:
        raise InvalidError(Message("group_or_bots"))


def _terms(wanted: NewTournament, config: Config) -> tuple[Rules, TimeControl]:
    """The arena's rules and clock, but for what was chosen."""
    chosen = with_implied(wanted.model_dump(include=wanted.model_fields_set & _TERMS))
    if chosen.get("players", TEAM_PLAYERS) != TEAM_PLAYERS:
        chosen.setdefault("teams", False)
    terms = config.model_dump(include=_TERMS) | chosen
    clock = TimeControl(terms.pop("move_time"), terms.pop("bank"))
    return checked_rules(terms), clock
