"""An upload becomes a version, and plays a trial before it may be active."""

import os
import re
import tempfile
from collections.abc import Sequence
from datetime import UTC, datetime
from math import ceil
from pathlib import Path
from typing import NamedTuple

from arena.bots.archive import write_archive
from arena.bots.contents import MB
from arena.bots.errors import BotError
from arena.bots.packages import refuse_other_indexes
from arena.bots.runtimes import needed_runtimes
from arena.bots.source import open_source
from arena.bots.toolchains import LANGUAGE_OF
from arena.i18n import word
from arena.sdk.hooks import HOOK_RAISED
from arena.server.assignments import entering
from arena.server.assignments.entering import Target
from arena.server.bots.actions import claim
from arena.server.bots.queries import archives, bots, logs, verdicts
from arena.server.bots.queries.verdicts import SubmissionRow
from arena.server.core import doorbell, locks
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    TooLargeError,
    TooManyError,
)
from arena.server.languages import queries as language_queries
from arena.server.people.deadline import deadline_of, is_late, refuse_if_late
from arena.server.people.queries import users
from arena.server.people.schemas import Caller
from arena.server.submissions import queries
from arena.server.submissions.naming import name_for
from arena.server.submissions.schemas import Submission
from arena.server.tournaments import lifecycle
from arena.server.tournaments.kinds.trial import draft_trial
from arena.server.tournaments.progress import waiting_for
from arena.server.tournaments.queries import ladder, uploads, workers
from referee.messages import Message, lines, sentences


class Admitted(NamedTuple):
    most_bytes: int
    target: Target | None


@locks.retried
def begin_upload(
    caller: Caller,
    arrived_at: datetime | None = None,
    owner: Caller | None = None,
    to: str | None = None,
) -> Admitted:
    """Refuse what can be refused unread, whole or not yet."""
    target = entering.target_of(caller, owner or caller, to, arrived_at or datetime.now(UTC))
    with transaction() as connection:
        config = load_config(connection)
        if arrived_at and not target:
            _refuse_late_upload(connection, caller, arrived_at)
        elif not target:
            refuse_if_late(deadline_of(connection, caller.id), datetime.now(UTC))
        if not caller.is_organiser:
            problem = _sandbox_problem(connection)
            if problem and not config.allow_unsandboxed:
                raise ConflictError(
                    "refused_without_sandbox",
                    "This arena has no sandbox, so it refuses participants' bots. {problem} "
                    "<command>The organiser can mend that, or run `arena config allow_unsandboxed "
                    "true`. "
                    "<page>The organiser can mend that, or allow them in the settings.",
                    problem=problem,
                )
        if not caller.is_staff:  # an assistant may hand in for a whole group
            users.lock(connection, caller.id)
            limit = config.uploads_per_hour
            if wait := queries.seconds_until_upload(connection, caller.id, limit):
                minutes = wait // 60 + 1
                raise TooManyError(
                    Message(
                        "too_many_uploads",
                        "The limit is {limit} uploads an hour. Try again in {minutes} min. "
                        "<command>`arena match` tests a bot on your own machine.",
                        limit=limit,
                        minutes=minutes,
                    ),
                    wait,
                )
    return Admitted(config.upload_mb * MB, target)


def check_in_time(caller: Caller, arrived_at: datetime) -> None:
    with transaction() as connection:
        _refuse_late_upload(connection, caller, arrived_at)


def _refuse_late_upload(connection: Connection, caller: Caller, arrived_at: datetime) -> None:
    deadline = deadline_of(connection, caller.id)
    if deadline and is_late(deadline, arrived_at):
        # Rounded up, so that it never reads as the deadline's own second.
        arrived = datetime.fromtimestamp(ceil(arrived_at.timestamp()), deadline.tzinfo)
        raise ConflictError(
            "upload_late",
            "Submissions closed at {at}, and the last byte of this upload arrived at {arrived}. "
            "<command>The organiser can give you more time with `arena user extend`, or everyone "
            "with `arena config closes_at`.",
            at=deadline,
            arrived=arrived,
        )


@locks.retried
def submit(
    caller: Caller,
    arrived_at: datetime,
    file: Path,
    filename: str,
    name: str | None,
    place: bool,
    target: Target | None = None,
) -> Submission:
    """Check and store an upload, and queue its trial."""
    if not place:
        caller.require_organiser()
    with transaction() as connection:
        config = load_config(connection)
    if filename.lower().endswith(".toml"):
        raise BotError(
            "only_a_manifest",
            "{file} is only a manifest. Upload a .zip of the bot's whole folder.",
            file=filename,
        )
    with tempfile.TemporaryFile() as archive:
        with open_source(file, config.size_limits, filename) as source:
            if source.requirements and not config.requirements:
                raise BotError(
                    "requirements_are_off",
                    "The organiser has turned requirements.txt off. Remove it; NumPy is always "
                    "there.",
                )
            refuse_other_indexes(source.indexes, config.indexes)
            digest = write_archive(source, config.size_limits, archive)
            runtimes = needed_runtimes(source)
        with transaction() as connection:
            _refuse_unknown_runtimes(connection, runtimes)
            tried_by = config
            if target:
                users.lock(connection, caller.id)  # first, by the order of locks
                tried_by = entering.as_config(entering.hold(connection, target, arrived_at), config)
            if name is None:
                name = name_for(connection, caller, source.name, source.names_itself)
            bot = claim(connection, caller, name, "hosted", config)
            refuse_over_quota(connection, caller, config, digest, archive.seek(0, os.SEEK_END))
            archives.add(connection, digest, archive)
            version = bots.version_with(connection, bot.id, digest)
            bots.set_runtimes(connection, version.id, runtimes)
            if not place:
                ladder.mark_placed(connection, version.id, config.ladder_key)
            draft = draft_trial(f"{bot.name}@{version.version}", version.id, tried_by)
            trial = lifecycle.create(connection, draft)
            submission_id = verdicts.add(connection, version.id, trial.id, arrived_at)
            if target:
                entering.enter(connection, target, submission_id, arrived_at)
    doorbell.ring(doorbell.PLAN)
    return show_submission(caller, submission_id)


