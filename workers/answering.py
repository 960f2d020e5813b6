"""Asks a bot for its moves in the fixed positions, by which its play is compared with others'."""

import logging
from collections.abc import Callable
from contextlib import suppress

from arena.server.bots.queries import entrants
from arena.server.core.config.queries import load_config
from arena.server.core.database import UnavailableError, transaction
from arena.server.similarity import positions, queries
from arena.server.similarity.queries import Question
from workers.heartbeat import Abandoned
from workers.host import Host

_log = logging.getLogger(__name__)


def answer(question: Question, host: Host, stopping: Callable[[], bool]) -> None:
    """Whatever goes wrong, this does not raise."""

    def check_stopping() -> None:
        if stopping():
            raise Abandoned

    try:
        with transaction() as connection:
            config = load_config(connection)
            [entrant] = entrants.with_ids(connection, [question.version_id])
        config.coach_in_bots = question.coach_in_bots
        bot = host.hosted(entrant, config, warm=False)
        moves = positions.ask(bot, question.rules, question.clock, check_stopping)
        with transaction() as connection:
            queries.save(connection, question, moves)
    except Exception as error:
        if failed := not isinstance(error, Abandoned | UnavailableError):
            _log.exception("Version %s could not be asked its moves", question.version_id)
        with suppress(UnavailableError), transaction() as connection:
            queries.put_back(connection, question, failed)
