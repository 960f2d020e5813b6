from gettext import NullTranslations
from itertools import count

import pytest

from arena.replay.frames import frames, pile_counts
from arena.replay.narration import Narrator
from arena.replay.terminal import Transcript
from referee.plan.matches import MatchSpec, TimeControl
from referee.play.live_game import LiveGame, MatchContext
from referee.records.format import parse_record
from referee.records.write import Recorder
from referee.rules import Rules
from tests.arena.replay.games import released


def transcript(record):
    told = Transcript(record)
    return "\n".join(told.text(frame).plain for frame in frames(record))


def test_a_forfeit_is_the_stated_reason_and_each_score_has_its_name():
    record = released("forfeit")
    assert transcript(record).endswith(
        "greedy wins. clumsy forfeited, and so is placed behind, whatever its points. "
        "Final score: greedy 0, clumsy 0."
    )


def test_after_a_forfeit_the_seats_moves_are_the_referees():
    before, after = transcript(released("forfeit of four")).split("clumsy forfeits")
    assert "referee" not in before
    assert after.startswith(": an illegal answer. The referee plays its cards from here.")
    assert "The referee, for clumsy, " in after and "clumsy (forfeited)" in after
    assert "clumsy plays" not in after and "clumsy discards" not in after


def test_under_setenta_the_count_is_the_setenta_and_the_best_one_scores():
    record = released("setenta")
    scored = [frame for frame in frames(record) if frame.event == "score"]
    for frame in scored:
        setentas = [counts[2] for counts in pile_counts(frame, record.rules)]
        best = [n == max(setentas) and setentas.count(n) == 1 for n in setentas]
        assert 40 <= max(setentas) <= 84 and [p.sevens for p in frame.points] == best
    told = transcript(record)
    assert "Setenta" in told and "Sevens" not in told and "The game is to 7." in told
    assert f"{max(setentas)} (+1)" in told


@pytest.mark.parametrize(
    ("escobas", "said"), [(1, "an opening escoba"), (2, "two opening escobas")]
)
def test_an_opening_escoba_shows_its_four_cards_before_the_dealer_takes_them(escobas, said):
    rules = Rules(target=1, opening_escoba=True)
    for number in count():
        spec = MatchSpec(1, number, 2, rules, TimeControl(), b"s" * 32)
        game = LiveGame(MatchContext(spec), 0, 0, (0, 1))
        while not game.board.over:
            game.choose(0)
        recorder = Recorder(spec, [("a", 1), ("b", 1)], False, True)
        record = parse_record(recorder.record(game.result()))
        dealt, swept, first, *_ = frames(record)
        if swept.event == "opening" and swept.escobas[1] == escobas:
            break
    assert sorted(map(str, dealt.table)) == sorted(record.rounds[0].deck[6:10])
    assert dealt.escobas == [0, 0] and not any(dealt.piles)
    assert swept.piles[1] == swept.table == dealt.table and swept.escobas[1] and not first.table
    assert "b dealt " in transcript(record) and f"sweeps them: {said}." in transcript(record)


def test_partners_are_named():
    assert "greedy (0) and greedy (2) are partners." in transcript(released("teams"))
    assert "partners" not in transcript(released("forfeit of four"))


@pytest.mark.parametrize(
    ("seats", "versions", "names"),
    [
        (["a", "a"], [1, 2], ["a@1", "a@2"]),
        (["a", "b"], [1, 2], ["a", "b"]),
        (["a", "a"], [2, 2], ["a (0)", "a (1)"]),
        (["a", "a"], None, ["a (0)", "a (1)"]),
    ],
)
def test_two_seats_never_have_one_name(seats, versions, names):
    narrator = Narrator(released("plain", seats=seats, versions=versions), NullTranslations())
    assert narrator.seats == narrator.sides == names
