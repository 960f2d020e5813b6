"""A game as a series of pictures of the table."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from arena.replay.schemas import Event
from referee.records.format import Record
from referee.records.replay import Moment, replay
from referee.rules import OROS, SEVENS, SIETE_DE_OROS, Cards, Move, Points, Rules
from referee.rules.scoring import _SETENTA, _setenta


@dataclass(frozen=True)
class Frame:
    """In a play's frame, the card has left the hand and what it takes is still on the table."""

    event: Event
    """An opening is the dealer's capture of the first four cards. A record has no turns."""
    round: int
    move: int
    """The play that is shown, or else the next one. It counts from 0, as `round` does."""
    seat: int | None
    """Who plays, faults, is about to lead, or gets all that is on the table."""
    hands: list[Cards]
    table: Cards
    deck_size: int
    piles: list[Cards]
    escobas: list[int]
    scores: list[int]
    faulted: list[bool]
    """By side, as are the three lists above."""
    played: Move | None = None
    fault: str | None = None
    points: list[Points] = field(default_factory=list)

    @property
    def is_escoba(self) -> bool:
        """Whether the table is being swept, for a point."""
        swept = self.played and self.played.takes and self.played.takes == self.table
        return bool(swept) or self.event == "opening"

    @property
    def by_referee(self) -> bool:
        """Whether the referee made this play, for a side that had faulted."""
        return bool(
            self.played and self.seat is not None and self.faulted[self.seat % len(self.faulted)]
        )


def frames(record: Record) -> Iterator[Frame]:
    """Raises `InconsistentError` where the record breaks the rules."""
    moments = replay(record)
    last = before = None
    for now in moments:
        after = _picture(now)
        if before is None or now.event == "deal":
            last = replace(after, event="round")
            if (dealer := now.round.last_capturer) is not None:
                swept, sides = after.piles[dealer % len(after.piles)], len(after.piles)
                yield replace(last, table=swept, piles=[Cards()] * sides, escobas=[0] * sides)
                last = replace(after, event="opening", seat=dealer, table=swept)
        elif now.fault:
            last = replace(after, event="fault", fault=now.fault.kind)
        elif now.event == "play":
            last = _play(before, after, now)
        elif last is not None and last.played:
            left, capturer = _table_after(last.table, last.played), now.round.last_capturer
            points = now.round.points_by_kind()
            last = replace(after, event="score", seat=capturer, table=left, points=points)
        assert last
        yield last
        if now.event == "play" and before and after.deck_size < before.deck_size:
            yield after
        before = after
    if last and before:
        yield replace(before, event="end", seat=None, points=last.points)


def turn_after(frame: Frame) -> Frame:
    """The table as the next seat finds it. The round must not be over."""
    assert frame.seat is not None
    seat, table = frame.seat, frame.table
    if frame.played or frame.event == "opening":
        seat = (seat + 1) % len(frame.hands)
        table = _table_after(table, frame.played) if frame.played else Cards()
    move = frame.move + bool(frame.played)
    return replace(frame, event="turn", move=move, seat=seat, table=table, played=None, fault=None)


def pile_counts(frame: Frame, rules: Rules) -> list[list[int]]:
    """For each side, what decides each kind of point, in the order of the fields of `Points`."""

    def sevens(pile: Cards) -> int:
        return _setenta(pile) if rules.sevens == "setenta" else len(pile & SEVENS)

    return [
        [escobas, int(SIETE_DE_OROS in pile), sevens(pile), len(pile & OROS), len(pile)]
        for pile, escobas in zip(frame.piles, frame.escobas, strict=True)
    ]


def setenta_cards(frame: Frame, rules: Rules) -> list[Cards]:
    """For each side, its best card of each suit. Empty until the round is scored."""

    def best(pile: Cards) -> Cards:
        ranked = sorted(pile, key=lambda card: _SETENTA[card.number])
        return Cards({card.suit: card for card in ranked}.values())

    return [*map(best, frame.piles)] if frame.points and rules.sevens == "setenta" else []


def _table_after(table: Cards, move: Move) -> Cards:
    return table - move.takes if move.takes else table | [move.card]


def _picture(now: Moment) -> Frame:
    round = now.round
    cards = round.hands, round.table, round.deck_size, round.piles
    counts = [*round.escobas], [*now.board.scores], [*now.board.faulted]
    return Frame("deal", now.number, len(now.history), round.to_play, *cards, *counts)


def _play(before: Frame, after: Frame, now: Moment) -> Frame:
    seat, move = now.history[-1]
    hands, piles = [*before.hands], [*before.piles]
    hands[seat] -= [move.card]
    if move.takes:
        piles[seat % len(piles)] |= [move.card, *move.takes]
    return replace(
        before, event="play", hands=hands, piles=piles, escobas=after.escobas, played=move
    )
