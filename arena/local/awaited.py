"""`@wait`: a seat for a process that the user starts, with its clock off."""

import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import inf

from arena.i18n import _
from arena.words.terminal import note
from referee.launch import Launcher, Program
from referee.links.hosted import Hosted
from referee.links.link import Contestant
from referee.links.lobby import Guest, Lobby, Remote
from referee.links.pool import Pool
from referee.links.server import make_server


@contextmanager
def table_with_guests(
    names: Sequence[str], programs: Sequence[Program | None], launcher: Launcher, pool: Pool
) -> Iterator[list[Contestant]]:
    """Say how to connect. A guest may stop and start again as often as it likes."""
    guests = {
        secrets.token_hex(8): Guest(place, names[place])
        for place, program in enumerate(programs)
        if program is None
    }
    lobby = Lobby(guests.get, grace=inf, invites_back=False)
    server = make_server(lobby.admit, streams=16)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    try:
        for token, guest in guests.items():
            note(_("Waiting for {name}, with the clock off. Start your bot with:", name=guest.name))
            if sys.platform == "win32":
                note(f'\n  $env:REFEREE_ADDRESS="{address}"; $env:REFEREE_TOKEN="{token}"\n')
            else:
                note(
                    f"\n  REFEREE_ADDRESS={address} REFEREE_TOKEN={token} {sys.executable} bot.py\n"
                )
        yield [
            Hosted(program, launcher, pool=pool) if program else Remote(lobby, place, timed=False)
            for place, program in enumerate(programs)
        ]
    finally:
        lobby.dismiss()
        server.stop(1).wait()
