"""What making a bot ready may use."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from referee.launch.sandbox import Sandbox


@dataclass(frozen=True)
class Allowance:
    """An arena's, from its config."""

    sandbox: Sandbox | None = None
    build_seconds: int = 120
    build_memory_mb: int = 2048
    build_mb: int = 500
    """What a build may add to the bot's files."""
    packages_mb: int = 2000
    indexes: Sequence[str] = ()
    """The package indexes that a bot may name."""
    withheld: Sequence[Path] = ()
    """What the sandbox hides from the bot, and from its build."""
    is_local: bool = False
    """The user's own bot. It may name any index, and with no sandbox it builds as the user."""


LOCAL = Allowance(build_seconds=600, build_mb=20_000, packages_mb=20_000, is_local=True)
