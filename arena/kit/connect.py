"""Runs a bot in this terminal, for a referee that did not start it."""

import os
import signal
import subprocess

from arena.bots.contents import SizeLimits
from arena.bots.program import BRIDGE, program_of
from arena.bots.runtimes import fetch_runtimes
from arena.bots.samples import locate
from arena.bots.source import open_source
from arena.words.terminal import note


def run_connected(bot: str, address: str, token: str) -> int:
    """Returns the bot's exit status."""
    with open_source(locate(bot, note), SizeLimits()) as source:
        fetch_runtimes(source, note)
        program = program_of(source, source.name, note)
        command = list(program.command)
        if source.by_lines:
            command.insert(len(BRIDGE), "--remote")
        elif (program.folder / command[0]).is_file():
            command[0] = str(program.folder / command[0])
        variables = {"REFEREE_ADDRESS": address, "REFEREE_TOKEN": token, "PYTHONUNBUFFERED": "1"}
        environment = {**os.environ, **program.environment, **variables}
        with subprocess.Popen(command, cwd=program.folder, env=environment) as process:
            signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the bot too
            signal.signal(signal.SIGTERM, lambda *_: process.terminate())
            status = process.wait()
    return 128 - status if status < 0 else status
