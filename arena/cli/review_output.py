"""What `review` prints."""

import shlex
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
from arena.local.notes import NoteFile
from arena.replay.schemas import Note, Notes
from arena.words.errors import ArenaError, UsageError
from arena.words.terminal import say
from referee.messages import Message, lines, verbatim
from referee.records.format import Record
from referee.records.replay import InconsistentError, turn_at

Locator = Callable[[Mistake], str]
NotesOfGame = Callable[[str], list[Note]]
_MOST_IN_FULL = 4  # bots; with more, each gets one line
_WORST_OF_SEVERAL = 3
_GAP = verbatim("")
_JUDGED: dict[Method, Message] = {
    "network": Message("review_move_by_network", "These values are the network's."),
    "search": Message("review_move_by_search", "These values are from a search with the network."),
    "exact": Message("review_move_exact", "These values are exact, since no card was hidden."),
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
        return shlex.join(["arena", "review", file, *place, *["--deep"] * deep])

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
    return sorted(shown, key=lambda each: (not each.rounds, each.lost_per_round or 0))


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
    figures = {"lost": bot.lost_per_round, "low": bot.lost_low, "high": bot.lost_high}
    return Message(
        "review_lost",
        "{bot} loses {lost:.2f} points a round (95%: {low:.2f} to {high:.2f}), over {decisions:,} "
        "decisions in one game.",
        "{bot} loses {lost:.2f} points a round (95%: {low:.2f} to {high:.2f}), over {decisions:,} "
        "decisions in {count:,} games.",
        bot=bot.bot,
        decisions=bot.decisions,
        count=bot.games,
        **figures,
    )


def _details(bot: ShownFindings, worst: int | None) -> list[Message]:
    if not bot.lost_per_round:
        return []
    themes = [
        Message(
            "review_theme",
            "  {lost:5.2f}  {share:4.0%}  {theme}",
            lost=lost,
            share=lost / bot.lost_per_round,
            theme=theme_name(theme),
        )
        for theme, lost in bot.by_theme.items()
    ]
    first, costliest = next(iter(bot.by_theme)), bot.worst[:worst]
    advice = [
        Message("review_start_here", "Start with the first. {advice}", advice=theme_advice(first))
    ]
    if (example := bot.worst_by_theme[first]) not in costliest:
        advice.append(_mistake(example))
    return [
        *themes,
        *advice,
        Message("review_costliest", "Its costliest moves:"),
        *map(_mistake, costliest),
    ]


def _mistake(move: ShownMistake) -> Message:
    moves = {"played": move.played, "best": move.best}
    theme = theme_name(move.theme)
    said = Message(
        "review_mistake",
        "  {lost:5.2f}  {theme}: played {played}, and {best} was better.\n         {where}",
        lost=move.lost,
        theme=theme,
        where=move.show,
        **moves,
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
        values = {str(move): value for move, value in play.values.items()}
        moves = {"played": str(play.played), "best": str(play.best), "values": values, "note": note}
        say_json({"game": record.id, "bot": record.seats[play.seat], **play._asdict(), **moves})
    else:
        chance = Message(
            "review_chance",
            "Its chance of winning the game was then {chance:.0%}.",
            chance=play.chance,
        )
        say(lines(_position(record, play), *_verdict(play), _quoted(note), chance))


def _position(record: Record, play: PlayReview) -> Message:
    turn = turn_at(record, play.round, play.move)
    return Message(
        "review_position",
        "Game {game}, round {round}, move {move}, with {deck} cards in the deck. The score is "
        "{scores}.\n{bot} holds {hand}. On the table: {table}. Unseen: {unseen}.",
        game=record.id,
        round=play.round,
        move=play.move,
        deck=turn.deck_size,
        scores="-".join(map(str, turn.scores[: turn.rules.sides])),
        bot=str(entrants(record)[play.seat]),
        hand=str(turn.hand),
        table=str(turn.table) or "-",
        unseen=str(turn.unseen) or "-",
    )


def _verdict(play: PlayReview) -> list[Message]:
    if not play.is_decision:
        return [
            Message(
                "review_no_choice",
                "The bot did not choose {move}: it was forced, or the referee played it after a "
                "fault.",
                move=str(play.played),
            )
        ]
    said = []
    for move, value in play.values.items():
        played = Message("review_was_played", "(played)") if move == play.played else None
        said.append(
            Message(
                "review_alternative",
                "  {value:+5.2f}  {move} {played}",
                value=value,
                move=str(move),
                played=played,
            )
        )
    said.append(_JUDGED[play.method])
    if play.theme:
        theme, advice = theme_name(play.theme), theme_advice(play.theme)
        said.append(
            Message(
                "review_play_lost",
                "{theme}, which lost {lost:.2f} points. {advice}",
                theme=theme,
                lost=play.lost,
                advice=advice,
            )
        )
    return said
