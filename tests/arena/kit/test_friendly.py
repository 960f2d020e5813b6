import random

import pytest

from arena.i18n import word
from arena.kit.friendly import live_game, objection
from referee.messages import verbatim
from referee.plan.matches import MatchSpec, TimeControl
from referee.rules import Cards, Move, Rules


@pytest.mark.parametrize(
    ("move", "capture", "said"),
    [
        ("5o:12b", "hand", None),
        ("2c", "card", None),
        ("2c", "hand", "Your 5 de oros can capture, so you may not discard."),
        ("5o", "card", "Pick it, and table cards worth 10."),
        ("5o:4e", "hand", "5 + 4 makes 9, and a capture must make 15."),
        ("2c:12b", "hand", "2 + 10 makes 12, and a capture must make 15. A sota is worth 8"),
        ("7o", "hand", "not in your hand"),
        ("5o:12c", "hand", "cards that are on the table"),
    ],
)
def test_an_illegal_choice_is_explained(move, capture, said):
    position = Cards.parse("5o 2c"), Cards.parse("12b 4e")
    why = objection(Move.parse(move), *position, Rules(capture=capture))
    assert said in word(why) if said else why is None


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_game_resumes_from_any_move_even_after_a_forfeit(players):
    spec = MatchSpec(None, 0, 1, Rules(players, target=6), TimeControl(), b"s" * 32)
    game, rng, choices = live_game(spec), random.Random(players), 0
    while not game.board.over:
        if (choices := choices + 1) == 9:
            game.forfeit("error", verbatim("It raised."))
        else:
            game.choose(rng.randrange(len(game.codes)))
        stored = game.result()
        resumed = live_game(spec, stored.rounds, stored.faults)
        assert resumed.result()[:6] == stored[:6] and resumed.board.faulted == game.board.faulted
