"""What is run, and within what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Program:
    name: str
    folder: Path
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    read_only: Sequence[Path] = ()
    """What a sandbox must show it besides its folder and the system: a runtime, packages."""
    is_build: bool = False
    """It may write in its folder."""
    withheld: Sequence[Path] = ()
    """Files and folders that a sandbox must not show it, though they lie in one that it does."""


@dataclass(frozen=True)
class Limits:
    memory_mb: int = 512
    processes: int = 128
    """Threads count too."""
    log_kb: int = 64
