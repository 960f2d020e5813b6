"""Which bot a worker may ask for its moves."""

import pytest

from arena.server.core.database import transaction
from arena.server.similarity import queries
from arena.server.similarity.positions import NO_ANSWER, ask, positions
from arena.server.tournaments.queries import tournaments
from arena.server.tournaments.queries.leases import Abilities
from referee.plan.matches import TimeControl
from referee.rules import Rules
from tests.matches import written
from tests.stored import active_bot, participant, play_out, save, start, take

SANDBOXED = Abilities(True)


@pytest.fixture
def graded(store):
    """Ana's version, whose grading has begun, and that tournament."""
    version = active_bot("sota", participant("Ana"))
    lease = take(final := start(gauntlet=["random"], same_deals=True))
    with transaction() as connection:
        tournament = tournaments.get(connection, final)
        queries.add(connection, [version], tournament, awaited=False)
    assert asked() is None, "a second process could carry cards between the legs"
    save(lease)
    play_out(final)
    return version, tournament


def asked(able=SANDBOXED, only_awaited=False):
    with transaction() as connection:
        return queries.take(connection, able, only_awaited)


def test_a_participants_bot_is_asked_once_and_only_in_a_sandbox(graded):
    version, tournament = graded
    assert asked(Abilities(False)) is asked(only_awaited=True) is None
    question = asked()
    assert (question.version_id, question.rules, asked()) == (version, tournament.rules, None)
    with transaction() as connection:
        queries.save(connection, question, b"\1\0")
        queries.add(connection, [version], tournament, awaited=True)
        assert queries.answers(connection, [version], tournament.rules) == ({version: b"\1\0"}, [])


def test_nobody_waits_for_ever_for_a_bot_at_which_the_arena_fails(graded):
    version, tournament = graded
    waiting = []
    for failed in (False, True, True, True):
        question = asked()
        with transaction() as connection:
            queries.put_back(connection, question, failed)
            waiting += queries.answers(connection, [version], tournament.rules).waiting
    assert (waiting, asked()) == ([version] * 3, None)
    with transaction() as connection:
        connection.execute("UPDATE answers SET due_at = now() - interval '1 hour'")
        queries.add(connection, [version], tournament, awaited=True)
    assert asked(only_awaited=True).version_id == version


@pytest.mark.parametrize("rules", [Rules(target=1), Rules(4, teams=True)], ids=["two", "teams"])
def test_a_move_is_read_from_the_table_and_a_failure_costs_only_its_position(rules, tmp_path):
    code = "from arena.sdk import run\nrun(lambda t: t.legal_moves[-1 if t.seed % 50 else 999])"
    wanted = [len(p.outcomes) - 1 if p.turn().seed % 50 else NO_ANSWER for p in positions(rules)]
    answers = ask(written(tmp_path, code), rules, TimeControl(), lambda: None)
    assert NO_ANSWER in answers and len(answers) >= 200
    assert list(answers) == wanted[: len(answers)]
