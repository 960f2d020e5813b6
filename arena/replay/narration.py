"""What happens in a frame, in words."""

from collections.abc import Callable, Sequence
from gettext import NullTranslations

from arena.replay.frames import Frame
from arena.words.cards import card_name
from referee.records.format import Record
from referee.rules import Card, Cards, Move


class Narrator:
    """Tells one game. `seats` and `sides` hold names that tell everyone apart."""

    def __init__(self, record: Record, language: NullTranslations, spell_out: bool = False) -> None:
        """With `spell_out`, 10c is written as the sota de copas."""
        self._record = record
        self._gettext = language.gettext
        self._card: Callable[[Card], str] = card_name if spell_out else str
        self.seats = _told_apart(bot_labels(record))
        self.sides = side_names(record)

    def tell(self, frame: Frame) -> str:
        """A sentence or two."""
        _ = self._gettext
        name = "" if frame.seat is None else self.seats[frame.seat]
        if frame.event == "round":
            return _("{name} leads.").format(name=name)
        if frame.event == "opening":
            told = _("{name} dealt {cards}, and sweeps them: an opening escoba.")
            if sum(frame.escobas) == 2:  # the table was worth 30
                told = _("{name} dealt {cards}, and sweeps them: two opening escobas.")
            return told.format(name=name, cards=self._cards(frame.table, " + "))
        if frame.event == "turn":
            return _("{name} is to play.").format(name=name)
        if frame.event == "deal":
            return _("Three more cards each.")
        if frame.event == "fault":
            told = _("{name} forfeits: {cause}.").format(name=name, cause=self._cause(frame.fault))
            goes_on = frame.faulted.count(False) > 1
            return told + " " + _("The referee plays its cards from here.") if goes_on else told
        if frame.event == "score":
            cards = self._cards(frame.table, ", ")
            return _("{name} captured last, and gets {cards}.").format(name=name, cards=cards)
        if frame.played is None:
            return self._result(frame)
        if frame.by_referee:
            name = _("The referee, for {name},").format(name=name)
        told = self._play(name, frame.played)
        return told + " " + _("Escoba!") if frame.is_escoba else told

    def kinds(self) -> Sequence[str]:
        """The names of the fields of `Points`."""
        _ = self._gettext
        sevens = _("Setenta") if self._record.rules.sevens == "setenta" else _("Sevens")
        return _("Escobas"), _("7 de oros"), sevens, _("Oros"), _("Cards"), _("Total")

    def rules(self) -> str:
        """The target, and the rule for each option."""
        _ = self._gettext
        rules = self._record.rules
        captures = {
            "hand": _("Whoever can capture must."),
            "card": _("Any card may be played; one that can capture must."),
        }
        sevens = {
            "most": _("Most sevens scores, in a tie too."),
            "majority": _("Most sevens scores, but not in a tie."),
            "setenta": _("The best setenta scores; it needs all four suits."),
        }
        said = [_("The game is to {target}.").format(target=rules.target)]
        said += [captures[rules.capture], sevens[rules.sevens]]
        if rules.opening_escoba:
            said.append(_("The dealer sweeps an opening table worth 15 or 30."))
        return " ".join(said)

    def partners(self) -> list[str]:
        """A sentence for each team, if there are teams."""
        _ = self._gettext
        pairs = zip(self.seats[:2], self.seats[2:], strict=False)
        told = _("{name} and {partner} are partners.")
        teams = self._record.rules.teams
        return [told.format(name=name, partner=partner) for name, partner in pairs if teams]

    def _play(self, name: str, move: Move) -> str:
        _ = self._gettext
        card, takes = self._card(move.card), self._cards(move.takes, " + ")
        if not takes:
            return _("{name} discards {card}.").format(name=name, card=card)
        return _("{name} plays {card} and takes {takes}.").format(name=name, card=card, takes=takes)

    def _result(self, frame: Frame) -> str:
        _ = self._gettext
        placed = sorted(range(len(self.sides)), key=self._record.places.__getitem__)
        said = [_("{name} wins.").format(name=self.sides[placed[0]])]
        behind = _("{name} forfeited, and so is placed behind, whatever its points.")
        said += [behind.format(name=self.sides[side]) for side in placed if frame.faulted[side]]
        scores = ", ".join(f"{self.sides[side]} {frame.scores[side]}" for side in placed)
        return " ".join([*said, _("Final score: {scores}.").format(scores=scores)])

    def _cards(self, cards: Cards, separator: str) -> str:
        return separator.join(map(self._card, cards))

    def _cause(self, fault: str | None) -> str:
        _ = self._gettext
        causes = {
            "illegal": _("an illegal answer"),
            "error": _("an error"),
            "timeout": _("a timeout"),
            "crash": _("a crash"),
        }
        return causes.get(fault or "", _("it was absent"))


def guest_name(language: NullTranslations) -> str:
    """What a person who has not signed in is called at the table."""
    _ = language.gettext
    return _("Guest")


def bot_labels(record: Record) -> list[str]:
    """By seat, the bot's name, with its version where another version of it plays too."""
    seated = list(zip(record.seats, record.versions or [], strict=False))
    if len(seated) != len(record.seats):
        return record.seats
    return [
        f"{name}@{version}"
        if version and any(name == other and version != theirs for other, theirs in seated)
        else name
        for name, version in seated
    ]


def side_names(record: Record) -> list[str]:
    """By side. A team of one bot has that bot's name."""
    labels, sides = bot_labels(record), record.rules.sides
    return _told_apart([" + ".join(dict.fromkeys(labels[side::sides])) for side in range(sides)])


def _told_apart(names: list[str]) -> list[str]:
    """A name that sits twice is told apart by its seat."""
    return [
        f"{name} ({seat})" if names.count(name) > 1 else name for seat, name in enumerate(names)
    ]
