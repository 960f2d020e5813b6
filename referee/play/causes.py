"""Why a bot forfeits, as messages for its owner. Links have the causes that only they can see.

Compiled modules import this one, so it must import no library: the build has none.
"""

from typing import Any

from referee.messages import Message, sentences
from referee.plan.matches import TimeControl
from referee.play.advice import advice_on
from referee.results import Trouble
from referee.rules import Cards, Round

_LONGEST_ERROR = 2000
_MOVES_SHOWN = 12


def position(round: Round) -> Message:
    """What the seat to play has before it."""
    moves = [str(move) for move in round.legal_moves()]
    return Message(
        "fault_position",
        "Hand: {hand}. Table: {table}. Legal moves: {moves}",
        hand=str(Cards(round.hand_masks[round.to_play])),
        table=str(round.table) if round.table else Message("table_is_empty", "empty"),
        moves=" ".join(moves[:_MOVES_SHOWN]) + (" ..." if len(moves) > _MOVES_SHOWN else "."),
    )


def bad_answer(answer: Any, moves: int) -> Trouble:
    """What is wrong with an `Answer` that names none of a turn's `moves` legal moves."""
    match answer.WhichOneof("choice"):
        case "error":
            traceback = answer.error[-_LONGEST_ERROR:]
            return Trouble(
                "error",
                Message(
                    "bot_raised",
                    "{traceback}\n{hint}",
                    traceback=traceback,
                    hint=advice_on(traceback),
                ),
            )
        case "illegal_move":
            # The SDK's and the bridge's marks are English, and the hint says what they mean.
            move = answer.illegal_move.removesuffix(" (not a Move)").removesuffix(" on stdout")
            hint = advice_on(answer.illegal_move)
            cause = Message(
                "chose_illegal_move",
                "It chose {move}, which is not a legal move. {hint}",
                move=move[:300],
                hint=hint,
            )
        case "move_index":
            cause = Message(
                "answered_bad_index",
                "It answered index {index}; the last is {last}.",
                index=answer.move_index,
                last=moves - 1,
            )
        case _:
            cause = Message(
                "answered_no_index",
                "Its answer has no move_index. Set that field even when it is 0.",
            )
    return Trouble("illegal", cause)


def timeout(
    control: TimeControl, first_move: bool, this_move: float, earlier: int, each: float
) -> Trouble:
    """`first_move` is whether the bot had yet to give its first answer. The rest is its `Pace`."""
    before = (
        Message(
            "pace_before",
            "It took {seconds} s for the move before.",
            "It took {seconds} s a move over the {count} moves before.",
            count=earlier,
            seconds=round(each, 3),
        )
        if earlier
        else None
    )
    cause = Message(
        "clock_ran_out",
        "Its clock ran out: {move_time} s a move, and {bank} s saved. {pace} {first_move} {hint}\n"
        "{stack}",
        move_time=control.move_time,
        bank=control.bank,
        pace=sentences(
            before,
            Message(
                "pace_at_timeout",
                "It had spent {seconds} s on this move.",
                seconds=round(this_move, 3),
            ),
        ),
        first_move=Message("on_its_first_move", "That was on its first move.")
        if first_move
        else None,
        stack=None,
        hint=Message(
            "advice_first_move",
            "Look for a loop that never ends. Anything that it loads should be loaded before "
            "run(), or by lines before it reads, where the clock is off.",
        )
        if first_move
        else None,
    )
    return Trouble("timeout", cause)
