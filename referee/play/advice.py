"""The way out of the failures that authors meet most, known by what their bots print."""

import re

from referee.messages import Message

# Python, Java, Node, Go and Rust
_OVERFLOW = re.compile("RecursionError|StackOverflow|Maximum call stack|stack overflow")
_PYTHON_FRAME = re.compile(r'^ *File "([^<"][^"]*)", line (\d+)', re.MULTILINE)
_NOT_THE_AUTHORS = re.compile(r"/arena/|(^|/)referee/|/lib/python|/packages/[0-9a-f]{24}/", re.I)
_NODE_PLACE = re.compile(r"^(\S.*\.[cm]?js):(\d+)$", re.MULTILINE)
_ERROR = re.compile(r"^[\w.]*(?:Error|Exception)\b.*", re.MULTILINE)


def located_error(cause: Message | None) -> Message | None:
    """The file, the line and the error, if what a bot printed as it failed has a traceback."""
    if cause is None:
        return None
    if (
        isinstance(inner := cause.arguments.get("cause"), Message)
        and "output" not in cause.arguments
    ):
        return located_error(inner)
    text = str(cause.arguments.get("output") or cause.arguments.get("traceback") or "")
    frames = [*_PYTHON_FRAME.finditer(text)] or [*_NODE_PLACE.finditer(text)]
    own = [each for each in frames if not _NOT_THE_AUTHORS.search(each[1].replace("\\", "/"))]
    if not (own and (error := _ERROR.search(text, own[-1].end()))):
        return None
    file = re.split(r"[/\\]", own[-1][1])[-1]
    if wanted_the_coach(text):  # its PermissionError would look like a fault of the arena's
        return Message(
            "coach_at_line",
            "{file}, line {line}: participants' bots may not use the coach's networks here.",
            file=file,
            line=own[-1][2],
        )
    return Message(
        "error_at_line",
        "{file}, line {line}: {error}",
        file=file,
        line=own[-1][2],
        error=error[0].strip()[:300],
    )


def wanted_the_coach(output: str) -> bool:
    """Whether a bot failed at reading the networks that its sandbox withholds."""
    return bool(
        re.search(r"Permission denied.{0,300}weights\.npz|weights\.npz.{0,9}Permission", output)
    )


def advice_on(output: str) -> Message | None:
    """For a traceback, a process's last output, or what a bot gave in place of a move."""
    if wanted_the_coach(output):
        return Message(
            "advice_coach_withheld",
            "It tried to read the coach's networks, which participants' bots may not use here. It "
            "may use the rules and the search tools of arena.sdk, arena.learn.features, and any "
            "network that you train yourself.",
        )
    if missing := re.search(r"ModuleNotFoundError: No module named '(\w+)", output):
        return Message(
            "advice_missing_module",
            "If {module} is a package, list it in a requirements.txt. For that, or for a file of "
            "yours, submit the whole folder, not one file.",
            module=missing[1],
        )
    if "Read-only file system" in output or "EROFS" in output:
        return Message(
            "advice_read_only",
            "A bot's folder is read-only. Write files in /tmp, which lasts as long as the "
            "process, or use print: its output is kept in the bot's log.",
        )
    if re.search("FileNotFound|NoSuchFile", output):  # Python, Java and onnxruntime
        return Message(
            "advice_missing_file",
            "A bot has only what was handed in, and runs in that folder. Submit the whole folder, "
            "and name its files by relative paths, with / and in their exact case.",
        )
    if _OVERFLOW.search(output):
        return Message(
            "advice_recursion",
            "Its stack overflowed. Look for a recursion that never ends, or make it less deep.",
        )
    if "BdbQuit" in output:
        return Message(
            "advice_debugger",
            "A bot that the referee starts has no terminal for a debugger. Remove breakpoint(). "
            '<command>To debug, run `arena match "@wait" greedy` and start the bot yourself.',
        )
    if output.endswith("on stdout (not a Move)"):
        return Message(
            "advice_stdout",
            "Each line on stdout must be one of the turn's legal moves. Print debugging to stderr.",
        )
    if output == "None (not a Move)":
        return Message(
            "advice_no_return",
            "Is a return missing? Your function must always return one of turn.legal_moves.",
        )
    if output.endswith("(not a Move)"):
        return Message(
            "advice_move_parse",
            "Return one of turn.legal_moves, or a text that Move.parse reads, such as 5o:3e+7c.",
        )
    return None
