"""Friendlies: a person's games against a bot. The public referee makes the bot's moves."""

import secrets
from dataclasses import dataclass, replace

from arena.i18n import reader_language
from arena.i18n.catalogues import translations
from arena.kit.friendly import PERSON, awaits_bot, frames_so_far, live_game, objection, record_of
from arena.replay.frames import Frame, turn_after
from arena.replay.narration import guest_name
from arena.replay.page import narrator_of, shown_frame
from arena.server.bots.queries import entrants
from arena.server.bots.samples import HOUSE, HOUSE_SAMPLES, house_version, sample_digest
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import (
    ConflictError,
    ForbiddenError,
    InvalidError,
    NotFoundError,
    TooManyError,
)
from arena.server.play import queries
from arena.server.play.queries import FriendlyRow, Visitor
from arena.server.play.schemas import ChosenMove, Friendlies, Friendly, ListedFriendly, NewFriendly
from arena.words.errors import nearest
from arena.words.names import name_key
from referee.messages import Message
from referee.plan import deals
from referee.play.live_game import LiveGame
from referee.records.format import Record
from referee.records.replay import turn_at
from referee.rules import Move, NotationError, Rules, Turn, legal_moves

_RETRY_SECONDS = 60
_MOST_LISTED = 8


@dataclass(frozen=True)
class _Sight:
    """A game as far as its person has seen it. The record and frames hold hidden cards."""

    game: LiveGame
    record: Record
    frames: list[Frame]
    is_forced: bool
    """Whether the referee has already made the person's next play, as the only legal one."""

    @property
    def over(self) -> bool:
        return self.frames[-1].event == "end"

    @property
    def position(self) -> Frame:
        return self.frames[-1] if self.over else turn_after(self.frames[-1])

    @property
    def is_persons_turn(self) -> bool:
        return self.position.seat == PERSON


def list_friendlies(visitor: Visitor) -> Friendlies:
    """Whom the visitor can play, and their games."""
    with transaction() as connection:
        rivals, rows = _rivals(connection), queries.of_visitor(connection, visitor)
    return Friendlies(
        bots=[name for name, rival in rivals.items() if isinstance(rival, int)],
        samples=[name for name, rival in rivals.items() if isinstance(rival, str)],
        games=[
            ListedFriendly(id=row.key, bot=row.bot, rules=row.spec.rules, over=row.over)
            for place, row in enumerate(rows)
            if not row.over or place < _MOST_LISTED
        ],
    )


def start(visitor: Visitor, wanted: NewFriendly) -> str:
    """Deal a new game, and return its id."""
    key = secrets.token_hex(12)
    with transaction() as connection:
        config, rivals = load_config(connection), _rivals(connection)
        _refuse_if_full(connection, visitor, config)
        by_key = {name_key(name): each for name, each in rivals.items()}
        rival = (by_key | {name + HOUSE: name for name in HOUSE_SAMPLES}).get(name_key(wanted.bot))
        if rival is None:
            near = nearest(wanted.bot, rivals)
            raise NotFoundError(
                "friendly_no_bot",
                "No active hosted bot or sample is named {name}. {near}",
                name=wanted.bot,
                near=near,
            )
        spec = queries.spec_of(_rules(wanted, config.rules), deals.new_secret())
        version_id = house_version(connection, rival) if isinstance(rival, str) else rival
        queries.add(connection, key, visitor, version_id, spec)
        _save(connection, key, live_game(spec))
    return key


def show(key: str, since: int = 0) -> Friendly:
    """The game from the person's seat, without its first `since` frames."""
    with transaction() as connection:
        row = _find(connection, key)
    sight, rules = _sight(row), row.spec.rules
    narrator, position = narrator_of(sight.record, reader_language.get()), sight.position
    to_play = sight.is_persons_turn
    moves = legal_moves(position.hands[PERSON], position.table, rules) if to_play else []
    return Friendly(
        id=key,
        bot=row.bot,
        rules=rules,
        commitment=deals.commitment(row.spec.secret),
        state="over" if sight.over else "your_turn" if to_play else "waiting",
        waiting_for=None if to_play else row.reason,
        plays=row.plays,
        legal_moves=[str(move) for move in moves],
        position=shown_frame(position, rules, narrator, PERSON),
        frames=[shown_frame(each, rules, narrator, PERSON) for each in sight.frames[since:]],
    )


def play(key: str, chosen: ChosenMove) -> None:
    """Make the person's move, or say why it is not legal."""
    try:
        move = Move.parse(chosen.move)
    except NotationError:
        raise InvalidError(
            "move_unreadable", "That is not a move. Write 5o:3e+7c, or 3c for a discard."
        ) from None
    with transaction() as connection:
        row = _find(connection, key, lock=True)
        sight = _sight(row)
        if not sight.is_persons_turn or chosen.plays not in (None, row.plays):
            raise ConflictError(
                "friendly_not_your_turn", "The game has moved on, so that move was not played."
            )
        position = sight.position
        if why := objection(move, position.hands[PERSON], position.table, row.spec.rules):
            raise InvalidError(why)
        queries.count_play(connection, key)
        if not sight.is_forced:
            sight.game.choose(sight.game.codes.index(move.code))
            _save(connection, key, sight.game)


