"""The names of bots, people and tournaments."""

import re
import unicodedata

from arena.words.errors import UsageError
from referee.messages import Message

LONGEST_NAME = 40
LONGEST_PERSON = 100
_RESERVED = "@#/\\"
_JOINERS = "\u200c\u200d"  # invisible, but part of some scripts and of emoji
_WHOSE = {
    "bot": Message("whose_name_bot", "A bot's name"),
    "participant": Message("whose_name_participant", "A participant's name"),
    "tournament": Message("whose_name_tournament", "A tournament's name"),
    "assignment": Message("whose_name_assignment", "An assignment's name"),
    "group": Message("whose_name_group", "A group's name"),
    "id": Message("whose_name_id", "An id"),
    "email": Message("whose_name_email", "An e-mail address"),
    "team": Message("whose_name_team", "A team's name"),
}


def name_key(name: str) -> str:
    """Names that differ only in case, spacing or Unicode form have one key."""
    spaced = " ".join(name.split())  # a page shows any run of any spaces as one
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", spaced).casefold())


def alphabetical(name: str) -> tuple[str, str]:
    """Sorts as a class list does: accents aside, ñ after n, and `Gil, Eva` before `Gil Paz`."""
    key = name_key(name)
    spelled = unicodedata.normalize("NFD", key.replace("ñ", "n\x7f").replace(",", "\0"))
    return "".join(char for char in spelled if not unicodedata.combining(char)), key


def name_parts(name: str) -> list[str]:
    """With the end apart, if that tells it from others: a person is known by their first words."""
    is_words = re.search(r" \S*[^\W\d]{2}$", name)
    return [name] if is_words or len(name) <= 14 else [name[:-7], name[-7:]]


def check_name(name: str, of: str = "bot", reserved: str = _RESERVED, longest: int = 0) -> str:
    """The name as it is stored. `of` says whose it is: a bot's, a participant's, and so on."""
    whose = _WHOSE[of]
    name, longest = unicodedata.normalize("NFC", name).strip(" "), longest or LONGEST_NAME
    if not name.strip() or len(name) > longest:
        raise UsageError(
            "name_length",
            "{whose} has 1 to {longest} characters; {name} is not one.",
            whose=whose,
            longest=longest,
            name=repr(name[:90]),
        )
    if not name.strip().strip(f".{_JOINERS}"):  # in an address, dots alone mean a folder
        raise UsageError(
            "name_only_dots",
            "{whose} cannot be only dots or invisible marks, as {name} is. Add a letter or a "
            "digit.",
            whose=whose,
            name=repr(name),
        )
    for char in name:
        hidden = unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        if char in reserved or _is_noncharacter(char) or (hidden and char not in _JOINERS):
            raise UsageError(
                "name_character",
                "{whose} cannot hold {character}, as {name} does.",
                whose=whose,
                character=repr(char),
                name=repr(name),
            )
    return name.strip()


def _is_noncharacter(char: str) -> bool:
    """Unicode keeps these out of text for good, and XML cannot hold some of them."""
    return ord(char) & 0xFFFE == 0xFFFE or "\ufdd0" <= char <= "\ufdef"


def split_version(text: str) -> tuple[str, int | None]:
    """`name` or `name@version`."""
    name, at, version = text.partition("@")
    if at and not (version.isascii() and version.isdigit() and len(version) < 9):
        raise UsageError(
            "not_a_version",
            "{text} is not a bot. Write a name, or name@version, as in greedy@2.",
            text=repr(text),
        )
    return name, int(version) if at else None
