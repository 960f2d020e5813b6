"""Installs a bot's packages, from wheels alone, into a folder that equal requirements share."""

import hashlib
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from arena.bots.allowance import Allowance
from arena.bots.contents import MB
from arena.bots.errors import BotError, MachineError
from arena.bots.shelf import build_once, size_of
from arena.i18n import word
from arena.machine.folders import cache_folder
from referee.launch.affinity import on_any_core
from referee.messages import Message

_INSTALL_SECONDS = 600
# uv's status does not tell whose failure it was, so its words are read.
_OWN_FAULT = re.compile("No solution found|wheel is invalid|Failed to parse|no binary distribution")
_INDEX_FAULT = re.compile(r"hint: An index|Failed to fetch|os error \d")


def refuse_other_indexes(named: Sequence[str], allowed: Sequence[str]) -> None:
    """A worker fetches from outside the sandbox, so only from where the organiser trusts."""
    for index in named:
        if index not in [each.rstrip("/") for each in allowed]:
            raise BotError(
                "index_not_allowed",
                "The bot names the package index {index}, which this arena does not allow. Remove "
                "it, or ask the organiser to allow it. "
                "<command>The setting is package_indexes.",
                index=_without_credentials(index)[:200],
            )


def install(
    packages: Sequence[str],
    indexes: Sequence[str],
    allowance: Allowance,
    tell: Callable[[str], None],
) -> Path:
    """The folder of these packages, installing them unless that was done before."""
    from uv import find_uv_bin

    def build(draft: Path) -> None:
        if not allowance.is_local:
            refuse_other_indexes(indexes, allowance.indexes)
        names = [each.partition(" --hash")[0] for each in packages]
        tell(word(Message("packages_installing", "Installing {packages}", packages=names)))
        downloads = draft / ".downloads"  # so that they count toward the cap, and do not stay
        downloads.mkdir()
        (downloads / "wanted").write_text("\n".join(packages), "utf-8")
        command = [find_uv_bin(), "pip", "install", "--quiet", "--only-binary=:all:"]
        command += ["--link-mode=hardlink", f"--cache-dir={downloads}", "--compile-bytecode"]
        command += [f"--extra-index-url={index}" for index in indexes]
        command += ["--index-strategy=unsafe-best-match"] if indexes else []  # as pip chooses
        if names != list(packages):  # a lock lists all that is needed, less what every bot has
            command += ["--require-hashes", "--no-deps"]
        command += [
            "--python",
            sys.executable,
            "--target",
            str(draft),
            "-r",
            ".downloads/wanted",
        ]
        _run(command, draft, allowance.packages_mb)
        shutil.rmtree(downloads, ignore_errors=True)

    return build_once(packages_folder(packages, indexes), build)


def packages_folder(packages: Sequence[str], indexes: Sequence[str]) -> Path:
    """Where these are installed, or would be."""
    wanted = "\n".join([sys.implementation.cache_tag, *sorted(packages), *indexes])
    return cache_folder() / "packages" / hashlib.sha256(wanted.encode()).hexdigest()[:24]


def _run(command: list[str], draft: Path, megabytes: int) -> None:
    deadline, said = time.monotonic() + _INSTALL_SECONDS, None
    with on_any_core(), subprocess.Popen(command, cwd=draft, stderr=subprocess.PIPE) as process:
        try:
            while said is None:
                with suppress(subprocess.TimeoutExpired):
                    said = process.communicate(timeout=1)[1]
                if size_of(draft) > megabytes * MB:
                    raise BotError(
                        "packages_too_large",
                        "The bot's packages take over {megabytes} MB. List only what it needs to "
                        "play, in builds without GPU support, or ask the organiser to raise the "
                        "limit. "
                        "<command>The setting is packages_mb.",
                        megabytes=megabytes,
                    )
                if said is None and time.monotonic() > deadline:
                    raise MachineError(
                        "packages_slow",
                        "Installing the bot's packages took over {seconds} s. Check the package "
                        "index and the network.",
                        seconds=_INSTALL_SECONDS,
                    )
        finally:
            process.kill()
    if process.returncode:
        raise _failure(said.decode(errors="replace"))


def _failure(output: str) -> BotError | MachineError:
    """Only what is known to be the author's doing rejects a bot."""
    said = _without_credentials(output).strip()[-1500:]
    if "Hash mismatch" in output:
        return BotError(
            "packages_hash_mismatch",
            "A package does not have the hash that requirements.txt gives, so nothing was "
            "installed. Make that file again, with the hashes of every platform's wheels.\n"
            "{output}",
            output=said,
        )
    if _OWN_FAULT.search(output) and not _INDEX_FAULT.search(output):
        python = f"{sys.version_info[0]}.{sys.version_info[1]}"
        return BotError(
            "packages_unsatisfiable",
            "The bot's packages cannot be installed. Check their names and versions: each needs a "
            "wheel for Python {python}.\n{output}",
            python=python,
            output=said,
        )
    return MachineError(
        "packages_unavailable",
        "The bot's packages could not be installed just now, through no fault of the bot. Check "
        "the package index, the network and the disk.\n{output}",
        output=said,
    )


def _without_credentials(text: str) -> str:
    return re.sub(r"://\S*@", "://", text)
