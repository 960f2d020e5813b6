"""Runs the `arena` command: in this process where it can, since most of its time is imports."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest

from arena.cli import main

ARENA = [sys.executable, "-m", "arena"]
# They take signals, or become a server. Here `up` is always detached.
_APART = {"demo", "match", "compare", "play", "connect", "worker", "referee", "web"}


def run_command(arguments, variables, apart=False, **options):
    """With `apart`, or with options for `subprocess.run`, it gets a process of its own."""
    command = [*ARENA, *arguments]
    if apart or options or arguments[0] in _APART:
        options = {"encoding": "utf-8", **options}
        return subprocess.run(command, env=variables, capture_output=True, **options)
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        patch.dict(os.environ, variables, clear=True),
        patch("sys.stdin", io.StringIO()),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main.run(arguments)
    said = [stream.buffer.getvalue().decode().replace("\r\n", "\n") for stream in (out, err)]
    return subprocess.CompletedProcess(command, ended.value.code or 0, *said)