def is_waiting(key: str) -> bool:
    """Whether the bot has a choice to make. Cheap enough to poll."""
    with transaction() as connection:
        return queries.is_waiting(connection, key)


def give_up(key: str) -> None:
    """Forget the game. Doing so twice is no error."""
    with transaction() as connection:
        queries.remove(connection, key)


def persons_turn(key: str) -> Turn:
    """What the person sees now, for a hint."""
    sight = _read(key)
    if not sight.is_persons_turn:
        raise ConflictError(
            "friendly_not_your_turn", "The game has moved on, so that move was not played."
        )
    return turn_at(sight.record, sight.position.round, sight.position.move)


def read_record(key: str) -> Record:
    """Only of a game that is over, since it shows every hand."""
    sight = _read(key)
    if not sight.over:
        raise ConflictError(
            "friendly_not_over",
            "This game is not over, and its record would show the other hands. "
            "<page /play/{id}>Play on",
            id=key,
        )
    return sight.record


def rival_of(key: str) -> str:
    """As `start` takes it, where a sample's name alone could be somebody's bot."""
    with transaction() as connection:
        return entrants.with_ids(connection, [_find(connection, key).version_id])[0].bot


def names(key: str) -> Record:
    """A record with the game's seats and rules, and none of its cards."""
    return _read(key).record.model_copy(update={"rounds": [], "deal": None})


def _read(key: str) -> _Sight:
    with transaction() as connection:
        row = _find(connection, key)
    return _sight(row)


def _sight(row: FriendlyRow) -> _Sight:
    game = live_game(row.spec, row.rounds, row.faults)
    person = row.person or guest_name(translations(reader_language.get()))
    record = record_of(game, row.spec, person, row.bot)
    return _Sight(game, record, *frames_so_far(record, row.plays))


def _find(connection: Connection, key: str, lock: bool = False) -> FriendlyRow:
    if row := queries.get(connection, key, lock):
        return row
    raise NotFoundError(
        "friendly_not_found",
        "There is no such game. One that is left for a day expires, and a finished one after a "
        "week. "
        "<page /play>Start another",
    )


def _save(connection: Connection, key: str, game: LiveGame) -> None:
    queries.save(connection, key, game.result(), awaits_bot(game), game.board.over)


def _rivals(connection: Connection) -> dict[str, int | str]:
    """By name, each bot's version id, and then each sample that is not among those bots.

    A sample is NAME#house if a bot with other files has its name.
    """
    hosted = [each for each in entrants.active(connection) if not each.remote]
    if not load_config(connection).coach_in_bots:
        hosted = [each for each in hosted if each.coach != "needed"]
    digests = {name_key(each.bot): each.digest for each in hosted}
    rivals: dict[str, int | str] = {each.bot: each.version_id for each in hosted}
    for name in HOUSE_SAMPLES:
        if digests.get(name) != sample_digest(name):
            rivals[name + HOUSE * (name in digests)] = name
    return rivals


def _rules(wanted: NewFriendly, saved: Rules) -> Rules:
    if wanted.teams and wanted.players not in (None, 4):
        raise InvalidError("friendly_teams", "Teams need four players.")
    players = 4 if wanted.teams else wanted.players or saved.players
    teams = saved.teams and players == 4 if wanted.teams is None else wanted.teams
    return replace(saved, players=players, teams=teams, target=wanted.target or saved.target)


def _refuse_if_full(connection: Connection, visitor: Visitor, config: Config) -> None:
    if not config.friendlies:
        raise ConflictError("friendlies_off", "The organiser has turned off games against bots.")
    in_play, guests = queries.count_in_play(connection)
    own = [row for row in queries.of_visitor(connection, visitor) if not row.over]
    if len(own) >= config.friendlies_per_visitor:
        raise ConflictError(
            "friendly_too_many_own",
            "You have an unfinished game. Finish it, or give it up.",
            "You have {count} unfinished games. Finish one, or give one up.",
            count=len(own),
        )
    # A guest can be many guests, by clearing a cookie, and must not shut the class out.
    if in_play >= config.friendlies or (visitor.browser and 2 * guests >= config.friendlies):
        raise TooManyError(
            Message(
                "friendly_too_many",
                "All of the arena's tables are taken. Try again in a few minutes.",
            ),
            _RETRY_SECONDS,
        )


def admit_to_game(key: str, visitor: Visitor, only_reads: bool) -> None:
    """Others may only read it, and only once it is over."""
    with transaction() as connection:
        player, over = queries.player(connection, key) or (visitor, False)
    if player != visitor and not (over and only_reads):
        raise ForbiddenError(
            "friendly_of_another", "This game is someone else's. If it is yours, sign in first."
        )
