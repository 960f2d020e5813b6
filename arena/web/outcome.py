"""What came of a form. The page that follows it shows that, however often it is loaded."""

from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from cachetools import TTLCache
from fastapi.responses import RedirectResponse
from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from referee.messages import Message


@dataclass
class Outcome:
    location: str = "/"
    session: str = ""
    """Who is signed in afterwards. Nobody else is shown the rest."""
    sets_session: bool = False
    """Whether the form signed someone in or out. Sending any other again must not."""
    notice: Message | None = None
    news: dict[str, JsonValue] = field(default_factory=dict)
    """What the next page shows once, such as a new token."""
    refusal: Message | None = None
    refused_field: str | None = None
    typed: dict[str, list[str]] = field(default_factory=dict)
    """The fields of a form that was refused."""

    @property
    def is_shown(self) -> bool:
        """Whether the next page has anything to show of it."""
        return bool(self.notice or self.news or self.refusal)

    def value(self, name: str, otherwise: object) -> object:
        """What to fill a field with."""
        if name in self.typed:
            return self.typed[name][-1]
        return "" if otherwise is None else otherwise


# An outcome may hold a link or a token, so it is never stored.
_kept: TTLCache[str, Outcome] = TTLCache(2**26, 24 * 3600, getsizeof=lambda each: len(repr(each)))
_lock = Lock()


def keep(receipt: str, outcome: Outcome) -> None:
    with _lock:
        _kept[receipt] = outcome


def kept(receipt: str) -> Outcome | None:
    with _lock:
        return _kept.get(receipt)


class Onward(RedirectResponse):
    """Sends the browser to the page that shows an outcome."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.location, 303)
        self.outcome = outcome


def go_to(path: str, notice: Message | None = None, **news: Any) -> Onward:
    """Answer a form. The page at `path` shows the notice, and finds the rest in `sent.news`."""
    return Onward(Outcome(path, notice=notice, news=to_jsonable_python(news)))
