"""Who gets to think in Play, when more bots are wanted than there are places."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from arena.server.play import friendlies
from arena.server.play.queries import Visitor
from arena.server.play.schemas import NewFriendly
from tests.harness import sql
from tests.stored import active_bot
from workers.friendlies import FriendlyReferee


@contextmanager
def thinking(store, *names, ended_games=0):
    """People are dealt games against these bots, in this order, and wait for all but the "new".

    Gives the bots that are asked, or started; none answers.
    """
    versions = {active_bot(name): name for name in names}
    sql(store, "UPDATE versions SET seconds_per_move = 1 WHERE starts_with(digest, 'slow')")
    keys = [friendlies.start(Visitor(None, name), NewFriendly(bot=name)) for name in names]
    for name, key in zip(names, keys, strict=True):
        query = "UPDATE friendlies SET due_at = CASE WHEN %s THEN now() END WHERE key = %s"
        sql(store, query, [not name.startswith("new"), key])
    sql(store, "UPDATE friendlies SET over = true WHERE key = ANY(%s)", [keys[:ended_games]])
    ended = threading.Event()
    referee = FriendlyReferee(SimpleNamespace(slots=2), ended)
    referee._answer = lambda *_: ended.wait()
    with ThreadPoolExecutor(len(names)) as threads:
        try:
            referee._hand_out(threads, keys)
            referee._hand_out(threads, [])
            yield [versions[rival.version_id] for rival in referee._thinking]
        finally:
            ended.set()


def test_slow_bots_leave_a_place_for_a_quick_one(store):
    with thinking(store, "slow1", "slow2", "slow3", "slow4", "quick") as asked:
        assert asked == ["slow1", "slow2", "quick"]


@pytest.mark.parametrize(
    ("names", "started"),
    [
        (["new1", "new2"], ["new1"]),
        (["new1", "quick"], ["quick", "new1"]),
        (["new1", "slow"], ["slow"]),
        (["new1", "a", "b", "c"], ["a", "b", "c"]),
    ],
)
def test_a_bot_is_started_early_only_with_room_to_spare(store, names, started):
    with thinking(store, *names) as asked:
        assert asked == started


def test_no_bot_is_started_for_a_game_that_has_ended(store):
    with thinking(store, "new1", "new2", ended_games=1) as asked:
        assert asked == ["new2"]


def test_few_bots_think_at_once(store):
    with thinking(store, *"abcdef") as asked:
        assert asked == ["a", "b", "c"]
