"""Participants, their tokens and their sign-in links."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from arena.schema import Schema
from arena.server.core.schemas import Named
from arena.words.errors import ForbiddenError, UsageError
from arena.words.names import LONGEST_PERSON, check_name, name_key
from referee.messages import Message, sentences

MemberRole = Literal["assistant", "participant"]
Role = Literal["organiser", MemberRole]
_Ids = Annotated[SkipJsonSchema[list[int]], Field(exclude=True)]
MOST_GROUPS = 20
_LONGEST_EMAIL = 254


class Caller(Schema):
    """Who is asking, and how far they reach."""

    id: int
    name: str
    role: Role
    own_groups: Annotated[SkipJsonSchema[list[str]], Field(exclude=True)] = []
    team_ids: _Ids = []
    """Their own id, and their teammates'."""
    charges: _Ids = []
    """The participants whom an assistant serves."""
    charges_teams: _Ids = []
    """Those, and their teammates."""

    @property
    def is_organiser(self) -> bool:
        return self.role == "organiser"

    @property
    def is_staff(self) -> bool:
        return self.role != "participant"

    @property
    def stands_for(self) -> list[int]:
        """Those whose private results they read. The organiser reads everyone's besides."""
        return [self.id, *self.charges]

    def shares_with(self, owner_id: int) -> bool:
        """Whether this owner's bots are the caller's own."""
        return owner_id == self.id or owner_id in self.team_ids

    def may_manage(self, owner_id: int) -> bool:
        """Whether the caller may change this owner's bots."""
        return self.is_organiser or self.shares_with(owner_id)

    def may_read(self, owner_id: int) -> bool:
        """Whether the caller may read the code and logs of this owner's bots."""
        return self.may_manage(owner_id) or owner_id in self.charges_teams

    def may_act_for(self, user_id: int) -> bool:
        """Whether the caller may see this person's details, extend, hand in for and mark them."""
        return self.is_organiser or user_id in self.charges

    def serves(self, group: str) -> bool:
        if self.role == "assistant":
            return not self.own_groups or group in self.own_groups
        return self.is_organiser

    def require_group(self, group: str) -> None:
        """`group` is spelled as it is stored."""
        if not self.serves(group):
            raise ForbiddenError(
                "not_your_group",
                "{group} is not one of your groups. Ask the organiser.",
                group=group,
            )

    def require_staff(self) -> None:
        if not self.is_staff:
            raise ForbiddenError(
                "only_staff",
                "Only the organiser or an assistant may do this. You are {name}.",
                name=self.name,
            )

    def require_organiser(self) -> None:
        if not self.is_organiser:
            raise ForbiddenError(
                "only_organiser", "Only the organiser may do this. You are {name}.", name=self.name
            )


class InGroups(Schema):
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


class _Identified(Schema):
    name: str
    id: str | None = None
    """As on the class list. Only the staff see it."""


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
            raise UsageError(
                "too_many_groups", "A person may be in {limit} groups at most.", limit=MOST_GROUPS
            )
        email = _checked(self.email, "email", _LONGEST_EMAIL)
        if email and not is_email(email):
            raise UsageError(
                "not_an_email",
                "{text} is not an e-mail address, such as ana@example.org.",
                text=email,
            )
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


class Member(Person):
    role: MemberRole = "participant"
    """An assistant serves the participants of their groups, or with none everyone."""

    @property
    def reach(self) -> Message:
        """Of an assistant, in words."""
        if not self.groups:
            return Message("assists_all", "{name} assists every participant.", name=self.name)
        return Message(
            "assists_groups",
            "{name} assists the people of {groups}.",
            name=self.name,
            groups=self.groups,
        )


class PersonChange(Schema):
    """What is left out or null stays as it is. What is empty is removed."""

    name: str | None = None
    id: str | None = None
    group: str | None = None
    """Their only group."""
    groups: list[str] | None = None
    email: str | None = None
    team: str | None = None
    role: MemberRole | None = None


class User(Person):
    role: Role
    revoked: bool
    created_at: datetime
    bots: list[str]
    """Its active bots."""
    extended_until: datetime | None = None
    """Their own extension."""
    deadline: datetime | None = None
    """The latest of the closing time, and their team's extensions and groups'."""


class Credential(Schema):
    name: str
    token: str
    """Shown this once. The arena keeps only its hash."""


class Revoked(Schema):
    name: str
    revoked: bool = True


class Invitation(Schema):
    token: str | None
    """Whoever has it can join at /join#TOKEN. Null once withdrawn."""


class Link(Schema):
    name: str
    link: str
    """To put after the arena's address. It works once, to choose a password."""


class SignInCard(Link, Person):
    """A link, with what tells its owner from their namesakes."""


class Access(Link, Credential):
    """Both ways in: a link for the site, and a token for the command."""


class Enrolled(Access, Member):
    """A new person."""


class Joining(Named):
    invitation: str


class NewTeam(Named):
    members: list[str] = []


class Team(NewTeam):
    bots: dict[str, str]
    """Its active bots, each with its owner: the member who first handed it in."""

    @property
    def made(self) -> Message:
        return sentences(
            Message(
                "team_made",
                "{team} is a team: {members}. They share their bots, limits and deadlines.",
                team=self.name,
                members=self.members,
            ),
            Message(
                "team_has_several_bots",
                "They have {bots}. The last that any of them hands in or activates counts for "
                "marks.",
                bots=list(self.bots),
            )
            if len(self.bots) > 1
            else None,
        )

    @property
    def removed(self) -> Message:
        return sentences(
            Message("team_removed", "{team} is no team now. No mark changes.", team=self.name),
            *(
                Message("bot_stays_with", "{bot} stays with {owner}.", bot=bot, owner=owner)
                for bot, owner in self.bots.items()
            ),
        )
