"""A game in the terminal, between a person and a bot."""

import sys

from rich.console import Console

from arena.i18n import _, word
from arena.kit.friendly import PERSON, frames_so_far, live_game, record_of
from arena.replay.terminal import Transcript, coloured
from arena.words.errors import ArenaError
from referee.links.link import Contestant
from referee.messages import lines
from referee.plan.matches import MatchSpec
from referee.play.advice import located_error
from referee.play.live_game import LiveGame
from referee.play.player import Conduct
from referee.play.rotation import Rotation
from referee.results import Fault, Tally
from referee.rules import Move


def play_against(bot: Contestant, name: str, spec: MatchSpec, console: Console) -> list[Fault]:
    """The person has seat 0. A copy of the bot has each other seat, a partner's too."""
    game, told = live_game(spec), 0
    links = [(bot.link(), Conduct(Tally())) for _seat in range(spec.rules.players - 1)]
    console.print(_("You are {name}; q gives up.", name=_("Player")))
    with Rotation(links, spec.clock) as bots:
        while True:
            bots.play([game], lambda: None)
            record = record_of(game, spec, _("Player"), name)
            transcript, (shown, _ahead) = Transcript(record, shows_all=False), frames_so_far(record)
            for frame in shown[told:]:
                console.print(transcript.text(frame))
            told = len(shown)
            if game.board.over:
                break
            index = _ask(game, console)
            if index is None:
                break
            game.choose(index)
    for fault in game.faults:
        console.print(coloured(word(lines(located_error(fault.cause), fault.detail))))
    return list(game.faults)


def _ask(game: LiveGame, console: Console) -> int | None:
    """The index of the person's move, or None if they give up."""
    round, moves = game.round, game.round.legal_moves()
    own, *others = game.board.scores  # the person's side is the first
    lines = [
        _(
            "\nYour score: {own}   Against you: {others}   Deck: {deck}",
            own=own,
            others=others,
            deck=round.deck_size,
        ),
        _("Table: {cards}", cards=str(round.table) or _("empty")),
        _("Your hand: {cards}", cards=str(round.hands[PERSON])),
    ]
    for number, move in enumerate(moves, 1):
        card = str(move.card)
        capture = _("{card} takes {cards}", card=card, cards=str(move.takes))
        lines.append(f"  {number}) " + (capture if move.takes else _("discard {card}", card=card)))
    console.print(coloured("\n".join(lines)))
    while True:
        console.print(_("Your move (1-{last}): ", last=len(moves)), end="")
        line = sys.stdin.readline()
        if not line:
            raise ArenaError("input_ended_before_game", "\nThe input ended before the game did.")
        typed = line.strip().lower()
        if typed in ("q", "quit"):
            return None
        if typed in [str(number + 1) for number in range(len(moves))]:
            return int(typed) - 1
        try:
            return moves.index(Move.parse(typed))
        except ValueError:
            console.print(
                _(
                    "Type a number from the list, or a move such as {example}, or q.",
                    example=str(moves[0]),
                )
            )
