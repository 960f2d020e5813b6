"""Bots: listing them, claiming a name, choosing a version, and what only an owner reads."""

from collections.abc import Iterator
from datetime import UTC, datetime

from arena.server.bots.queries import archives, bots, entrants, logs, verdicts
from arena.server.bots.queries.bots import BotIdentity, BotRow, VersionRow
from arena.server.bots.queries.entrants import BotKind, EntrantRow
from arena.server.bots.schemas import Bot, BotWithVersions, Logs, RemoteBot, Version
from arena.server.core import doorbell, locks
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    UnauthenticatedError,
)
from arena.server.core.schemas import Page, Window
from arena.server.people.auth import TOKEN_WRONG, new_token, token_hash
from arena.server.people.deadline import deadline_of, is_late, refuse_if_late
from arena.server.people.queries import users
from arena.server.people.schemas import Caller
from arena.words.errors import nearest
from arena.words.names import alphabetical, check_name, name_key, split_version
from referee.messages import Message

_SHOWN_FAULTS = 50
_SHOWN_OUTPUTS = 10
_NAME_IS_TAKEN = {
    "hosted": Message(
        "name_of_a_bot_that_is_hosted", "{name} is a hosted bot. Choose another name."
    ),
    "remote": Message(
        "name_of_a_bot_that_is_remote", "{name} is a remote bot. Choose another name."
    ),
}


def list_bots(window: Window) -> Page[Bot]:
    with transaction() as connection:
        rows = sorted(bots.listed(connection), key=lambda row: alphabetical(row.name))
    return window.cut([Bot(**vars(row)) for row in rows])


def bots_by_owner() -> dict[str, list[Bot]]:
    """Whatever their state, by the name of each of their authors."""
    owned: dict[str, list[Bot]] = {}
    with transaction() as connection:
        for row in bots.listed(connection):
            for author in row.authors:
                owned.setdefault(author, []).append(Bot(**vars(row)))
    return owned


def own_bots(caller: Caller) -> list[Bot]:
    with transaction() as connection:
        return [Bot(**vars(row)) for row in bots.owned_by(connection, caller.id)]


def show_bot(name: str) -> BotWithVersions:
    with transaction() as connection:
        bot = find_bot(connection, name)
        history = [Version(**vars(row)) for row in bots.versions(connection, bot.id)]
        return BotWithVersions(**vars(bot), history=history)


def register_remote(caller: Caller, name: str) -> RemoteBot:
    """Registering it again replaces its token."""
    token, now = new_token("bot"), datetime.now(UTC)
    with transaction() as connection:
        config = load_config(connection)
        bot = claim(connection, caller, name, "remote", config)
        version = bots.version_with(connection, bot.id, None)
        _choose(connection, caller, bot.id, version.id, now)
        bots.set_token(connection, bot.id, token_hash(token))
    return RemoteBot(name=bot.name, token=token)


def activate(caller: Caller, bot_text: str) -> Bot:
    """Make `name@version` active again. `name` alone is the version that was active last."""
    name = split_version(bot_text)[0]
    with transaction() as connection:
        config, bot = load_config(connection), managed(connection, caller, name)
        if bot.kind == "remote":
            raise ConflictError(
                "remote_is_registered_again",
                "{name} is a remote bot, and comes back when it is registered again. "
                "<command>`arena remote` does that.",
                name=bot.name,
            )
        if not caller.is_organiser:
            claim(connection, caller, bot.name, "hosted", config)
        version_id = version_to_activate(connection, bot_text).version_id
        _choose(connection, caller, bot.id, version_id, datetime.now(UTC))
        activated = Bot(**vars(find_bot(connection, name)))
    doorbell.ring(doorbell.PLAN)
    return activated


def version_to_activate(connection: Connection, bot_text: str) -> EntrantRow:
    name, number = split_version(bot_text)
    chosen = (
        each.version_id for each in bots.activations(connection, find_bot(connection, name).id)
    )
    if number is None and (last := next(filter(None, chosen), None)):
        return entrants.with_ids(connection, [last])[0]
    return find_entrant(connection, bot_text)


def retire(caller: Caller, name: str) -> Bot:
    """Its results stay, and so does its place in tournaments that have begun."""
    now = datetime.now(UTC)
    with transaction() as connection:
        bot = managed(connection, caller, name)
        bots.activate(connection, bot.id, None, now, caller.is_organiser)
        bots.set_token(connection, bot.id, None)
        if not is_late(deadline_of(connection, bot.owner_id), now):  # else it cannot be sent again
            verdicts.reject_pending(
                connection,
                bot.id,
                Message("retired_in_trial", "The bot was retired during its trial."),
            )
        retired = Bot(**vars(find_bot(connection, name)))
    doorbell.ring(doorbell.PLAN)
    return retired


@locks.retried
def rename(caller: Caller, name: str, new_name: str) -> Bot:
    """Its versions and results stay, and show the new name."""
    new_name = check_name(new_name)
    with transaction() as connection:
        locks.alone(connection)  # its tournaments are renamed too
        bot = managed(connection, caller, name)
        if not bots.rename_bot(connection, bot.id, new_name):
            raise ConflictError(
                "new_bot_name_taken",
                "Another bot is named {name}. Choose another name.",
                name=new_name,
            )
        return Bot(**vars(find_bot(connection, new_name)))


def read_logs(caller: Caller, bot_text: str) -> Logs:
    """Of all of a bot's versions, or of `name@version`."""
    name, number = split_version(bot_text)
    with transaction() as connection:
        bot = _readable(connection, caller, name)
        ids = [version.id for version in _versions(connection, bot, number)]
        faults, total = logs.faults(connection, ids, _SHOWN_FAULTS, caller)
        outputs = logs.outputs(connection, ids, _SHOWN_OUTPUTS, caller)
    return Logs(bot=bot.name, total_faults=total, faults=faults, outputs=outputs)


