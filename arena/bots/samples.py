"""The bots that come with the arena, and what a user means by a bot's name or path."""

import hashlib
import shutil
import subprocess
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from arena.bots.contents import entries
from arena.bots.errors import MachineError
from arena.bots.shelf import build_once
from arena.i18n import word
from arena.machine.folders import cache_folder
from arena.words.errors import UsageError, nearest
from referee.messages import Message

SAMPLES = ("random", "greedy", "heuristic", "search", "learned", "champion", "node")
SAMPLE_FOLDER = Path(str(files("sample_bots")))


def locate(text: str, tell: Callable[[str], None]) -> Path:
    """A path that exists, or else the sample of that name."""
    path = Path(text).expanduser()
    if text and path.exists():
        return path
    if text == "node":
        return node_sample(tell)
    if text in SAMPLES:
        return SAMPLE_FOLDER / text
    beside = list(path.parent.iterdir()) if path.parent.is_dir() else []
    near = nearest(text, [*SAMPLES, *map(str, beside)])
    raise UsageError(
        "no_such_bot_path",
        "There is no file, folder or sample bot named {name}. {near}\nThe samples are {samples}. "
        "<command>`arena new DIR` makes a bot of your own, and `arena challenge` plays one that "
        "is in an arena.",
        name=text,
        near=near,
        samples=SAMPLES,
    )


def node_sample(tell: Callable[[str], None]) -> Path:
    """A copy of the Node sample with its packages, which are fetched on first use."""
    own = [path for path in entries(SAMPLE_FOLDER / "node") if path.is_file()]

    def build(draft: Path) -> None:
        npm = shutil.which("npm")
        if npm is None:
            raise MachineError(
                "npm_missing", "A Node bot needs Node.js 18 or later, with npm. Install that first."
            )
        tell(word(Message("npm_fetching", "Fetching the Node bot's packages. This happens once.")))
        for path in own:
            shutil.copyfile(path, draft / path.name)
        command = [npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--no-bin-links"]
        done = subprocess.run(command, cwd=draft, capture_output=True, errors="replace")
        if done.returncode:
            said = done.stderr.strip()[-600:]
            raise MachineError(
                "npm_failed",
                "npm could not fetch the packages. Check the network.\n{output}",
                output=said,
            )

    digest = hashlib.sha256(b"".join(path.read_bytes() for path in own)).hexdigest()[:16]
    return build_once(cache_folder() / "samples" / f"node-{digest}", build)
