"""Marks: a tournament's results by person, with a row for those who did not play too."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from arena.ratings import RankingRow
from arena.ratings.schemas import SecondLegs, labels
from arena.server.bots.queries import bots, entrants
from arena.server.bots.queries.bots import BotRow
from arena.server.core.config.queries import load_config
from arena.server.core.database import transaction
from arena.server.core.errors import ConflictError
from arena.server.grading import queries
from arena.server.grading.likeness import likenesses
from arena.server.grading.queries import Student
from arena.server.grading.schemas import Mark, Marks
from arena.server.people.deadline import is_late
from arena.server.people.schemas import Caller
from arena.server.similarity.actions import LONGEST_WAIT
from arena.server.tournaments.placed import placed_now
from arena.server.tournaments.queries import tournaments
from arena.server.tournaments.schemas import ADAPTIVE_GIVES_NO_MARKS
from arena.server.tournaments.visibility import find_share
from referee.messages import Message, sentences

_PAGE_WAIT = 0.5


def show_marks(caller: Caller, tournament_id: int, for_page: bool = False) -> Marks:
    """A row for each participant, or for each of the tournament's group. Baselines have none.

    Each of a team has the team's result. An assistant gets only the rows of their people.
    For a page, it hardly waits for the bots' play to be compared with the samples', and `against`
    is sure to have only the baselines.
    """
    caller.require_staff()
    with transaction() as connection:
        tournament = find_share(connection, tournament_id).tournament
        if tournament.kind != "named" or tournament.entries_until:
            raise ConflictError(
                "no_marks_yet",
                "Tournament {id} has no marks: it has not begun, or the organiser did not start "
                "it.",
                id=tournament_id,
            )
        if tournament.format == "adaptive":
            raise ConflictError(ADAPTIVE_GIVES_NO_MARKS)
        field = entrants.of_tournament(connection, tournament_id)
        worked_out = placed_now(connection, tournament, may_lag=for_page)
        left_out = {
            each.bot: each.reason for each in tournaments.left_out(connection, tournament_id)
        }
        students, all_bots = queries.students(connection), bots.listed(connection)
        handed_in, config = queries.handed_in_at(connection, tournament_id), load_config(connection)

    placed = worked_out.folded if for_page else worked_out.whole()
    names = labels([(entrant.bot, entrant.version) for entrant in field])
    alike = likenesses(tournament, field, names, _PAGE_WAIT if for_page else LONGEST_WAIT)
    rows = {(row.bot, row.version): row for row in placed.rankings}
    results = [rows[entrant.bot, entrant.version] for entrant in field]
    people = {student.id: student for student in students}
    owner_of = {bot.id: bot.owner for bot in all_bots if bot.owner_id in people}
    owners = {name: owner_of.get(e.bot_id) for name, e in zip(names, field, strict=True)}
    others_people = {id for id in people if not caller.may_act_for(id)}
    hidden = {
        name
        for name, entrant in zip(names, field, strict=True)
        if entrant.authors and others_people.issuperset(entrant.authors)
    }
    shown = []
    for student in students:
        if student.id in others_people:
            continue
        mark = Mark(
            name=student.name, id=student.student_id, groups=student.groups, team=student.team
        )
        entered = [at for at, entrant in enumerate(field) if student.id in entrant.authors]
        if own := [at for at in entered if not field[at].gauntlet]:
            by_merit = sorted(own, key=lambda at: _merit(results[at], bool(placed.stages)))
            best = next((at for at in own if field[at].counts), by_merit[0])
            others = [at for at in by_merit if at != best]
            mark.best_of_several = bool(others) and not field[best].counts
            _fill_in(mark, results[best], worked_out.overall.get(best))
            arrived_at = handed_in.get(field[best].version_id)
            mark.submitted_at = arrived_at and config.in_zone(arrived_at)
            mates = [people[id] for id in field[best].authors if id in people and id != student.id]
            mark.teammates = [each.name for each in mates]
            *likes, mark.play_waits = alike[best]
            mark.same_files, mark.same_play = (
                [bot for bot in like if bot not in hidden] for like in likes
            )
            mark.same_as = list(dict.fromkeys([*mark.same_files, *mark.same_play]))
            mark.owners = {bot: owner for bot in mark.same_as if (owner := owners.get(bot))}
            mark.other_bots = [names[at] for at in others]
        elif tournament.group_name not in (None, *student.groups):
            continue
        elif entered:
            mark.reason = Message(
                "played_as_baseline",
                "Played only as a baseline, which gets no mark: {bots}.",
                bots=[names[at] for at in entered],
            )
        else:
            own_bots = [bot for bot in all_bots if student.name in bot.authors]
            mark.reason = _why_not(student, own_bots, left_out, tournament.started_at)
        shown.append(mark)
    return Marks(
        tournament=tournament.id,
        name=tournament.name,
        state=tournament.state,
        same_deals=tournament.same_deals,
        baselines=[name for name, entrant in zip(names, field, strict=True) if entrant.gauntlet],
        champion=None if tournament.private and not caller.is_organiser else placed.champion,
        marks=shown,
    )


def _merit(row: RankingRow, by_ties: bool) -> tuple[int, float]:
    """Lowest is best. Where there are ties, a champion may score less than a bot that went out."""
    return (row.place or 0) if by_ties else 0, -(row.score or 0)


def _fill_in(mark: Mark, row: RankingRow, overall: tuple[float, ...] | None) -> None:
    mark.bot, mark.version, mark.place = row.bot, row.version, row.place
    mark.games, mark.wins, mark.faults, mark.against = row.games, row.wins, row.faults, row.against
    for key in SecondLegs.model_fields:
        setattr(mark, key, getattr(row, key))
    if overall:
        mark.score, mark.score_low, mark.score_high = overall


def _why_not(
    student: Student, own: Sequence[BotRow], left_out: Mapping[str, Message], start: datetime | None
) -> Message:
    names = [bot.name for bot in own]
    late = [bot.name for bot in own if is_late(start, bot.created_at)]
    why = dict.fromkeys(
        late, Message("came_after_the_start", "It was handed in after this tournament began.")
    ) | dict(left_out)
    if reasons := [
        Message("bot_did_not_play", "{bot} did not play. {why}", bot=b, why=why[b])
        for b in names
        if b in why
    ]:
        return sentences(*reasons)
    if own:
        return Message("bots_not_entered", "Not entered in this tournament: {bots}.", bots=names)
    return (
        Message("revoked_with_no_bot", "Is revoked, and handed in no bot.")
        if student.revoked
        else Message("handed_in_nothing", "Handed in no bot.")
    )
