"""Tournaments' names: which of them may name a person, and renaming one."""

import re

from arena.service.class_columns import plain
from arena.service.errors import ConflictError
from arena.service.progress import find_tournament
from arena.shapes.people import Caller, Person, Title
from arena.store import rewriting, titles
from arena.store.database import Connection, transaction
from arena.words.names import check_name
from referee.messages import Message

_SHORTEST_WORD = 3  # an id such as 1 is not what "Round 1" speaks of
_PARTICLES = {"del", "las", "los", "van", "von", "der"}


def naming(connection: Connection, user_id: int, person: Person) -> list[Title]:
    """Those with any word of their name, their id or e-mail, or a bot of theirs that was chosen.

    Only the organiser can tell whether "Final de julio" speaks of Julio.
    """
    own = {word for word in _spaced(person.name).split() if len(word) >= _SHORTEST_WORD}
    own = (own - _PARTICLES) | {person.name}
    own |= {each for each in (person.id, person.email) if each and len(each) >= _SHORTEST_WORD}
    return [
        Title(id=each.id, name=each.name)
        for each in titles.with_bots_of(connection, user_id)
        if any(_spaced(words) in _spaced(each.name) for words in (*own, *each.bots))
    ]


def checked(name: str) -> str:
    return check_name(name, "tournament", reserved="", longest=80)


def rename(caller: Caller, tournament_id: int, name: str) -> Title:
    caller.require_organiser()
    name = checked(name)
    with transaction() as connection:
        if find_tournament(connection, tournament_id, lock=True).kind != "named":
            raise ConflictError(Message("only_own_tournaments_renamed", id=tournament_id))
        titles.rename(connection, tournament_id, name)
    rewriting.rewrite(["tournaments"])  # the old name may be that of somebody who was erased
    return Title(id=tournament_id, name=name)


def _spaced(text: str) -> str:
    """Its words, so that one is found in another only whole."""
    words = re.findall(r"[^\W_]+", plain(text)) or [text]
    return f" {' '.join(words)} "
