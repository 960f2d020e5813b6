"""A friendly: a game between a person, in seat 0, and copies of one bot in the other seats."""

from collections.abc import Sequence
from contextlib import suppress

from arena.replay.frames import Frame, frames
from arena.words.cards import card_name
from referee.messages import Message, sentences
from referee.plan.matches import MatchSpec
from referee.play.live_game import LiveGame, MatchContext
from referee.records.format import Record, parse_record
from referee.records.packing import unpack
from referee.records.replay import InconsistentError
from referee.records.write import Recorder
from referee.results import Fault
from referee.rules import Cards, Move, Rules, legal_moves
from referee.rules.masks import CAPTURE_WORTH
from referee.rules.round import PLAYS

PERSON = 0


def live_game(spec: MatchSpec, rounds: bytes = b"", faults: Sequence[Fault] = ()) -> LiveGame:
    """A new game, or the one whose `result()` had these rounds and faults.

    Each other seat has a player of its own, so that no process is shown two hands.
    """
    rules = spec.rules
    game = LiveGame(MatchContext(spec), 0, 0, tuple(range(rules.sides)))
    game.players = [rules.players - 1, *range(rules.players - 1)]
    played = [each.codes for each in unpack(rounds, rules.sides)] or [[]]
    forfeits = {(fault.round, fault.move): fault.kind for fault in faults}
    while not game.board.over:
        round = game.board.rounds
        move = PLAYS - game.round.deck_size - sum(map(len, game.round.hands))
        if kind := forfeits.get((round, move)):
            game.forfeit(kind, sentences())
        elif move < len(played[round]):
            game.choose(game.codes.index(played[round][move]))
        else:
            break
    return game


def awaits_bot(game: LiveGame) -> bool:
    """Whether a bot has a choice to make."""
    return not game.board.over and game.round.to_play != PERSON


def record_of(game: LiveGame, spec: MatchSpec, person: str, bot: str) -> Record:
    """The game so far. It holds every hand, and once the game is over, the secret."""
    recorder = Recorder(spec, [(bot, None)] * spec.rules.sides, False, game.board.over)
    seats = [person, *[bot] * (spec.rules.players - 1)]
    return parse_record({**recorder.record(game.result()), "seats": seats})


def frames_so_far(record: Record, plays: int | None = None) -> tuple[list[Frame], bool]:
    """The frames up to the person's next play, when they have made `plays`, or else all.

    The referee makes forced moves unasked, so a record may run ahead of the person. The second
    value says whether this one does.
    """
    shown: list[Frame] = []
    made = 0
    with suppress(InconsistentError):  # where the record of a game in play stops
        for frame in frames(record):
            if frame.played and frame.seat == PERSON:
                if made == plays:
                    return shown, True
                made += 1
            shown.append(frame)
    return shown, False


def objection(move: Move, hand: Cards, table: Cards, rules: Rules) -> Message | None:
    """Why a move is not legal, for someone who is learning the game."""
    legal = legal_moves(hand, table, rules)
    if move in legal:
        return None
    if move.card not in hand:
        return Message("move_not_in_hand", "That card is not in your hand.")
    if move.takes - table:
        return Message("move_not_on_table", "You can only take cards that are on the table.")
    if move.takes:
        cards = [move.card, *move.takes]
        worth = sum(card.value for card in cards)
        terms = " + ".join(str(card.value) for card in cards)
        figures = (
            Message("move_figures", "A sota is worth 8, a caballo 9 and a rey 10.")
            if any(card.number > 7 for card in cards)
            else None
        )
        return Message(
            "move_wrong_sum",
            "{terms} makes {worth}, and a capture must make 15. {figures}",
            terms=terms,
            worth=worth,
            figures=figures,
        )
    able = [each.card for each in legal if each.takes]
    card = move.card if move.card in able else able[0]
    return Message(
        "move_must_capture",
        "Your {card} can capture, so you may not discard. Pick it, and table cards worth {needs}.",
        card=card_name(card),
        needs=CAPTURE_WORTH - card.value,
    )
