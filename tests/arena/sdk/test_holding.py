"""When a bot that thinks sends its answers."""

import pytest

from arena.sdk import Rules, bot
from arena.sdk.hooks import Hooks
from referee.plan.matches import MatchSpec, TimeControl
from referee.play.live_game import LiveGame, MatchContext
from referee.v1 import referee_pb2 as pb
from referee.wire.turn_writer import turns_response


@pytest.mark.parametrize(
    ("turns", "thinks", "waits", "time_left", "sent"),
    [
        pytest.param(20, 0.0001, 0, 2.1, [20], id="a quick batch goes whole"),
        pytest.param(8, 0.011, 0, 2.1, [4, 2, 2], id="halves"),
        pytest.param(30, 0.03, 0, 2.1, [4, 4, 4, 4, 4, 4, 3, 3], id="never much over 0.1 s"),
        pytest.param(8, 0.011, 0.2, 2.1, [4, 2, 2], id="the wait for a core is free"),
        pytest.param(6, 0.08, 0, 0.13, [1] * 6, id="a low clock gets each at once"),
        pytest.param(3, 0.01, 0.1, 0.13, [1] * 3, id="whatever it waited"),
    ],
)
def test_answers_are_held_only_with_time_to_spare(
    turns, thinks, waits, time_left, sent, monkeypatch
):
    now, waited, messages = [0.0], [], []

    def choose(turn):
        now[0] += thinks + waits
        waited.append(waits)
        return turn.legal_moves[0]

    def waited_for_a_core():
        return sum(waited.pop() for _ in range(len(waited)))

    player = bot._OneByOne(choose, Hooks(None, None))
    monkeypatch.setattr(bot, "perf_counter", lambda: now[0])
    monkeypatch.setattr(player, "_waited_for_a_core", waited_for_a_core)
    game = LiveGame(MatchContext(MatchSpec(1, 0, 2, Rules(), TimeControl(), b"")), 0, 0, (0, 1))
    batch = turns_response([game.turn(n + 1) for n in range(turns)], time_left, 0.1, 2.0)
    player.on_response(batch, messages.append)
    assert [len(pb.PlayRequest.FromString(each).answers.answers) for each in messages] == sent
