"""`python -P -m arena.bots.unshadowed SCRIPT` runs a bot that has, say, a random.py beside it.

Python would give that file to the SDK in place of its own module. So the SDK is loaded first.
"""

import runpy
import sys
from pathlib import Path

import arena.sdk.dialling  # noqa: F401

del sys.argv[0]
sys.path.insert(0, str(Path(sys.argv[0]).resolve().parent))
runpy.run_path(sys.argv[0], run_name="__main__")
