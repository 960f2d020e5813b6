"""Waits for a trial or a tournament, through any restart of the arena."""

import time
from collections.abc import Iterator
from typing import Any

from arena.cli.client import Client, Reply, UnreachableError
from arena.cli.output import PIPED_PROGRESS_SECONDS, progress
from arena.i18n import _, word
from arena.server.assignments.schemas import Assignment
from arena.server.submissions.schemas import Submission
from arena.server.tournaments.schemas import Progress, TournamentWithRankings
from arena.words.errors import ArenaError
from arena.words.terminal import note
from referee.messages import Message

_PATIENCE_SECONDS = 120
_OPEN = ("queued", "running")


def poll(client: Client, schema: type[Reply], path: str, **params: Any) -> Iterator[Reply]:
    """A route's answer, again and again: often at first, so that a short wait stays short."""
    started = time.monotonic()
    lost_at: float | None = None
    while True:
        try:
            answer = client.get(schema, path, **params)
        except UnreachableError as error:
            if lost_at is None:
                lost_at = time.monotonic()
                note(_("The arena is not answering. Waiting for it; Ctrl-C gives up."))
            elif time.monotonic() - lost_at > _PATIENCE_SECONDS:
                raise ArenaError(
                    "gave_up_waiting",
                    "{cause}\nIts work resumes when it is up again.",
                    cause=error.message,
                ) from None
        else:
            lost_at = None
            yield answer
        time.sleep(min(0.1 + (time.monotonic() - started) / 50, 1))


def wait_for_trial(client: Client, submission: Submission) -> Submission:
    """The submission once its trial has ended."""
    told = None
    answers = poll(client, Submission, f"/submissions/{submission.id}")
    while submission.state == "pending":
        submission = next(answers)
        if submission.waiting_for not in (None, told):
            told = submission.waiting_for
            note(Message("it_is_waiting", "Waiting for {obstacle}.", obstacle=told))
    return submission


def wait_for_gradings(client: Client, path: str) -> Assignment:
    """The assignment once every entry whose deadline has passed is graded."""
    told: set[str] = set()
    counted_at = time.monotonic()
    answers = poll(client, Assignment, path)
    while (now := next(answers)).waiting:
        for obstacle in (each.waiting_for for each in now.entries):
            if obstacle and word(obstacle) not in told:
                told.add(word(obstacle))
                note(Message("it_is_waiting", "Waiting for {obstacle}.", obstacle=obstacle))
        if time.monotonic() - counted_at > PIPED_PROGRESS_SECONDS:
            counted_at = time.monotonic()
            note(_("Entries still to be graded: {count}.", count=now.waiting))
    return now


def wait_for_tournament(client: Client, tournament: Progress) -> TournamentWithRankings:
    """The tournament once it has ended. Its progress is shown meanwhile."""
    path = f"/tournaments/{tournament.id}"
    try:
        answers = poll(client, Progress, f"{path}/progress")
        while tournament.state == "queued" and not tournament.games_planned:  # its field is open
            told, tournament = tournament.waiting_for, next(answers)
            if tournament.waiting_for not in (None, told):
                note(
                    Message(
                        "it_is_waiting", "Waiting for {obstacle}.", obstacle=tournament.waiting_for
                    )
                )
        with progress(tournament.name) as update:
            for now in answers:
                if now.state not in _OPEN:
                    break
                remark = Message(
                    "it_is_waiting", "Waiting for {obstacle}.", obstacle=now.waiting_for
                )
                said = word(remark) if now.waiting_for else ""
                update(now.games_done, now.games_planned, said, now.seconds_left)
    except KeyboardInterrupt:
        if tournament.kind == "named":
            note(
                _(
                    "\nTournament {id} goes on. `arena tournament cancel {id}` stops it.",
                    id=tournament.id,
                )
            )
        raise
    return next(poll(client, TournamentWithRankings, path))
