"""The table for a browser: as part of one of the site's pages, or as a file that stands alone."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup

from arena.coach.review import review_game
from arena.i18n import reader_language
from arena.i18n.catalogues import translations
from arena.i18n.templates import template_environment
from arena.replay.cards import SUITS
from arena.replay.frames import Frame, frames, pile_counts, setenta_cards
from arena.replay.narration import Narrator, side_names
from arena.replay.reviews import ReviewedGame, reviewed_game
from arena.replay.schemas import Note, ShownFrame
from arena.words.cards import card_name
from referee.records.format import Record
from referee.rules import DECK, Cards, Rules

STATIC = Path(__file__).with_name("static")
CARD_NAMES = {str(card): card_name(card) for card in DECK}
_STYLES = ("theme.css", "table.css", "coach.css", "viewer.css")
_SCRIPTS = ("table.js", "coach.js", "review.js", "viewer.js")
VIEWER_FILES = (*_STYLES[1:], *_SCRIPTS)


@cache
def _templates(language: str) -> Environment:
    return template_environment("arena.replay", language)


@cache
def deck_art() -> Markup:
    """The SVG definitions of the 40 cards and their back. A page includes it once."""
    return Markup(_templates("en").get_template("deck.svg").render(suits=SUITS, names=CARD_NAMES))


def narrator_of(record: Record, language: str) -> Narrator:
    """The narrator for a page, which spells cards out."""
    return Narrator(record, translations(language), spell_out=True)


def felt(language: str) -> Markup:
    """An empty table, for `CardTable` of table.js. The page also needs `deck_art`."""
    return Markup(_templates(language).get_template("felt.html").render())


def tally(narrator: Narrator, language: str) -> Markup:
    """An empty table of piles and points, for `drawTally` of table.js."""
    return Markup(_templates(language).get_template("tally.html").render(narrator=narrator))


def shown_game(record: Record, language: str) -> dict[str, object]:
    """A whole game as JSON, for table.js: `seats`, `sides`, `bots` and `frames`."""
    narrator = narrator_of(record, language)
    versions = record.versions or []
    return {
        "seats": narrator.seats,
        "sides": narrator.sides,
        "bots": [
            [name, *(f"{name}@{version}" for version in versions[seat : seat + 1])]
            for seat, name in enumerate(record.seats)
        ],
        "frames": [
            shown_frame(frame, record.rules, narrator).model_dump() for frame in frames(record)
        ],
    }


def shown_frame(
    frame: Frame, rules: Rules, narrator: Narrator, seen_by: int | None = None
) -> ShownFrame:
    """With `seen_by`, it holds no card of another seat's hand."""

    def names(cards: Cards) -> list[str]:
        return [str(card) for card in cards]

    hands: list[list[str | None]] = [
        [name if seen_by in (None, seat) else None for name in names(hand)]
        for seat, hand in enumerate(frame.hands)
    ]
    return ShownFrame(
        event=frame.event,
        round=frame.round,
        move=frame.move,
        seat=frame.seat,
        hands=hands,
        table=names(frame.table),
        deck=frame.deck_size,
        card=str(frame.played.card) if frame.played else None,
        takes=names(frame.played.takes) if frame.played else [],
        escoba=frame.is_escoba,
        piles=pile_counts(frame, rules),
        setenta=[names(cards) for cards in setenta_cards(frame, rules)],
        points=[list(points) for points in frame.points],
        scores=frame.scores,
        faulted=frame.faulted,
        text=narrator.tell(frame),
    )


def viewer(
    record: Record, language: str, review: ReviewedGame | str | None, notes: Sequence[Note] = ()
) -> Markup:
    """The replay. Its page loads `VIEWER_FILES`.

    `review` is the coach's, or the address to fetch it from, or None for no coach.
    """
    narrator = narrator_of(record, language)
    parts = {"art": deck_art(), "felt": felt(language), "tally": tally(narrator, language)}
    html = (
        _templates(language)
        .get_template("viewer.html")
        .render(
            game={**shown_game(record, language), "notes": [note.model_dump() for note in notes]},
            narrator=narrator,
            review=_in_words(review, language) if isinstance(review, ReviewedGame) else None,
            review_address=review if isinstance(review, str) else None,
            **parts,
        )
    )
    return Markup(html)


def standalone(record: Record, language: str, notes: Sequence[Note] = ()) -> str:
    """The replay as one page that needs no other file."""

    def joined(names: tuple[str, ...]) -> Markup:
        return Markup("".join((STATIC / name).read_text("utf-8") for name in names))

    template = _templates(language).get_template("standalone.html")
    return template.render(
        record=record,
        sides=side_names(record),
        language=language,
        viewer=viewer(record, language, reviewed_game(review_game(record)), notes),
        styles=joined(_STYLES),
        script=joined(_SCRIPTS),
    )


def _in_words(review: ReviewedGame, language: str) -> dict[str, object]:
    before = reader_language.set(language)
    try:
        return review.model_dump(mode="json")
    finally:
        reader_language.reset(before)
