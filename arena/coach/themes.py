"""The kinds of mistake, in a player's words, and how to make fewer."""

from typing import Literal, TypeAlias, get_args

from referee.messages import Message

Theme: TypeAlias = Literal[
    "left_escoba",
    "missed_escoba",
    "siete_de_oros",
    "seven",
    "oros",
    "wrong_capture",
    "wrong_discard",
    "last_hand",
]
THEMES: tuple[Theme, ...] = get_args(Theme)
_ADVICE = {
    "left_escoba": Message(
        "lose_less_left_escoba",
        "A table left worth 5 to 14 is swept by one card. Count how many of that card are still "
        "unseen.",
    ),
    "missed_escoba": Message(
        "lose_less_missed_escoba",
        "A capture that empties the table is a point at once, and leaves the next player nothing "
        "to take.",
    ),
    "siete_de_oros": Message(
        "lose_less_siete_de_oros",
        "It is a point by itself. Take it when you can, and leave nothing that makes 8 while "
        "another may hold it.",
    ),
    "seven": Message(
        "lose_less_seven",
        "There are only four sevens, and they decide a point. Prefer the captures that win one, "
        "and leave the next player no way to win one.",
    ),
    "oros": Message(
        "lose_less_oros",
        "Until someone has six, take the oro of two equal cards, and leave the next player as "
        "few to win as you can.",
    ),
    "wrong_capture": Message(
        "lose_less_wrong_capture",
        "Weigh what a capture leaves, on the table and in your hand, as well as what it takes.",
    ),
    "wrong_discard": Message(
        "lose_less_wrong_discard",
        "Discard what gives the next player least, and keep the cards that will capture on your "
        "next turn.",
    ),
    "last_hand": Message(
        "lose_less_last_hand",
        "With the deck empty, every unseen card is in a hand, and the last capture wins the "
        "table. Search to the end.",
    ),
}
_NAMES = {
    "left_escoba": Message("theme_left_escoba", "Left an escoba"),
    "missed_escoba": Message("theme_missed_escoba", "Missed an escoba"),
    "siete_de_oros": Message("theme_siete_de_oros", "Gave up the 7 de oros"),
    "seven": Message("theme_seven", "Gave up a seven"),
    "oros": Message("theme_oros", "Gave up oros"),
    "wrong_capture": Message("theme_wrong_capture", "Chose the wrong capture"),
    "wrong_discard": Message("theme_wrong_discard", "Discarded the wrong card"),
    "last_hand": Message("theme_last_hand", "Misplayed the last hand"),
}


def theme_name(theme: Theme) -> Message:
    """A few words, such as "Left an escoba"."""
    return _NAMES[theme]


def theme_advice(theme: Theme) -> Message:
    """A sentence on how to lose less in that way."""
    return _ADVICE[theme]
