"""An assignment's marks: each stored result, by the scale, less the penalty; or an override."""

from collections import defaultdict
from collections.abc import Sequence

from arena.ratings import Against
from arena.ratings.rounding import published_score
from arena.ratings.schemas import labels
from arena.ratings.second_legs import second_leg_gain
from arena.server.assignments.actions import (
    baselines_of,
    find_visible,
    list_assignments,
    pass_mark_of,
    refuse_before_release,
)
from arena.server.assignments.queries import assignments, entries
from arena.server.assignments.queries.assignments import Override
from arena.server.assignments.queries.authors import Author
from arena.server.assignments.results import Result
from arena.server.assignments.scale import Scale
from arena.server.assignments.schemas import Assignment
from arena.server.assignments.standing import Standing
from arena.server.bots.samples import HOUSE, HOUSE_SAMPLES, sample_digest
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import transaction
from arena.server.grading.schemas import AssignmentMark, AssignmentMarks
from arena.server.people.schemas import Caller
from arena.words.names import alphabetical
from referee.messages import Message

_NO_RESULT = {
    "none": Message("handed_in_nothing", "Handed in no bot."),
    "rejected": Message("no_entry_passed", "Nothing that was handed in passed its trial."),
    "on_trial": Message("entry_on_trial", "An upload is still in its trial."),
    "entered": Message("entry_awaits_deadline", "It is graded once its deadline has passed."),
    "grading": Message("entry_being_graded", "It is being graded."),
}


def show_assignment_marks(caller: Caller, name: str) -> AssignmentMarks:
    """A row for each person whom the caller serves. After release, a participant has their own."""
    with transaction() as connection:
        assignment, teams = find_visible(connection, caller, name)
        refuse_before_release(caller, assignment)
        config, baselines = load_config(connection), baselines_of(connection, assignment)
        overrides = assignments.overrides(connection, assignment.id)
        class_size = entries.count_marked(connection, assignment.id)
    scale, pass_mark = Scale.parse(assignment.scale), pass_mark_of(assignment)
    of_teams = [_of_team(each, config, baselines, class_size) for each in teams]
    if caller.is_staff:
        _note_likeness(teams, of_teams)
    marks = [
        _of_person(mark, author, overrides.get(author.id), scale, pass_mark)
        for team, mark in zip(teams, of_teams, strict=True)
        for author in team.authors
        if author.id == caller.id or caller.may_act_for(author.id)
    ]
    marks.sort(key=lambda m: (not m.group, alphabetical(m.group or ""), alphabetical(m.name)))
    return AssignmentMarks(
        assignment=assignment.name,
        released=assignment.released_at is not None,
        waiting=sum(each.mark is None for each in marks),
        scale=assignment.scale,
        top_mark=scale.top,
        pass_mark=pass_mark,
        games=assignment.games,
        baselines=labels([*baselines]),
        marks=marks,
    )


def own_cards(caller: Caller | None) -> list[tuple[Assignment, AssignmentMark | None]]:
    """A participant's assignments: first what is due soonest, and then the latest marks."""
    listed = list_assignments(caller) if caller and not caller.is_staff else []
    due = [each for each in listed if each.state in ("open", "late", "upcoming")]
    past = [each for each in reversed(listed) if each not in due]
    due.sort(key=lambda each: each.entries[0].deadline)
    return [(each, own_mark(caller, each)) for each in (*due, *past) if caller]


def own_mark(caller: Caller, shown: Assignment) -> AssignmentMark | None:
    return show_assignment_marks(caller, shown.name).marks[0] if shown.released_at else None


def _of_team(
    team: Standing, config: Config, baselines: Sequence[tuple[str, int]], class_size: int
) -> AssignmentMark:
    state, days = team.state, team.days_late(config.zone)
    mark = AssignmentMark(name="", id=None, state=state, reason=_NO_RESULT.get(state))
    mark.days_late, mark.penalty = days, round(days * team.assignment.penalty, 2)
    if entry := team.entry:
        mark.bot, mark.version = entry.bot, entry.version
        mark.submitted_at = config.in_zone(entry.chosen_at)
    if state != "graded" or not (team.grading and team.grading.result):
        return mark
    result, mark.tournament = Result(**team.grading.result), team.grading.tournament_id
    for key in ("games", "wins", "faults", "score", "score_low", "score_high"):
        setattr(mark, key, getattr(result, key))
    mark.against = [
        Against(bot=bot, version=version, **dict(score))
        for (bot, version), score in zip(baselines, result.against, strict=True)
    ]
    blocks, total, squares = result.second_legs
    if blocks:
        gain = second_leg_gain(blocks, total, squares, class_size)
        mark.second_leg_gain = published_score(gain.mean)
        mark.second_leg_gain_low = published_score(gain.low)
        mark.second_leg_gain_high = published_score(gain.high)
        mark.second_leg_stands_out = gain.stands_out
    return mark


def _of_person(
    of_team: AssignmentMark,
    author: Author,
    override: Override | None,
    scale: Scale,
    pass_mark: float,
) -> AssignmentMark:
    mark = of_team.model_copy()
    mark.name, mark.id, mark.email = author.name, author.student_id, author.email
    mark.team, mark.groups, mark.group = author.team, author.groups, next(iter(author.groups), None)
    if mark.score is not None:
        mark.earned = scale.mark(mark.score)
        final, low, high = (
            max(round(scale.mark(score or 0) - mark.penalty, 2), 0.0)
            for score in (mark.score, mark.score_low, mark.score_high)
        )
        mark.mark, mark.mark_low, mark.mark_high = final, low, high
        mark.spans_pass_mark = low < pass_mark <= high and not override
    elif mark.state in ("none", "rejected"):
        mark.mark = 0.0
    if override:
        mark.mark = mark.override = override.mark
        mark.why, mark.overridden_by = override.why, override.by
    return mark


def _note_likeness(teams: Sequence[Standing], marks: Sequence[AssignmentMark]) -> None:
    """Only what is identical. `similar` finds what is close."""
    by_files, by_play = defaultdict[object, list[str]](list), defaultdict[object, list[str]](list)
    for sample in HOUSE_SAMPLES:
        by_files[sample_digest(sample)].append(sample + HOUSE)
    owners, found = {}, []
    for team, mark in zip(teams, marks, strict=True):
        if entry := team.entry:
            play = team.grading and team.grading.result and team.grading.result["play"]
            owners[entry.bot] = team.authors[0].team or team.authors[0].name
            by_files[entry.digest].append(entry.bot)
            by_play[play].append(entry.bot)
            found.append((mark, entry.digest, play))
    for mark, digest, play in found:
        mark.same_files = [bot for bot in by_files[digest] if digest and bot != mark.bot]
        mark.same_play = [bot for bot in by_play[play] if play and bot != mark.bot]
        mark.same_as = list(dict.fromkeys([*mark.same_files, *mark.same_play]))
        mark.owners = {bot: owners[bot] for bot in mark.same_as if bot in owners}
