"""`python -m arena.bots.lines [--remote] COMMAND...` plays for that command."""

import os
import sys
from contextlib import suppress

from arena.bots.lines.bridge import Bridge
from arena.sdk import stream

if sys.platform == "linux":  # or each line that the program flushes would take its core from it
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
remote = sys.argv[1] == "--remote"
with Bridge(sys.argv[1 + remote :], hosted=not remote) as bridge:
    stream.play(bridge)
