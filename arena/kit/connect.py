"""Runs a bot in this terminal, for a referee that did not start it."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

from arena.bots.program import BRIDGE
from arena.kit.relay import relay_to
from arena.local.bots import TRY_NO_SANDBOX, local_programs
from arena.words.errors import ArenaError, UsageError
from arena.words.terminal import note
from referee.launch import Launcher, Program
from referee.messages import lines

_POLL_SECONDS = 0.1


def run_connected(bot: str, address: str, token: str, launcher: Launcher) -> int:
    """Returns the bot's exit status."""
    with local_programs([bot], launcher) as (_, [program]):
        if program is None:
            raise UsageError(
                "play_needs_a_path",
                'This game starts the bot itself, so "@wait" cannot play it. Give the bot\'s path.',
            )
        command = list(program.command)
        if tuple(command[: len(BRIDGE)]) == BRIDGE:
            command.insert(len(BRIDGE), "--remote")
        program = replace(program, command=command)
        if launcher.sandbox:
            status = _run_sandboxed(program, address.strip(), token, launcher)
        else:
            status = _run_as_the_user(program, address, token)
    return 128 - status if status < 0 else status


def _run_sandboxed(program: Program, address: str, token: str, launcher: Launcher) -> int:
    note(TRY_NO_SANDBOX)  # at once, since its faults are told only to the referee
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with relay_to(address) as relay:
        process = launcher.start(program, relay, token)
        try:
            while (status := process.exit_status()) is None:
                if breach := process.breach():
                    raise ArenaError(lines(breach, TRY_NO_SANDBOX))
                time.sleep(_POLL_SECONDS)
        finally:
            process.stop()
    return status


def _run_as_the_user(program: Program, address: str, token: str) -> int:
    """It has the terminal too, for a debugger."""
    command = list(program.command)
    if (program.folder / command[0]).is_file():
        command[0] = str(program.folder / command[0])
    variables = {"REFEREE_ADDRESS": address, "REFEREE_TOKEN": token, "PYTHONUNBUFFERED": "1"}
    environment = {**os.environ, **program.environment, **variables}
    with subprocess.Popen(command, cwd=program.folder, env=environment) as process:
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the bot too
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        return process.wait()
