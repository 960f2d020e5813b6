"""What `review` prints."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path

from arena.cli.output import say_json
from arena.coach.evaluation import Method
from arena.coach.review import PlayReview, review_game
from arena.coach.summary import Findings, Mistake
from arena.coach.survey import Summaries, entrants
from arena.coach.themes import Theme, theme_advice, theme_name
from arena.coach.turns import positions_in_hand
from arena.i18n import word
from arena.local.notes import NoteFile
from arena.replay.narration import side_names
from arena.replay.reviews import valued_moves
from arena.replay.schemas import Note, Notes
from arena.words.cards import cards_named, move_named
from arena.words.errors import ArenaError, UsageError
from arena.words.terminal import quoted, say
from referee.messages import Message, lines, verbatim
from referee.records.format import Record
from referee.records.replay import InconsistentError, turn_at
from referee.rules import Cards

Locator = Callable[[Mistake], str]
NotesOfGame = Callable[[str], list[Note]]
_MOST_IN_FULL = 4  # bots; with more, each gets one line
_WORST_OF_SEVERAL = 3
_GAP = verbatim("")
_JUDGED: dict[Method, Message] = {
    "network": Message("review_move_by_network", "These are the network's estimates."),
    "search": Message("review_move_by_search", "These are from a search with the network."),
    "exact": Message("review_move_exact", "The points are exact, since no card was hidden."),
}


class ShownMistake(Mistake, frozen=True):
    show: str
    """A command or a link that shows it."""
    note: str | None
    """What the bot said of it, if the reader may know."""


class ShownFindings(Findings, frozen=True):
    bot: str
    """With its version, if several of them played."""
    version: int | None
    worst: list[ShownMistake]  # type: ignore[assignment]
    worst_by_theme: dict[Theme, ShownMistake]  # type: ignore[assignment]


def commands(file: str, deep: bool) -> Locator:
    """Points to a move in a file of records."""

    def command(move: Mistake) -> str:
        place = ["--game", move.game, "--at", f"r{move.round}m{move.move}"]
        return quoted("arena", "review", file, *place, *["--deep"] * deep)

    return command


def links() -> Locator:
    """Points to a move on the arena's site."""
    from arena.cli.client import connect

    url = connect().url
    return lambda move: f"{url}/games/{move.game}#r{move.round}m{move.move}&seat={move.seat}"


def notes_beside(file: str) -> NotesOfGame:
    """Those that a local match left with its records."""
    by_game = NoteFile(Path(file)).read()
    return lambda game: by_game.get(game, [])


@cache
def notes_on_arena(game: str) -> list[Note]:
    """The arena gives them to the bot's owner and the organiser."""
    from arena.cli.client import RefusedError, connect

    try:
        return connect().get(Notes, f"/games/{game}/notes").notes
    except RefusedError:  # a reader with no token still gets the review
        return []


def _note_on(move: Mistake | PlayReview, notes: list[Note]) -> str | None:
    said = [each.text for each in notes if (each.round, each.move) == (move.round, move.move)]
    return "\n".join(said) or None


def _quoted(note: str | None) -> Message | None:
    """Its later lines are indented, or they would read as the coach's own."""
    return (
        Message(
            "review_note", "         Its note: {text}", text=note.replace("\n", "\n" + " " * 11)
        )
        if note
        else None
    )


def findings(summaries: Summaries, locate: Locator, notes: NotesOfGame) -> list[ShownFindings]:
    """Each bot's, from the one that loses least."""

    def located(move: Mistake) -> ShownMistake:
        return ShownMistake(**dict(move), show=locate(move), note=_note_on(move, notes(move.game)))

    versions, shown = Counter(entrant.name for entrant in summaries), []
    for entrant, summary in summaries.items():
        found = summary.findings()
        fields = dict(found) | {
            "bot": str(entrant) if versions[entrant.name] > 1 else entrant.name,
            "version": entrant.version,
            "worst": [located(move) for move in found.worst],
            "worst_by_theme": {move.theme: located(move) for move in found.worst_by_theme.values()},
        }
        shown.append(ShownFindings.model_validate(fields))
    return sorted(shown, key=lambda each: (not each.rounds, each.chance_lost_per_game or 0))


def report(bots: list[ShownFindings], deep: bool) -> Message:
    """For a person."""
    if len(bots) > _MOST_IN_FULL:
        parts = [
            *map(_headline, bots),
            _GAP,
            Message(
                "review_choose_a_bot", "--bot NAME shows one bot's themes and costliest moves."
            ),
        ]
    else:
        worst = _WORST_OF_SEVERAL if len(bots) > 1 else None
        parts = [part for bot in bots for part in (_headline(bot), *_details(bot, worst), _GAP)]
    return lines(
        *parts,
        Message(
            "review_by_search",
            "Judged by a search with the network from each seat's view, and exactly where no card "
            "was hidden.",
        )
        if deep
        else Message(
            "review_by_network",
            "Judged by the network from each seat's view, and exactly where no card was hidden. "
            "--deep also searches.",
        ),
    )


