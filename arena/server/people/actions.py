"""Participants, their tokens, and the invitation by which a class joins."""

from datetime import datetime

from arena.server.core import locks
from arena.server.core.config.queries import load_config
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    UnauthenticatedError,
)
from arena.server.core.schemas import Page, Window
from arena.server.people.auth import TOKEN_WRONG, new_token, token_hash
from arena.server.people.deadline import deadline_of
from arena.server.people.queries import sign_ins, users
from arena.server.people.schemas import (
    Access,
    Caller,
    Enrolled,
    Invitation,
    Me,
    Member,
    Person,
    PersonChange,
    Revoked,
    User,
)
from arena.server.people.sign_in import enrol, new_link
from arena.words.errors import nearest
from arena.words.names import name_key
from referee.messages import Message

MOST_INVITED = 1000  # so that a link that has leaked cannot fill the arena


def list_users(caller: Caller, window: Window) -> Page[User]:
    """An assistant gets only their own people."""
    caller.require_staff()
    only = None if caller.is_organiser else caller.charges
    with transaction() as connection:
        return window.cut(users.listed(connection, load_config(connection).closes_at, only))


def show_user(caller: Caller, name: str) -> User:
    with transaction() as connection:
        if caller.is_organiser:
            user = find_member(connection, name)
        else:
            user = find_charge(connection, caller, name)
        return users.listed(connection, load_config(connection).closes_at, [user.id])[0]


def show_self(caller: Caller) -> Me:
    with transaction() as connection:
        known = users.find_person(connection, caller.id).model_dump(
            include={"groups", "email", "team"}
        )
        return Me(**dict(caller), **known, deadline=deadline_of(connection, caller.id))


def add_user(caller: Caller, person: Person) -> Enrolled:
    """A participant, unless this is a `Member` with another role."""
    caller.require_organiser()
    with transaction() as connection:
        return _add(
            connection,
            person,
            Message(
                "or_reset_them",
                "Choose another, or give them a new token. <command>`arena user reset` does that.",
            ),
        )


def change_user(caller: Caller, name: str, change: PersonChange) -> Member:
    """Rename someone, or change what else is known of them."""
    caller.require_organiser()
    with transaction() as connection:
        locks.alone(connection)  # so that a name that is found free stays free
        user = find_member(connection, name)
        wanted = users.find_person(connection, user.id).changed(
            **change.model_dump(exclude_none=True)
        )
        role = {"role": change.role or user.role}
        person = _free(connection, Member.model_validate(dict(wanted) | role), user.id)
        users.change_person(connection, user.id, person)
    return person


def represented(caller: Caller, name: str) -> Caller:
    """The participant for whom the organiser or an assistant hands in."""
    with transaction() as connection:
        user = find_charge(connection, caller, name)
        if not users.lock(connection, user.id):
            raise ConflictError(
                "handing_in_for_revoked",
                "{name} is revoked, so their bots would not play. Give them a new token first.",
                name=user.name,
            )
        return user


def reset_user(caller: Caller, name: str) -> Access:
    """A new token and a new link. Whatever let them in before stops working."""
    caller.require_organiser()
    with transaction() as connection:
        user = _find(connection, name)
        token = _set_token(connection, user)
        return Access(name=user.name, token=token, link=new_link(connection, user.id))


def reset_own_token(caller: Caller) -> Access:
    """As `reset_user`, by a participant who still has their token."""
    with transaction() as connection:
        token = _set_own_token(connection, caller)
        return Access(name=caller.name, token=token, link=new_link(connection, caller.id))


def replace_own_token(caller: Caller) -> str:
    """Their password stays."""
    with transaction() as connection:
        return _set_own_token(connection, caller)


def revoke_user(caller: Caller, name: str) -> Revoked:
    """Their bots are left out of tournaments of all bots, and their remote ones cannot connect."""
    caller.require_organiser()
    with transaction() as connection:
        user = _find(connection, name)
        _lock_participant(connection, user)
        users.set_token(connection, user.id, None)
        sign_ins.shut_out(connection, user.id)
    return Revoked(name=user.name)


def set_invitation(caller: Caller, open_: bool) -> Invitation:
    """Any earlier invitation stops working."""
    caller.require_organiser()
    token = new_token("invitation") if open_ else None
    with transaction() as connection:
        users.set_invitation(connection, token_hash(token) if token else None)
    return Invitation(token=token)


