from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.server.core.database import transaction
from arena.server.submissions.naming import name_for
from tests.harness import wait_until
from tests.stored import active_bot, new_version, participant


@pytest.mark.parametrize(
    ("owned", "found", "name"),
    [
        ([], "bot", "Bo"),
        (["sota"], "bot", "sota"),
        (["sota"], "bot (1)", "sota"),
        (["sota"], "1", "sota"),
        (["sota", "rey"], "rey - copia (2)", "rey"),
        (["sota", "rey"], "bot", "Bo"),
        (["sota"], "caballo", "caballo"),
        (["2048", "rey"], "2048", "2048"),
        ([], "MyBot", "MyBot-Bo"),
        (["mybot-Bo"], "mybot", "mybot-Bo"),
        (["freed-Bo"], "freed", "freed-Bo"),
        ([], "taken", "taken-Bo-2"),
    ],
)
def test_an_upload_with_no_name_given_goes_to_the_bot_that_was_meant(store, owned, found, name):
    ana, bo = participant("Ana"), participant("Bo")
    for each in ("mybot", "taken", "taken-Bo"):
        active_bot(each, ana)
    for each in owned:
        active_bot(each, bo)
    with transaction() as connection:
        assert name_for(connection, bo, found, is_stated=False) == name


@pytest.mark.parametrize(
    ("person", "found", "name"),
    [
        (
            "Sofía Fernández de Córdoba y Álvarez de Toledo",
            "bot",
            "Sofía Fernández de Córdoba y Álvarez",
        ),
        (
            "Sofía Fernández de Córdoba y Álvarez de Toledo",
            "mybot",
            "mybot-Sofía Fernández de Córdoba",
        ),
        ("FERNÁNDEZ DE CÓRDOBA DE LA CERDAZUBIAURRE, EVA", "bot", "FERNÁNDEZ DE CÓRDOBA"),
        ("x" * 50, "mi bot", "mi bot-" + "x" * 33),
    ],
)
def test_a_long_name_is_cut_between_words(store, person, found, name):
    active_bot("mybot")
    active_bot("mi bot")
    owner = participant(person)
    with transaction() as connection:
        assert name_for(connection, owner, found, is_stated=False) == name


def test_two_who_hand_in_one_name_at_the_same_moment_both_get_in(store):
    ana, bo = participant("Ana"), participant("Bo")

    def name_of_bos():
        with transaction() as connection:
            return name_for(connection, bo, "mybot", is_stated=False)

    with ThreadPoolExecutor(1) as pool, transaction() as connection:
        new_version(connection, name_for(connection, ana, "mybot", is_stated=False), ana, "files")
        second = pool.submit(name_of_bos)
        blocked = "SELECT FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        wait_until(lambda: second.done() or connection.execute(blocked).rowcount)
    assert second.result() == "mybot-Bo"
