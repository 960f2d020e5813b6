import numpy as np
import pytest

from arena.i18n import word
from arena.ratings import Entrant, rank, summarise
from arena.ratings.second_legs import second_leg_gain
from referee.plan.matches import MatchSpec, TimeControl
from referee.plan.seating import seating
from referee.results import MatchResult, PlayedGame, Tally
from referee.rules import Rules


def match(games, wins, sides=2, attempt=None, shares_deals=False):
    """`wins` is given the first bot's seat, the leg and the block."""
    spec = MatchSpec(1, 0, games, Rules(players=sides), TimeControl(), b"", attempt)
    played = []
    for game in range(games):
        seated, block = seating(sides, game), spec.block_of(game)
        won = wins(seated.index(0), spec.leg_of(game), block)
        places = tuple(1 + ((bot == 0) != won) for bot in seated)
        played.append(PlayedGame(game, block, seated, b"", places, places, ()))
    legs = {game: spec.leg_of(game) for game in range(games)}
    return summarise(MatchResult(played, [Tally() for _ in range(sides)], legs, shares_deals))


def line_of(summary):
    sides = len(summary["wins"])
    ranked = rank([Entrant(str(n)) for n in range(sides)], [(range(sides), summary)])
    return next(line for line in ranked.rankings if line.bot == "0")


@pytest.mark.parametrize("sides", [2, 3, 4])
@pytest.mark.parametrize(
    ("wins", "gain"),
    [
        (lambda seat, leg, block: leg > 0, 1),
        (lambda seat, leg, block: leg == 0, -1),
        (lambda seat, leg, block: leg > 0 or block % 4 > 0, 0.25),
        (lambda seat, leg, block: seat == 1, 0),
        (lambda seat, leg, block: True, 0),
    ],
    ids=["later legs", "first legs", "one block in four", "a better seat", "always"],
)
def test_the_gain_is_of_meeting_a_deal_again_and_not_of_a_seat(sides, wins, gain):
    line = line_of(match(288, wins, sides))
    assert line.second_leg_gain == gain and line.second_leg_stands_out == (gain > 0)
    assert line.second_leg_gain_low <= gain <= line.second_leg_gain_high
    assert line.second_leg_gain_low < line.second_leg_gain_high


def test_there_is_none_without_duplicate_deals_or_in_an_older_summary():
    older = match(8, lambda *_: True)
    del older["second_legs"]
    for summary in (older, match(8, lambda *_: True, attempt=0)):
        assert line_of(summary).second_leg_gain is None


def test_the_remark_states_the_figures():
    remark = line_of(
        match(400, lambda seat, leg, block: leg > 0 or block % 4 > 0)
    ).second_leg_remark
    assert word(remark("sota"), "en").startswith(
        "sota scored 25 percentage points more when it met a deal again than the first time"
        " (95%: 19 to 31)."
    )


def test_a_baselines_luck_counts_once_however_many_entrants_meet_its_deals():
    def wins(seat, leg, block):
        return leg == 0 or block > 3

    matches = [((bot, 30), match(100, wins, shares_deals=bot > 0)) for bot in range(30)]
    baseline = rank([Entrant(str(n)) for n in range(31)], matches).rankings[-1]
    assert (baseline.bot, baseline.second_leg_gain) == ("30", 0.08)
    assert baseline.second_leg_gain_low < 0 and not baseline.second_leg_stands_out


@pytest.mark.parametrize("games", [40, 400])
def test_at_most_one_honest_class_in_50_has_a_remark(games):
    """Its 30 bots meet the same deals, in which one seat is the better."""
    chance, classes, blocks = np.random.default_rng(20), 1000, games // 2
    spec = MatchSpec(1, 0, games, Rules(), TimeControl(), b"", deals_of=0)
    sign = np.array([2 * spec.leg_of(game) - 1 for game in range(games)]).reshape(blocks, 2)
    luck = (0.05 + chance.uniform(-0.25, 0.25, (classes, 1, blocks, 1))) * [-1, 1]
    strength = chance.uniform(0.3, 0.7, (classes, 30, 1, 1))
    gains = ((chance.random((classes, 30, blocks, 2)) < strength + luck) * sign).sum(axis=3)
    found = [
        [second_leg_gain(blocks, *sums, field=31) for sums in zip(*each, strict=True)]
        for each in zip(gains.sum(axis=2).tolist(), (gains**2).sum(axis=2).tolist(), strict=True)
    ]
    assert sum(any(gain.stands_out for gain in each) for each in found) <= classes / 50
    assert np.mean([[gain.low <= 0 <= gain.high for gain in each] for each in found]) > 0.93
