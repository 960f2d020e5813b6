"""Says why one move is worse than another, in one sentence that the cards bear out.

The forecasts tell which kind of point the move costs most. A fact about that kind is then looked
for in the cards, so a sentence is true even where the network is wrong.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from arena.coach.endgame import game_result
from arena.coach.evaluation import Evaluation
from arena.coach.position import PLAYS, Position
from arena.coach.themes import Theme
from arena.words.cards import all_of, any_card_of, card_name, cards_named, move_named
from referee.messages import Message
from referee.rules import OROS, SEVENS, SIETE_DE_OROS, Card, Cards, Move, masks
from referee.rules.moves import move_of

_PRIZES: dict[int, tuple[Theme, Cards]] = {  # by the kind of point, as in a forecast
    1: ("siete_de_oros", Cards([SIETE_DE_OROS])),
    2: ("seven", SEVENS),
    3: ("oros", OROS),
}
_ESCOBAS = 0
_LEAST_SHARE = 1 / 3  # of the greatest cost; a kind that costs less is no reason


class Reason(NamedTuple):
    theme: Theme
    why: Message


class _Choice:
    """A move, and what its seat can tell will follow."""

    def __init__(self, position: Position, move: Move) -> None:
        self.move, self._seat, self._after = move, position.to_play, position.after(move.code)
        self.won = _won(move)
        self.table, self.hand = Cards(self._after.table), Cards(self._after.hands[self._seat])

    @cached_property
    def replies(self) -> list[Move]:
        """With any card that the next player may hold."""
        after = self._after
        held = after.unseen(self._seat) & ~after.ruled_out[after.to_play]
        idle = masks.count(held & ~masks.capturers(after.table))
        may_discard = after.variant.any_card or idle >= after.hand_size(after.to_play)
        codes = masks.legal_codes(held, after.table, may_discard) if after.played < PLAYS else []
        return [move_of(code) for code in codes]

    @property
    def capturers(self) -> Cards:
        return Cards({reply.card for reply in self.replies if reply.takes})

    @property
    def sweepers(self) -> Cards:
        return Cards(each.card for each in self.replies if each.takes and each.takes == self.table)

    def at_risk(self, prizes: Cards) -> dict[Card, Move]:
        """Those that the next player may win, each with a capture that would."""
        return {card: reply for reply in self.replies for card in _won(reply) & prizes}

    def traps(self) -> dict[Move, Card]:
        """With one rival: its replies after which a card in this hand sweeps the table."""
        if self._after.variant.players > 2:
            return {}
        missing = masks.CAPTURE_WORTH - masks.worth(self.table.mask)
        return {
            reply: card
            for reply in self.replies
            for card in self.hand
            if card.value + reply.card.value == missing + masks.CAPTURE_WORTH * bool(reply.takes)
        }


def _won(move: Move) -> Cards:
    return move.takes | [move.card] if move.takes else move.takes


def reason(evaluation: Evaluation, number: int, played: Move, best: Move) -> Reason:
    """For two moves of one of an evaluation's positions."""
    position, by_code = evaluation.positions[number], evaluation.rows_by_code(number)
    rows = [by_code[played.code], by_code[best.code]]
    worse, better = _Choice(position, played), _Choice(position, best)
    own, *rivals = (evaluation.forecasts[rows[1]] - evaluation.forecasts[rows[0]]).tolist()
    costs = [mine - sum(theirs) / len(rivals) for mine, *theirs in zip(own, *rivals, strict=True)]
    found = next(_facts(worse, better, costs), None)
    theme, why = found or (_plain_theme(played), _what_is_left(worse, better))
    if evaluation.methods[number] == "exact":
        totals = evaluation.outlook.totals[rows].astype(int).tolist()
        results = [game_result(each, 0, position.variant.rules.target) for each in totals]
        if results[0] < results[1] or not found:
            why = _how_it_ends(played, best, totals, results)
    if position.is_last_hand():
        theme = "last_hand"
    return Reason(theme, why)


def _plain_theme(played: Move) -> Theme:
    return "wrong_capture" if played.takes else "wrong_discard"


def _both(worse: _Choice, better: _Choice) -> dict[str, Message]:
    return {"played": move_named(worse.move), "best": move_named(better.move)}


def _facts(worse: _Choice, better: _Choice, costs: list[float]) -> Iterator[Reason]:
    """From the weightiest."""
    if worse.table and not better.table:
        why = Message(
            "why_missed_escoba",
            "There was an escoba in {best}, and {played} leaves {table} on the table.",
            table=cards_named(worse.table),
            **_both(worse, better),
        )
        yield Reason("missed_escoba", why)
    for kind in sorted(range(len(costs)), key=costs.__getitem__, reverse=True):
        if costs[kind] <= 0 or costs[kind] < _LEAST_SHARE * max(costs):
            break
        if kind in _PRIZES:
            theme, prizes = _PRIZES[kind]
            yield from (Reason(theme, why) for why in _of_prizes(worse, better, prizes))
        elif kind == _ESCOBAS:
            yield from _of_escobas(worse, better)
        else:
            yield from (Reason(_plain_theme(worse.move), why) for why in _of_cards(worse, better))