def show_submission(caller: Caller, submission_id: int) -> Submission:
    with transaction() as connection:
        row = verdicts.find(connection, submission_id)
        if row is None:
            raise NotFoundError(
                "no_such_submission", "There is no submission {id}.", id=submission_id
            )
        if not caller.may_read(row.owner_id):
            raise ForbiddenError(
                "only_owner", "Only {name}'s owner and the organiser may do this.", name=row.bot
            )
        return _shown(connection, caller, row)


def _shown(connection: Connection, caller: Caller, row: SubmissionRow) -> Submission:
    problem = _sandbox_problem(connection)
    unsandboxed = (
        Message("runs_unsandboxed", "Bots run without a sandbox. {problem}", problem=problem)
        if problem
        else None
    )
    hook = _hook_warning(connection, caller, row)
    assignment, entered = entering.outcome(connection, row.id, row.owner_id)
    return Submission(
        **vars(row),
        assignment=assignment,
        entered=None if row.state == "pending" else entered,
        waiting_for=waiting_for(connection, row.trial),
        warning=lines(unsandboxed, hook) if hook else unsandboxed,
    )


def _hook_warning(connection: Connection, caller: Caller, row: SubmissionRow) -> Message | None:
    """An exception in `on_game_end` forfeits nothing, so it would pass unseen."""
    outputs = logs.outputs(connection, [row.version_id], 5, caller) if row.state == "active" else []
    for output in outputs:
        _, raised, after = word(output.text, "en").partition(HOOK_RAISED)
        if raised and output.tournament == row.trial:
            traceback = re.match(r".*\n?(\s.*\n)*.*", after[:2000])
            return Message(
                "hook_raised",
                "Its on_game_end raised an exception. That forfeits no game, but the rest of the "
                "hook did not run.\n{traceback}",
                traceback=traceback and traceback[0],
            )
    return None


def _refuse_unknown_runtimes(connection: Connection, needed: list[str]) -> None:
    """Its trial would wait for ever. A runtime that has worked here is only away for now."""
    alive = [worker for worker in workers.alive(connection) if worker.kind == "worker"]
    if needed and alive:
        offered = {name for worker in alive for name in worker.runtimes}
        added = language_queries.added(connection)
        coming = {program for program, language in LANGUAGE_OF.items() if language in added}
        if missing := sorted(set(needed) - offered - coming - {*bots.proven_runtimes(connection)}):
            lacks = Message(
                "runtime_missing",
                "This bot needs {missing}, which no worker of this arena has. They have {has}. "
                "Ask the organiser to install it.",
                missing=missing,
                has=sorted(offered),
            )
            name = LANGUAGE_OF.get(missing[0])
            way_out = (
                Message(
                    "language_can_be_added",
                    "They need only add the language {name}. "
                    "<command>The command is `arena language add {name}`.",
                    name=name,
                )
                if name
                else None
            )
            raise ConflictError(sentences(lacks, way_out))


def _sandbox_problem(connection: Connection) -> Message | None:
    """None if some worker has a sandbox, or if no worker is running to ask."""
    problems = [w.sandbox_problem for w in workers.alive(connection) if w.kind == "worker"]
    return problems[0] if problems and all(problems) else None


def refuse_over_quota(
    connection: Connection, caller: Caller, config: Config, digest: str, size: int
) -> None:
    """With the caller locked. Files that they have stored already count once."""
    used, limit = queries.bytes_of(connection, caller.id, digest), config.storage_mb_per_participant
    if not caller.is_organiser and used + size > limit * MB:
        raise TooLargeError(
            "over_quota",
            "Each participant may store {limit:,} MB. Your versions take {used:.1f} MB, and this "
            "one {size:.1f} MB. Send a smaller one, or ask the organiser to prune rejected "
            "versions or to raise the storage limit. "
            "<command>That is `arena prune`, or the setting storage_mb_per_participant.",
            limit=limit,
            used=used / MB,
            size=size / MB,
        )


def report_arrivals(server: str, heard_until: datetime, times: Sequence[datetime]) -> None:
    with transaction() as connection:
        uploads.report_arrivals(connection, server, heard_until, times)


def withdraw_server(server: str) -> None:
    with transaction() as connection:
        uploads.remove_server(connection, server)
