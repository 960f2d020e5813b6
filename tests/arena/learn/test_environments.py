import subprocess
import sys
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from arena.learn import chooser, env, gym_env
from arena.learn.actions import Choice
from arena.sdk import Card, Game, Rules, Turn, play
from sample_bots.greedy.bot import choose as greedy

TABLES = [
    Rules(target=5),
    Rules(3, target=5, capture="card"),
    Rules(4, target=3),
    Rules(4, True, target=5, opening_escoba=True),
]


def first_legal(seen):
    return seen["action_mask"].argmax()


@pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo warns of any masked observation
@pytest.mark.parametrize("reward", ["wins", "points"])
@pytest.mark.parametrize("rules", TABLES)
def test_pettingzoos_own_checks_pass(rules, reward):
    api_test(env(rules, reward=reward), num_cycles=200)
    seed_test(lambda: env(rules, reward=reward), num_cycles=50)


@pytest.mark.filterwarnings("error", "default::ResourceWarning")  # of any earlier test's garbage
@pytest.mark.parametrize("rival", ["random", greedy])
@pytest.mark.parametrize("rules", TABLES)
def test_gymnasiums_own_checks_pass_with_no_warning(rules, rival):
    check_env(gym_env(rival, rules))


def reachable(turn, actions=()):
    choice = Choice(turn)
    for action in actions:
        choice.act(action)
    if choice.move is not None:
        return {choice.move}
    offered = np.flatnonzero(choice.observe()["action_mask"])
    return set().union(*(reachable(turn, (*actions, action)) for action in offered))


def test_the_masked_actions_reach_every_legal_move_and_no_other():
    crowded = Turn.from_cards("1o 5c 12b", "1c 2c 2e 3b 4o 4e 5e 6b")
    assert len(crowded.legal_moves) > 20 and reachable(crowded) == set(crowded.legal_moves)
    game, rng = Game(Rules(capture="card"), seed=1), Random(1)
    while not game.over:
        assert reachable(game.turn()) == set(game.legal_moves())
        game.play(rng.choice(game.legal_moves()))


def test_a_card_with_one_way_to_capture_takes_one_action():
    choice = Choice(Turn.from_cards("5o 1c", "12b 4e"))
    choice.act(Card.parse("1c").index)
    assert str(choice.move) == "1c:4e+12b"


@pytest.mark.parametrize("reward", ["wins", "points"])
def test_rewards_add_up_to_the_games_result(reward):
    table, paid = env(reward=reward), {"player_0": 0, "player_1": 0}
    table.reset(seed=3)
    for agent in table.agent_iter():
        seen, gained, over, _, _ = table.last()
        paid[agent] += gained
        table.step(None if over else first_legal(seen))
    lead = table.game.scores[0] - table.game.scores[1]
    expected = lead if reward == "points" else np.sign(lead)
    assert table.game.over and paid == {"player_0": expected, "player_1": -expected}


def test_one_seat_is_paid_for_its_own_side_from_either_seat():
    seat, seats = gym_env("heuristic", reward="points"), set()
    for seed in range(6):
        (seen, _), paid, over = seat.reset(seed=seed), 0, False
        while not over:
            seen, gained, over, _, _ = seat.step(first_legal(seen))
            paid += gained
        assert paid == seat.game.scores[seat.seat] - seat.game.scores[1 - seat.seat]
        seats.add(seat.seat)
    assert seats == {0, 1}


def test_an_illegal_action_loses_the_game():
    seat = gym_env("greedy")
    seen, _ = seat.reset(seed=1)
    assert seat.step(seen["action_mask"].argmin())[1:3] == (-1, True)


def test_a_policy_becomes_a_bots_function():
    assert play([chooser(first_legal), greedy], 20, seed=1).score[1] > 0.5


def test_without_the_extra_it_imports_and_says_what_to_install():
    hide = "import sys; sys.modules.update(gymnasium=None, pettingzoo=None)"
    code = f"{hide}; import arena.learn as l; print(l.chooser.__name__); l.env()"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "chooser\n" and "pip install '.[learn]'" in done.stderr
