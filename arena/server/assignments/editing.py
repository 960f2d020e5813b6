"""Checks what a teacher asks of an assignment, and turns it into what is stored."""

from datetime import datetime
from typing import Any

from arena.server.assignments.entering import already_released
from arena.server.assignments.queries import assignments
from arena.server.assignments.queries.assignments import AssignmentRow
from arena.server.assignments.scale import Scale
from arena.server.assignments.schemas import NO_ASSIGNMENT, AssignmentChange
from arena.server.bots.queries import entrants
from arena.server.bots.samples import find_bot_or_sample
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Terms
from arena.server.core.database import Connection
from arena.server.core.errors import ConflictError, InvalidError
from arena.server.people.deadline import is_late
from arena.server.people.queries import users
from arena.server.tournaments.actions import chosen_terms
from arena.server.tournaments.field import refuse_if_needing_coach
from arena.words.names import check_name, name_key
from arena.words.times import parse_time, parse_time_or_never
from referee.plan.errors import PlanError
from referee.plan.matches import even_games

_AFTER_RELEASE = {"name", "name_key", "scale", "penalty", "pass_mark"}


def columns_for(
    connection: Connection, wanted: AssignmentChange, before: AssignmentRow | None = None
) -> dict[str, Any]:
    """All that a new one stores but its secret, or those of an old one's columns that change."""
    given = wanted.model_fields_set if before else set(AssignmentChange.model_fields)
    config, found = load_config(connection), dict[str, Any]()
    if "name" in given:
        found["name"] = _free_name(connection, wanted.name, before)
        found["name_key"] = name_key(found["name"])
    if "closes" in given:
        found["closes_at"] = parse_time(wanted.closes, config.zone)
    for key, column in (("opens", "opens_at"), ("late_until", "late_until")):
        if key in given:
            found[column] = parse_time_or_never(getattr(wanted, key) or "", config.zone)
    if "scale" in given:
        found["scale"] = str(Scale.parse(wanted.scale))
    if "group" in given:
        found["group_name"] = users.find_group(connection, wanted.group) if wanted.group else None
    if "against" in given:
        found["baselines"] = _baselines(connection, wanted.against, before)
    if "allow_coach" in given:
        found["coach_in_bots"] = wanted.allow_coach
    found |= {
        key: getattr(wanted, key) for key in ("penalty", "pass_mark", "games") if key in given
    }

    old = vars(before) if before else {}
    try:
        rules, clock = chosen_terms(wanted, Terms(**before.terms) if before else config)
        found["games"] = even_games((old | found)["games"], rules)
    except PlanError as error:
        raise InvalidError(error.message) from None
    found["terms"] = {**rules.as_dict(), **vars(clock)}
    changes = {key: value for key, value in found.items() if not before or old[key] != value}
    if before:
        _refuse_unfair(connection, before, changes)
    _check(connection, old | changes, "penalty" in changes)
    return changes


def _free_name(connection: Connection, typed: str, own: AssignmentRow | None) -> str:
    name = check_name(typed, "assignment", reserved="/\\", longest=80)
    others = {each.name_key for each in assignments.listed(connection) if each != own}
    if name_key(name) in {*others, NO_ASSIGNMENT}:
        raise ConflictError(
            "assignment_name_taken", "The name {name} is taken. Choose another.", name=name
        )
    return name


def _baselines(connection: Connection, typed: list[str], before: AssignmentRow | None) -> list[int]:
    """One that is named as it is shown stays that very version."""
    kept = entrants.with_ids(connection, before.baselines) if before else []
    shown = {f"{each.bot}@{each.version}": each for each in kept}
    rows = [shown.get(text) or find_bot_or_sample(connection, text) for text in typed]
    if not rows:
        raise InvalidError(
            "assignment_needs_baseline",
            "An assignment needs a baseline. "
            "<command>Name one, as in --against greedy. "
            "<page>Tick at least one.",
        )
    for row in rows:
        if row.remote:
            raise ConflictError(
                "remote_baseline",
                "{bot} is remote, so its owner would see the deals. Choose another baseline.",
                bot=row.bot,
            )
    ids = list(dict.fromkeys(row.version_id for row in rows))
    return before.baselines if before and set(ids) == set(before.baselines) else ids


def _refuse_unfair(connection: Connection, before: AssignmentRow, changes: dict[str, Any]) -> None:
    if before.released_at and changes.keys() - _AFTER_RELEASE:
        raise already_released(before)
    after = AssignmentRow(**vars(before) | changes)
    is_harder = (
        after.rules != before.rules
        or after.clock.move_time < before.clock.move_time
        or after.clock.bank < before.clock.bank
        or after.coach_in_bots < before.coach_in_bots
    )
    if is_harder and assignments.count_entries(connection, before.id):
        raise ConflictError(
            "assignment_has_entries",
            "The entries of {name} were tried under its present rules, clock and use of the "
            "coach, and might forfeit under others. Nothing was changed. Add another assignment.",
            name=before.name,
        )


def _check(connection: Connection, whole: dict[str, Any], has_new_penalty: bool) -> None:
    config = load_config(connection)
    closes: datetime = config.in_zone(whole["closes_at"])
    if (opens := whole["opens_at"]) and not is_late(opens, closes):
        raise InvalidError(
            "opens_after_closing",
            "It would open at {opens}, which is not before it closes, at {closes}.",
            opens=config.in_zone(opens),
            closes=closes,
        )
    if (late := whole["late_until"]) and is_late(late, closes):
        raise InvalidError(
            "late_before_closing",
            "Late entries would end at {late}, which is before it closes, at {closes}.",
            late=config.in_zone(late),
            closes=closes,
        )
    if has_new_penalty and whole["penalty"] and not late:
        raise InvalidError(
            "penalty_without_late",
            "A penalty is for late entries, and none would be taken. "
            "<command>Add --late-until TIME. "
            "<page>Say until when they are.",
        )
    check_on_scale(whole["pass_mark"], whole["scale"])
    baselines = entrants.with_ids(connection, whole["baselines"])
    refuse_if_needing_coach(baselines, whole["coach_in_bots"])


def check_on_scale(mark: float | None, scale: str) -> None:
    if mark is not None and mark > (top := Scale.parse(scale).top):
        raise InvalidError(
            "mark_above_scale",
            "{mark:g} is above the highest mark of the scale, which is {top:g}.",
            mark=mark,
            top=top,
        )
