"""Plays matches between bots, and checks their records. It knows no database, queue or web page.

`match` is the way in. `rules` is the game, `service` the gRPC server, `launch` the bots' processes.
"""

from referee import compiled

compiled.install()