def _headline(bot: ShownFindings) -> Message:
    if not bot.rounds:
        return Message("review_no_decisions", "{bot} made no decision in these games.", bot=bot.bot)
    return Message(
        "review_chance_lost",
        "{bot}'s moves cost it {chance:.1%} of a win a game (95%: {low:.1%} to {high:.1%}), and "
        "{lost:.2f} points a round, over {decisions:,} decisions in one game.",
        "{bot}'s moves cost it {chance:.1%} of a win a game (95%: {low:.1%} to {high:.1%}), and "
        "{lost:.2f} points a round, over {decisions:,} decisions in {count:,} games.",
        bot=bot.bot,
        chance=bot.chance_lost_per_game,
        low=bot.chance_lost_low,
        high=bot.chance_lost_high,
        lost=bot.lost_per_round,
        decisions=bot.decisions,
        count=bot.games,
    )


def _details(bot: ShownFindings, worst: int | None) -> list[Message]:
    if not bot.chance_lost_per_game:
        return []
    themes = [
        Message(
            "review_theme_cost",
            " {chance:6.1%}  {lost:4.2f} points  {theme}",
            chance=chance,
            lost=bot.by_theme[theme],
            theme=theme_name(theme),
        )
        for theme, chance in bot.chance_by_theme.items()
    ]
    examples = [bot.worst_by_theme[theme] for theme in bot.chance_by_theme][:worst]
    advice = theme_advice(examples[0].theme)
    return [
        *themes,
        Message("review_start_here", "Start with the first. {advice}", advice=advice),
        Message("review_worst_by_theme", "Its worst move of each theme, in that order:")
        if len(examples) == len(themes)
        else Message(
            "review_worst_of_first_themes",
            "Its worst move of each of the first themes (--bot NAME shows all):",
        ),
        *map(_mistake, examples),
    ]


def _mistake(move: ShownMistake) -> Message:
    said = Message(
        "review_worst_move",
        " {chance:6.1%}  {theme}. {why}\n         {where}",
        chance=move.chance_lost,
        theme=theme_name(move.theme),
        why=move.why,
        where=move.show,
    )
    return lines(said, _quoted(move.note))


def show_play(record: Record, at: str, effort: float, json: bool, notes: NotesOfGame) -> None:
    """One move of a game, named as in a replay's link, with the value of each alternative."""
    try:
        plays = review_game(record, effort).plays
    except InconsistentError as error:
        raise ArenaError(error.located(record.id)) from None
    wanted = at.partition("&")[0].strip("# ").lower()  # a link also names the seat
    play = next((each for each in plays if f"r{each.round}m{each.move}" == wanted), None)
    if play is None:
        raise UsageError(
            "review_no_such_move",
            "Game {game} has no move {at}. Rounds and moves count from 0, as in r2m14.",
            game=record.id,
            at=at,
        )
    note = _note_on(play, notes(record.id))
    if json:
        moves = {
            "played": str(play.played),
            "best": str(play.best),
            "options": valued_moves(play.options),
            "values": {str(move): judged.value for move, judged in play.options.items()},
            "why": play.why and word(play.why),
            "note": note,
        }
        say_json({"game": record.id, "bot": record.seats[play.seat], **play._asdict(), **moves})
    else:
        say(lines(_position(record, play), *_verdict(play, record.rules.sides), _quoted(note)))


def _position(record: Record, play: PlayReview) -> Message:
    turn = turn_at(record, play.round, play.move)
    after = positions_in_hand(turn)[-1].after(play.played.code)
    ruled_out = turn.unseen & Cards(after.ruled_out[after.to_play])
    inferred = Message(
        "review_ruled_out",
        "The next player discarded, and so holds none of: {cards}.",
        cards=cards_named(ruled_out),
    )
    seen = Message(
        "review_position",
        "Game {game}, round {round}, move {move}, with {deck} cards in the deck. Score: "
        "{scores}.\n{bot} holds {hand}.\nOn the table: {table}.\nUnseen: {unseen}.",
        game=record.id,
        round=play.round,
        move=play.move,
        deck=turn.deck_size,
        scores=[f"{name} {turn.scores[side]}" for side, name in enumerate(side_names(record))],
        bot=str(entrants(record)[play.seat]),
        hand=cards_named(turn.hand),
        table=cards_named(turn.table),
        unseen=cards_named(turn.unseen),
    )
    return lines(seen, inferred if ruled_out else None)


def _verdict(play: PlayReview, sides: int) -> list[Message]:
    if not play.is_decision:
        return [
            Message(
                "review_no_choice",
                "The bot did not choose {move}: it was forced, or the referee played it after a "
                "fault.",
                move=move_named(play.played),
            )
        ]
    said = [
        Message("review_options", "Each move's chance of winning, and its lead in this round:")
        if sides == 2
        else Message(
            "review_options_of_several",
            "Each move's chance of beating a rival, and its lead in this round:",
        )
    ]
    for move, judged in play.options.items():
        played = Message("review_was_played", "(played)") if move == play.played else None
        said.append(
            Message(
                "review_option",
                " {chance:6.1%}  {lead:+5.2f}  {move} {played}",
                chance=judged.chance,
                lead=judged.lead,
                move=move_named(move),
                played=played,
            )
        )
    said.append(_JUDGED[play.method])
    if not play.theme:
        return [*said, Message("review_nothing_lost", "No move had a better chance.")]
    cost = Message(
        "review_play_cost",
        "{theme}, which cost {chance:.1%} of a win. {why}",
        theme=theme_name(play.theme),
        chance=play.chance_lost,
        why=play.why,
    )
    return [*said, cost, theme_advice(play.theme)]
