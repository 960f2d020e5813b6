"""What happens in a frame, in words."""

from collections.abc import Callable, Sequence
from gettext import NullTranslations

from arena.replay.frames import Frame
from referee.records.format import Record
from referee.rules import Card


class Narrator:
    def __init__(self, record: Record, language: NullTranslations, spell_out: bool = False) -> None:
        """With `spell_out`, 10c is written as the sota de copas."""
        self._record = record
        self._gettext = language.gettext
        self._card: Callable[[Card], str] = card_name if spell_out else str
        self.seats = seat_names(record)
        self.sides = record.seats[:2] if record.variant.teams else self.seats

    def tell(self, frame: Frame) -> str:
        _ = self._gettext
        name = "" if frame.seat is None else self.seats[frame.seat]
        if frame.event == "round":
            lead = _("{name} leads.").format(name=name)
            swept = _("The dealer sweeps the opening table.")
            return lead if frame.table else f"{lead} {swept}"
        if frame.event == "deal":
            return _("Three more cards each.")
        if frame.event == "fault":
            return _("{name} forfeits: {cause}.").format(name=name, cause=self._cause(frame.fault))
        if frame.event == "score":
            cards = ", ".join(map(self._card, frame.table))
            return _("{name} captured last, and gets {cards}.").format(name=name, cards=cards)
        if frame.played is None:
            winner = self.sides[self._record.places.index(1)]
            scores = "–".join(map(str, frame.scores))
            return _("{name} wins. Final score: {scores}.").format(name=winner, scores=scores)
        card, takes = self._card(frame.played.card), " + ".join(map(self._card, frame.played.takes))
        if not takes:
            return _("{name} discards {card}.").format(name=name, card=card)
        told = _("{name} plays {card} and takes {takes}.").format(name=name, card=card, takes=takes)
        return told + " " + _("Escoba!") if frame.is_escoba else told

    def kinds(self) -> Sequence[str]:
        """The names of the fields of `Points`."""
        _ = self._gettext
        return _("Escobas"), _("7 de oros"), _("Sevens"), _("Oros"), _("Cards"), _("Total")

    def _cause(self, fault: str | None) -> str:
        _ = self._gettext
        causes = {
            "illegal": _("an illegal answer"),
            "error": _("an error"),
            "timeout": _("a timeout"),
            "crash": _("a crash"),
        }
        return causes.get(fault or "", _("it was absent"))


def card_name(card: Card) -> str:
    """In Spanish, as players say it in any language."""
    figure = {1: "as", 10: "sota", 11: "caballo", 12: "rey"}.get(card.number, card.number)
    return f"{figure} de {card.suit}"


def seat_names(record: Record) -> list[str]:
    """A name that sits twice is told apart by its seat."""
    names = record.seats
    return [
        f"{name} ({seat})" if names.count(name) > 1 else name for seat, name in enumerate(names)
    ]
