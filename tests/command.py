"""Runs the `arena` command: in this process where it can, since most of its time is imports."""

import io
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from unittest.mock import patch

import pytest

from arena.cli import main

ARENA = [sys.executable, "-m", "arena"]
# They keep signals for themselves, or become a server. Here `up` is always detached.
_APART = {"demo", "connect", "worker", "referee", "web"}


def run_command(arguments, variables, apart=False, input="", **options):
    """With `apart`, or with options for `subprocess.run`, it gets a process of its own."""
    command = [*ARENA, *arguments]
    if apart or options or arguments[0] in _APART:
        options = {"encoding": "utf-8", "input": input or None, **options}
        return subprocess.run(command, env=variables, capture_output=True, **options)
    said = {}
    with (
        patch.dict(os.environ, variables, clear=True),
        patch("sys.stdin", io.StringIO(input)),
        _captured("stdout", 1, said),
        _captured("stderr", 2, said),
        pytest.raises(SystemExit) as ended,
    ):
        main.run(arguments)
    return subprocess.CompletedProcess(command, ended.value.code or 0, **said)


@contextmanager
def _captured(name, descriptor, said):
    """The descriptor too, for what the command's own processes print."""
    with TemporaryFile("a+", encoding="utf-8") as file, ExitStack() as undo:
        undo.callback(os.close, earlier := os.dup(descriptor))
        undo.callback(os.dup2, earlier, descriptor)
        os.dup2(file.fileno(), descriptor)
        with patch.object(sys, name, file):
            yield
        file.seek(0)
        said[name] = file.read()