def invited_at(caller: Caller) -> datetime | None:
    caller.require_organiser()
    with transaction() as connection:
        return users.invited_at(connection)


def join(invitation: str, name: str) -> Access:
    with transaction() as connection:
        if not users.is_invitation(connection, token_hash(invitation)):
            raise ForbiddenError(
                "invitation_wrong", "This invitation is wrong or withdrawn. Ask for a new link."
            )
        if users.count(connection) > MOST_INVITED:
            raise ConflictError("arena_full", "The arena is full. Ask the organiser to add you.")
        joined = _add(
            connection,
            Person(name=name),
            Message(
                "or_sign_in", "Choose another, or sign in if it is yours. <page /sign-in>Sign in"
            ),
        )
    return Access(name=joined.name, token=joined.token, link=joined.link)


def find_participant(connection: Connection, name: str) -> Caller:
    user = find_member(connection, name)
    if user.is_staff:
        raise ConflictError(
            "is_an_assistant", "{name} is an assistant. Name a participant.", name=user.name
        )
    return user


def find_member(connection: Connection, name: str) -> Caller:
    """Anyone but the organiser."""
    user = _find(connection, name)
    if user.is_organiser:
        raise ConflictError(
            "not_a_participant", "{name} is the organiser. Name a participant.", name=user.name
        )
    return user


def find_charge(connection: Connection, caller: Caller, name: str) -> Caller:
    """A participant for whom the caller may act."""
    caller.require_staff()
    user = find_participant(connection, name)
    if not caller.may_act_for(user.id):
        raise ForbiddenError(
            "not_your_charge",
            "{name} is in none of your groups. Ask the organiser.",
            name=user.name,
        )
    return user


def _find(connection: Connection, name: str) -> Caller:
    user = users.by_name(connection, name_key(name))
    if user is None:
        near = nearest(name, users.names(connection))
        raise NotFoundError(
            "no_such_person",
            "No participant is named {name}. {near} "
            "<command>See `arena user list`. "
            "<page /organiser/people>See the people",
            name=name,
            near=near,
        )
    return user


def _add(connection: Connection, wanted: Person, way_out: Message) -> Enrolled:
    locks.alone(connection)  # so that a name that is found free stays free
    return enrol(connection, _free(connection, wanted, way_out=way_out))


def _free(
    connection: Connection,
    wanted: Person,
    user_id: int | None = None,
    way_out: Message | None = None,
) -> Member:
    """As it is stored. Refuses a name or an id that anyone but this user has."""
    person, role = wanted.checked(), wanted.role if isinstance(wanted, Member) else "participant"
    if person.team and role == "assistant":
        raise ConflictError(
            "assistant_in_team", "An assistant cannot be in a team. Leave their team empty."
        )
    if (holder := users.by_name(connection, name_key(person.name))) and holder.id != user_id:
        raise ConflictError(
            "person_name_taken",
            "The name {name} is taken. {way_out}",
            name=person.name,
            way_out=way_out,
        )
    members = users.members(connection) | users.members(connection, "assistant")
    for other_id, other in members.items():
        if person.id and other_id != user_id and name_key(other.id or "") == name_key(person.id):
            raise ConflictError(
                "id_taken",
                "{name} has the id {id}. No two people may share one.",
                name=other.name,
                id=other.id,
            )
    return Member(**dict(users.Spellings(members.values()).of(person)), role=role)


def _lock_participant(connection: Connection, user: Caller) -> bool:
    """False if they are revoked."""
    if user.is_organiser:
        raise ConflictError(
            "organisers_token",
            "To replace the organiser's token, delete organiser.token in the arena's home, or "
            "change ARENA_ORGANISER_TOKEN, and restart the arena.",
        )
    return users.lock(connection, user.id)


def _set_token(connection: Connection, user: Caller) -> str:
    _lock_participant(connection, user)
    users.set_token(connection, user.id, token_hash(token := new_token("user")))
    return token


def _set_own_token(connection: Connection, caller: Caller) -> str:
    if not _lock_participant(connection, caller):  # revoked while the request was on its way
        raise UnauthenticatedError(TOKEN_WRONG)
    return _set_token(connection, caller)


def group_names() -> list[str]:
    with transaction() as connection:
        return users.group_names(connection)
