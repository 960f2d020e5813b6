import copy
import subprocess
import sys
from random import Random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from arena.learn import chooser, env, gym_env
from arena.learn.actions import observation
from arena.learn.choice import Choice
from arena.sdk import Card, Cards, Game, Rules, Turn, play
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


def test_it_is_made_by_its_id_alone_or_in_a_batch():
    name = "arena.learn.gym:Escoba-v0"
    alone, batch = gymnasium.make(name, reward="points"), gymnasium.make_vec(name, 3)
    (seen, _), (all_seen, _) = alone.reset(seed=1), batch.reset(seed=1)
    assert (seen["observation"] == all_seen["observation"][0]).all()
    assert not batch.step(all_seen["action_mask"].argmax(axis=1))[2].any()


def test_an_observation_is_laid_out_as_the_manual_says():
    piles, rules = ["7o", "1e", "2b 3b"], Rules(3, target=10)
    known = {"captured": piles, "escobas": [0, 3, 12], "scores": [5, 12, 1], "last_capturer": 2}
    turn = Turn.from_cards("5o 1c", "12b 4e 6c", rules=rules, **known)
    choice = Choice(turn)
    choice.act(Card.parse("5o").index)
    seen = observation(choice.numbers(), choice.mask())
    planes = [seen["action_mask"], *seen["observation"][:280].reshape(7, 40)]
    named = [str(Cards(map(Card, np.flatnonzero(plane).tolist()))) for plane in planes]
    assert named == ["4e 6c 12b", "1c 5o", "4e 6c 12b", str(turn.unseen), "5o", *piles]
    figures = [0, 1 / 3, 1, 0.5, 1, 0.1, 0, 0, 1, -turn.leader % 3 / 2, turn.deck_size / 40]
    assert seen["observation"][280:].tolist() == pytest.approx(figures)


def reachable(turn, actions=()):
    choice = Choice(turn)
    for action in actions:
        choice.act(action)
    if choice.move is not None:
        return {choice.move}
    offered = [action for action, is_legal in enumerate(choice.mask()) if is_legal]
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


def test_a_copy_of_an_environment_plays_on_alike():
    seat = gym_env("greedy")
    seen, _ = seat.reset(seed=1)
    twin, action = copy.deepcopy(seat), first_legal(seen)
    assert (twin.step(action)[0]["observation"] == seat.step(action)[0]["observation"]).all()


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
