"""Participants and their tokens."""

import re
from datetime import datetime, tzinfo
from typing import Any, Literal, Self

from pydantic import model_validator

from arena.shapes.shape import Shape, Worded
from arena.words.errors import ForbiddenError, UsageError
from arena.words.names import LONGEST_PERSON, check_name, name_key
from referee.messages import Message

Role = Literal["organiser", "participant"]
MOST_GROUPS = 20
_LONGEST_EMAIL = 254


class Caller(Shape):
    """Who is asking."""

    id: int
    name: str
    role: Role

    @property
    def is_organiser(self) -> bool:
        return self.role == "organiser"

    def may_manage(self, owner_id: int) -> bool:
        """Whether the caller may change this owner's bots, and read their code and logs."""
        return self.is_organiser or self.id == owner_id

    def require_organiser(self) -> None:
        if not self.is_organiser:
            raise ForbiddenError(Message("only_organiser", name=self.name))


class InGroups(Shape):
    group: str | None = None
    """The first of `groups`. Given alone, it is the only one."""
    groups: list[str] = []

    @model_validator(mode="after")
    def _group_is_the_first(self) -> Self:
        if self.group and self.group not in self.groups:
            self.groups = [self.group, *self.groups]
        self.group = next(iter(self.groups), None)
        return self


class Me(InGroups, Caller):
    email: str | None = None
    team: str | None = None
    deadline: datetime | None = None
    """The caller's own, with any extension. Null if none binds them."""


class _Identified(Shape):
    name: str
    id: str | None = None
    """As on the class list. Only the organiser sees it."""


class Person(InGroups, _Identified):
    email: str | None = None
    team: str | None = None

    def changed(self, **fields: Any) -> "Person":
        """A `group` replaces all of their groups, as `groups` does."""
        kept = {"group": None, "groups": [] if "group" in fields else self.groups}
        return Person.model_validate(dict(self) | kept | fields)

    def checked(self) -> "Person":
        """As it is stored. Anything empty is none."""
        groups: dict[str, str] = {}
        for typed in self.groups:
            if group := _checked(typed, "group"):
                groups.setdefault(name_key(group), group)
        if len(groups) > MOST_GROUPS:
            raise UsageError(Message("too_many_groups", limit=MOST_GROUPS))
        email = _checked(self.email, "email", _LONGEST_EMAIL)
        if email and not is_email(email):
            raise UsageError(Message("not_an_email", text=email))
        return Person(
            name=check_name(self.name, "participant", "/\\", LONGEST_PERSON),
            id=_checked(self.id, "id"),
            groups=list(groups.values()),
            email=email,
            team=_checked(self.team, "team"),
        )


def _checked(typed: str | None, of: str, longest: int = LONGEST_PERSON) -> str | None:
    return check_name(typed.strip(), of, "", longest) if typed and typed.strip() else None


def is_email(text: str) -> bool:
    return bool(re.fullmatch(r"[^@\s]+@[^@\s]+", text))


def split_groups(text: str) -> list[str]:
    """The groups in one cell or field, such as `Lab 1, Repetidores`."""
    return [group for each in re.split(r"[,;|]", text) if (group := each.strip())]


class PersonChange(Shape):
    """What is left out or null stays as it is. What is empty is removed."""

    name: str | None = None
    id: str | None = None
    group: str | None = None
    """Their only group."""
    groups: list[str] | None = None
    email: str | None = None
    team: str | None = None


class User(Person):
    role: Role
    revoked: bool
    created_at: datetime
    bots: list[str]
    """Its active bots."""
    extended_until: datetime | None = None
    """Their own extension."""
    deadline: datetime | None = None
    """The latest of the closing time, their own extension and their groups'."""


class Credential(Shape):
    name: str
    token: str
    """Shown this once. The arena keeps only its hash."""


class NewExtension(Shape):
    """For one person, or for one group."""

    name: str | None = None
    group: str | None = None
    until: str | None
    """A time, in the arena's zone unless it names its own. Null removes the extension."""


class Extension(Shape):
    name: str | None = None
    group: str | None = None
    until: datetime | None
    warning: Worded | None = None

    def summary(self, zone: tzinfo | None) -> Message:
        """In words, with the time in this zone or else the machine's."""
        whom = self.name or self.group
        if self.until is None:
            return Message("extension_removed", whom=whom)
        return Message("extended", whom=whom, at=self.until.astimezone(zone))


class Title(Shape):
    """A tournament's name."""

    id: int
    name: str


class Erased(Shape):
    name: str
    placeholder: str
    """The name under which their games stay."""
    bots: list[str]
    """The bots' names that are free again."""
    titles: list[Title]
    """Tournaments whose names may name them. These stay until the organiser renames them."""
    warning: Worded | None = None


class Revoked(Shape):
    name: str
    revoked: bool = True


class Invitation(Shape):
    token: str | None
    """Whoever has it can join at /join#TOKEN. Null once withdrawn."""
