"""The bots that a user names on the command line."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from arena.bots.allowance import LOCAL
from arena.bots.contents import SizeLimits
from arena.bots.errors import BotError
from arena.bots.program import program_of
from arena.bots.runtimes import fetch_runtimes
from arena.bots.samples import locate
from arena.bots.source import Source, open_source
from arena.i18n import word
from arena.local.sandbox import for_the_sandbox
from arena.words.names import name_key
from arena.words.terminal import note
from referee.launch import Launcher, Program
from referee.messages import Message, lines

WAIT = "@wait"
TRY_NO_SANDBOX = Message(
    "try_no_sandbox",
    "Bots and their builds run in a sandbox: with no network, none of your other files, "
    "variables or virtual environments, and only /tmp to write in. If you trust them and "
    "they need more, add --no-sandbox.",
)
# Python's and Node's errors, and a compiler's at a line.
_SLIP = re.compile(
    r"^(Syntax|Indentation|Tab|Name|UnboundLocal|Reference|Type|Attribute|Index|ZeroDivision"
    r"|Recursion|Assertion)Error\b|^\s*--> \S+\.rs:\d|^\S+\.(java|go|c|cc|cpp):\d+:"
    r"(?!.*(No such file|no required module|cannot find|does not exist))",
    re.MULTILINE,
)


@contextmanager
def local_programs(
    named: Sequence[str], launcher: Launcher
) -> Iterator[tuple[list[str], list[Program | None]]]:
    """Each bot's name and program, which is None for `@wait`. A name that sits twice gets #2."""
    names: list[str] = []
    programs: list[Program | None] = []
    seen: Counter[str] = Counter()
    with ExitStack() as sources:
        for text in named:
            source = None
            if text != WAIT:
                source = sources.enter_context(open_source(locate(text, note), SizeLimits()))
                if launcher.sandbox:
                    source = sources.enter_context(for_the_sandbox(source))
            name = source.name if source else WAIT
            seen[name_key(name)] += 1
            names.append(name if (count := seen[name_key(name)]) == 1 else f"{name}#{count}")
            programs.append(_program(source, names[-1], launcher) if source else None)
        yield names, programs


def sandbox_hint(launcher: Launcher, kinds: Iterable[str]) -> Message | None:
    """The way out, if the sandbox may be behind faults of these kinds."""
    return TRY_NO_SANDBOX if launcher.sandbox and set(kinds) - {"illegal", "timeout"} else None


def is_slip(cause: Message | None) -> bool:
    """Whether it tells of a mistake that would fail with no sandbox too."""
    return bool(cause and _SLIP.search(word(cause, "en")))


def _program(source: Source, name: str, launcher: Launcher) -> Program:
    fetch_runtimes(source, note)
    try:
        return program_of(source, name, note, replace(LOCAL, sandbox=launcher.sandbox))
    except BotError as error:
        if error.message.code != "build_failed" or is_slip(error.message) or not launcher.sandbox:
            raise
        raise BotError(lines(error.message, TRY_NO_SANDBOX)) from None