def read_code(caller: Caller, name: str, number: int) -> Iterator[bytes]:
    """A version's files, as a zip."""
    with transaction() as connection:
        bot = _readable(connection, caller, name)
        digest = _versions(connection, bot, number)[0].digest
    if digest is None and bot.kind != "remote":
        raise NotFoundError(
            "code_is_gone",
            "The code of {name}@{version} has been pruned or erased.",
            name=bot.name,
            version=number,
        )
    if digest is None:
        raise NotFoundError(
            "remote_has_no_code",
            "{name} is a remote bot, so the arena has no code of it.",
            name=bot.name,
        )
    return archives.read(digest)


def find_bot(connection: Connection, name: str) -> BotRow:
    bot = bots.by_name(connection, name_key(name))
    if bot is None:
        near = nearest(name, bots.names(connection))
        raise NotFoundError(
            "no_such_bot",
            "No bot is named {name}. {near} "
            "<command>`arena bots` lists them. "
            "<page /bots>See the bots",
            name=name,
            near=near,
        )
    return bot


def find_entrant(connection: Connection, bot_text: str) -> EntrantRow:
    """`name@version` if that has passed its trial, or the active version of `name`."""
    name, number = split_version(bot_text)
    bot = find_bot(connection, name)
    playable = entrants.playable_versions(connection, name_key(name))
    for each in playable:
        if each.version == number or (number is None and each.active):
            return each
    choices = [f"{each.bot}@{each.version}" for each in playable[-5:]]
    way_out = (
        Message("these_can_play", "These can play: {bots}.", bots=choices)
        if choices
        else Message("none_can_play", "Submit one that passes its trial.")
    )
    if number is None:
        raise NotFoundError(
            "no_active_version",
            "{name} has no active version. {way_out}",
            name=bot.name,
            way_out=way_out,
        )
    raise NotFoundError(
        "no_passed_version",
        "{name} has no version {number} that passed a trial. {way_out}",
        name=bot.name,
        number=number,
        way_out=way_out,
    )


def claim(
    connection: Connection, caller: Caller, name: str, kind: BotKind, config: Config
) -> BotIdentity:
    """Lock the caller's bot of this name, making it if need be and if the caller has room."""
    name = check_name(name)
    if not users.lock(connection, caller.id):  # revoked while the request was on its way
        raise UnauthenticatedError(TOKEN_WRONG)
    own = bots.owned_by(connection, caller.id)
    in_play = {bot.id: bot.name for bot in own if bot.state in ("active", "pending")}
    bot = bots.lock_or_add(connection, name, name_key(name), caller.id, kind)
    if bot.owner_id not in users.team_of(connection, caller.id):
        if caller.is_organiser:
            owner = find_bot(connection, name).owner
            raise ConflictError(
                "name_of_a_participants_bot",
                "{name} is {owner}'s bot, and this would replace their entry. "
                "<command>Choose another name, with --name. "
                "<page>Choose another name.",
                name=bot.name,
                owner=owner,
            )
        raise ForbiddenError(
            "bot_name_taken",
            "The name {name} belongs to someone else. "
            "<command>Choose another, with --name. "
            "<page>Choose another name.",
            name=name,
        )
    if bot.kind != kind:
        raise ConflictError(_NAME_IS_TAKEN[bot.kind].having(name=bot.name))
    limit = config.bots_per_participant
    if bot.id not in in_play and len(in_play) >= limit and not caller.is_organiser:
        raise ConflictError(
            "too_many_bots",
            "The limit on bots for each participant is {limit}, and you have {bots}. Submit under "
            "a name that you have, or retire a bot.",
            limit=limit,
            bots=list(in_play.values()),
        )
    return bot


def _choose(
    connection: Connection, caller: Caller, bot_id: int, version_id: int, now: datetime
) -> None:
    """After closing, a bot can only come back with the entry that it had: it can gain nothing."""
    history, deadline = bots.activations(connection, bot_id), deadline_of(connection, caller.id)
    if not is_late(deadline, now):
        bots.activate(connection, bot_id, version_id, now)
        return
    # Its entry is the latest choice, apart from its owner's own retirements since closing.
    for choice in history:
        if choice.version_id == version_id:
            # No new choice is stored: that would outrank an upload that is still in its trial.
            bots.undo_retirements(connection, bot_id, choice.chosen_at)
            return
        if choice.version_id or choice.by_organiser or not is_late(deadline, choice.chosen_at):
            break
    refuse_if_late(deadline, now)


def managed(connection: Connection, caller: Caller, name: str) -> BotRow:
    bot = find_bot(connection, name)
    if not caller.may_manage(bot.owner_id):
        raise ForbiddenError(
            "only_owner", "Only {name}'s owner and the organiser may do this.", name=bot.name
        )
    return bot


def _readable(connection: Connection, caller: Caller, name: str) -> BotRow:
    bot = find_bot(connection, name)
    return bot if caller.may_read(bot.owner_id) else managed(connection, caller, name)


def _versions(connection: Connection, bot: BotRow, number: int | None) -> list[VersionRow]:
    found = [row for row in bots.versions(connection, bot.id) if number in (None, row.version)]
    if not found:
        raise NotFoundError(
            "no_such_version",
            "{name} has versions 1 to {last}, and no {number}.",
            name=bot.name,
            last=bot.versions,
            number=number,
        )
    return found


def present_name(text: str, tournament_id: int | None = None) -> str:
    """`name` or `name@version` as it is now: of any bot, or of one that is in this tournament."""
    name, at, version = text.partition("@")
    with transaction() as connection:
        now = bots.present_name(connection, name_key(name), tournament_id)
    return (now or name) + at + version
