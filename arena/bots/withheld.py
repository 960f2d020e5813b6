"""What is kept from a participant's bot, so that its play is its author's own."""

import site
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from arena.bots.samples import SAMPLE_FOLDER

_WEIGHTS = "arena/coach/weights.npz"


@cache
def shipped_players() -> tuple[Path, ...]:
    """The coach's networks and the samples: ours, and any other install's that a sandbox shows."""
    spec = find_spec("arena")
    assert spec and spec.origin
    prefixes = {sys.prefix, sys.base_prefix, "/usr", "/usr/local", site.getuserbase()}
    installs = [
        each for prefix in prefixes for each in Path(prefix).glob("lib*/python*/*-packages")
    ]
    others = [install / name for install in installs for name in (_WEIGHTS, SAMPLE_FOLDER.name)]
    ours = Path(spec.origin).parents[1] / _WEIGHTS, SAMPLE_FOLDER
    return tuple(sorted({*ours, *filter(Path.exists, others)}))
