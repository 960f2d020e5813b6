"""The organiser adds a language, and the workers fetch what they lack of it."""

from arena.bots.toolchains import TOOLCHAINS
from arena.server.core.database import transaction
from arena.server.core.errors import NotFoundError
from arena.server.languages import queries
from arena.server.languages.queries import LanguageRow
from arena.server.languages.schemas import Language, Languages
from arena.server.people.schemas import Caller
from arena.server.tournaments.queries import workers
from arena.server.tournaments.queries.workers import WorkerRow
from referee.messages import Message


def list_languages(caller: Caller) -> Languages:
    """Only the organiser learns how a fetch is going: a failure names the machine's own things."""
    with transaction() as connection:
        added, alive = queries.added(connection), workers.alive(connection)
    shown = [_language(name, added.get(name), alive) for name in TOOLCHAINS]
    if not caller.is_organiser:
        shown = [each.model_copy(update={"detail": None}) for each in shown]
    return Languages(languages=shown)


def add_language(caller: Caller, name: str) -> Language:
    caller.require_organiser()
    name = name.lower()
    if name not in TOOLCHAINS:
        raise NotFoundError(
            "no_such_language",
            "{name} is not a language that can be added. Those are {known}. Python is always "
            "there.",
            name=name[:40],
            known=list(TOOLCHAINS),
        )
    with transaction() as connection:
        queries.add(connection, name)
        return _language(name, queries.added(connection)[name], workers.alive(connection))


def _language(name: str, row: LanguageRow | None, alive: list[WorkerRow]) -> Language:
    programs = list(TOOLCHAINS[name].programs)
    found = Language(name=name, programs=programs, state="absent", version=None, detail=None)
    if alive and all(each in worker.runtimes for worker in alive for each in programs):
        found.state, found.version = "ready", alive[0].runtimes[programs[0]]
    elif row and not alive:
        found.state, found.detail = (
            "waiting",
            Message("language_waits", "It is added, and will be fetched when a worker starts."),
        )
    elif row:
        found.state, found.detail = "failed" if row.failed else "fetching", row.news
    return found
