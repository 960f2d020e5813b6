from collections import Counter
from random import Random

import pytest

from referee.rules import Cards, Game, Play, Round, Rules, legal_moves
from referee.rules.turn import Timer, turn_in
from tests.variants import TABLES


def positions(rules, seed):
    """Each turn of a random round, with the truth and the tables on which each seat discarded."""
    rng = Random(seed)
    round, history = Round.deal(rules, bytes(rng.sample(range(40), 40)), 0), []
    while not round.over:
        if len(history) % (3 * rules.players) == 0:
            discards = []
        yield turn_in(round, 0, history, [0] * rules.sides, Timer()), round, discards
        move = rng.choice(round.legal_moves())
        if not move.takes:
            discards.append((round.to_play, round.table))
        history.append(Play(round.to_play, move))
        round.play(move)


@pytest.mark.parametrize(("players", "teams"), TABLES)
def test_a_sample_agrees_with_all_that_the_seat_has_seen(players, teams):
    rules = Rules(players, teams)
    for seed in range(8):
        for turn, truth, discards in positions(rules, seed):
            sample = turn.sample()
            for name in ("table", "piles", "escobas", "to_play", "last_capturer", "deck_size"):
                assert getattr(sample, name) == getattr(truth, name)
            assert sample.hands[turn.seat] == turn.hand
            assert list(map(len, sample.hands)) == list(map(len, truth.hands))
            for seat, table in discards:
                assert not any(m.takes for m in legal_moves(sample.hands[seat], table, rules))
            sample.playout(turn.rng)
            assert sum(map(len, sample.piles)) == 40


def test_every_hand_that_a_discard_allows_is_equally_likely():
    turn, table = next(
        (turn, discards[-1][1])
        for turn, truth, discards in positions(Rules(), 3)
        if discards and discards[-1][0] != turn.seat and len(truth.hands[1 - turn.seat]) == 2
    )
    possible = [c for c in turn.unseen if not legal_moves(Cards([c]), table, Rules())[0].takes]
    assert 2 < len(possible) < len(turn.unseen)
    counts = Counter(card for _ in range(4000) for card in turn.sample().hands[1 - turn.seat])
    assert sorted(counts) == possible
    expected = 8000 / len(possible)
    assert all(abs(count - expected) < 4 * expected**0.5 for count in counts.values())


def test_under_capture_by_card_a_discard_proves_nothing():
    turn = next(turn for turn, _, discards in positions(Rules(capture="card"), 0) if discards)
    seen = {card for _ in range(500) for card in turn.sample().hands[1 - turn.seat]}
    assert seen == set(turn.unseen)


def test_the_same_turn_gives_the_same_samples():
    first, second = Game(seed=5).turn(), Game(seed=5).turn()
    samples = [first.sample().hands for _ in range(3)]
    assert samples == [second.sample().hands for _ in range(3)]
    assert samples[0] != samples[1]