def _of_escobas(worse: _Choice, better: _Choice) -> Iterator[Reason]:
    more, fewer = worse.sweepers, better.sweepers
    if len(more) > len(fewer):
        why = (
            Message(
                "why_left_more_escobas",
                "After {played}, the next player may sweep the table with {cards}; after {best}, "
                "only with {fewer}.",
                cards=any_card_of(more),
                fewer=any_card_of(fewer),
                **_both(worse, better),
            )
            if fewer
            else Message(
                "why_left_escoba",
                "After {played}, the next player may sweep the table with {cards}, but not after "
                "{best}.",
                cards=any_card_of(more),
                **_both(worse, better),
            )
        )
        yield Reason("left_escoba", why)
    if len(traps := better.traps()) > len(worse.traps()):
        reply, card = next(iter(traps.items()))
        why = Message(
            "why_missed_trap",
            "The better move, {best}, sets more traps than {played}: if the rival answers by "
            "{reply}, {card} sweeps the table.",
            card=card_name(card),
            reply=move_named(reply),
            **_both(worse, better),
        )
        yield Reason(_plain_theme(worse.move), why)


def _of_prizes(worse: _Choice, better: _Choice, prizes: Cards) -> Iterator[Message]:
    if len(better.won & prizes) > len(worse.won & prizes):
        yield Message(
            "why_passed_up",
            "The better move, {best}, wins {cards}, which {played} does not.",
            cards=cards_named((better.won & prizes) - worse.won),
            **_both(worse, better),
        )
    risked, anyway = worse.at_risk(prizes), better.at_risk(prizes)
    if len(risked) > len(anyway):
        prize = next(card for card in risked if card not in anyway)
        why = (
            Message(
                "why_exposed_to_escoba",
                "After {played}, the next player may answer by {reply}, an escoba that wins "
                "{prize}; after {best}, no capture that they can make includes it.",
            )
            if risked[prize].takes == worse.table
            else Message(
                "why_exposed",
                "After {played}, the next player may answer by {reply}, and so win {prize}; after "
                "{best}, no capture that they can make includes it.",
            )
        )
        reply = move_named(risked[prize])
        yield why.having(prize=card_name(prize), reply=reply, **_both(worse, better))
    if worse.move.card in prizes & worse.table & better.hand and better.move.card not in prizes:
        yield Message(
            "why_discarded_prize",
            "The better move, {best}, keeps {card} in hand, and {played} puts it on the table.",
            card=card_name(worse.move.card),
            **_both(worse, better),
        )


def _of_cards(worse: _Choice, better: _Choice) -> Iterator[Message]:
    if len(better.won) > len(worse.won):
        yield Message(
            "why_fewer_cards",
            "The better move, {best}, wins {more} cards, and {played} wins {fewer}.",
            more=len(better.won),
            fewer=len(worse.won),
            **_both(worse, better),
        )
    if len(worse.capturers) > len(better.capturers):
        yield Message(
            "why_more_captures",
            "After {played}, the next player can capture with {more} of the cards that they may "
            "hold, and after {best}, with {fewer}.",
            more=len(worse.capturers),
            fewer=len(better.capturers),
            **_both(worse, better),
        )


def _what_is_left(worse: _Choice, better: _Choice) -> Message:
    """Where no one fact stands out."""
    if worse.move.card != better.move.card:
        return Message(
            "why_kept",
            "The coach would rather keep {card} than {other}, and so prefers {best} to {played}.",
            card=card_name(worse.move.card),
            other=card_name(better.move.card),
            **_both(worse, better),
        )
    return Message(
        "why_left",
        "The coach would rather leave {cards} on the table than {others}, and so prefers {best} "
        "to {played}.",
        cards=cards_named(better.table - worse.table),
        others=cards_named(worse.table - better.table),
        **_both(worse, better),
    )


def _how_it_ends(played: Move, best: Move, totals: list[list[int]], results: list[int]) -> Message:
    if results[0] >= results[1]:
        why = Message("why_exact", "With best play, the round ends {worse}, and {better}.")
    elif results[0] < 0:
        why = Message(
            "why_gives_up_game",
            "This move gives up the game: with best play, the round ends {worse}, and {better}.",
        )
    else:
        why = Message(
            "why_lets_win_go",
            "This move lets a certain win go: with best play, the round ends {worse}, and "
            "{better}.",
        )
    return why.having(worse=_ending(played, totals[0]), better=_ending(best, totals[1]))


def _ending(move: Move, totals: list[int]) -> Message:
    return Message(
        "why_ending",
        "with its score at {own} against {rivals} after {move}",
        own=totals[0],
        rivals=all_of([str(total) for total in totals[1:] if total >= 0]),  # not those that faulted
        move=move_named(move),
    )
