"""Runs a bot's `build`, once, on a copy of its files. The copy is then what plays."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena.bots.allowance import Allowance
from arena.bots.contents import MB, SizeLimits, bot_files
from arena.bots.errors import BotError, MachineError
from arena.bots.scripts import mend_script
from arena.bots.shelf import build_once, size_of
from arena.i18n import word
from arena.machine.folders import cache_folder
from referee.launch import BotProcess, Launcher, LaunchError, Limits, Program
from referee.launch.output import shorten
from referee.launch.process import exit_cause
from referee.messages import Message

_PROCESSES = 256
_SHOWN_OUTPUT = 4000
_POLL_SECONDS = 0.1
_WALL_FACTOR = 10
_LOCAL_BUILDS_KEPT = 50
_LONG_AGO = 946_684_800  # the year 2000; a jar cannot hold a date before 1980
_ANY_SIZE = SizeLimits(unpacked_mb=10_000, files=200_000)  # the most that an arena can allow


def built_copy(
    folder: Path, build: Program | None, allowance: Allowance, tell: Callable[[str], None]
) -> Path:
    """A copy of a bot whose scripts can run, and in which `build` has succeeded."""
    files = bot_files(folder, _ANY_SIZE)

    def make(draft: Path) -> None:
        for name, path in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            mend_script(Path(shutil.copyfile(path, draft / name)))
        if build:
            tell(word(Message("building", "Building {bot}", bot=build.name)))
            for name in files:
                _date_if_binary(draft / name)
            for path in (draft, *draft.rglob("*")):
                path.chmod(0o777)  # for the sandbox's user; the folder above keeps others out
            _run(replace(build, folder=draft, is_build=True), allowance)

    # A build that could read what is now withheld may have kept a copy.
    digest = hashlib.sha256(repr(build and (build.command, bool(build.withheld))).encode())
    for name, path in sorted(files.items()):
        with path.open("rb") as file:
            digest.update(name.encode() + b"\0" + hashlib.file_digest(file, "sha256").digest())
    shelf = cache_folder() / ("local-builds" if allowance.is_local else "builds")
    copy = build_once(shelf / digest.hexdigest()[:24], make)
    os.utime(copy)
    if allowance.is_local:  # each edit makes another
        copies = sorted(shelf.glob("[!.]*"), key=lambda each: -each.stat().st_mtime)
        for old in copies[_LOCAL_BUILDS_KEPT:]:
            shutil.rmtree(old, ignore_errors=True)
    return copy


def _date_if_binary(path: Path) -> None:
    """Copies lose their dates, so make and javac could take a stale program for an up-to-date one.

    Dated long before its source, what the author compiled at home is compiled again.
    """
    with path.open("rb") as file:
        is_binary = b"\0" in file.read(1024)
    if is_binary:
        os.utime(path, (_LONG_AGO, _LONG_AGO))


def _run(build: Program, allowance: Allowance) -> None:
    limits = Limits(allowance.build_memory_mb, _PROCESSES)
    launcher = Launcher(limits, allowance.sandbox)
    if allowance.is_local and not allowance.sandbox:
        launcher = Launcher()
    try:
        process = launcher.start(build, address="", token="")
    except LaunchError as error:
        raise BotError(
            "build_failed",
            "The bot's build failed. {cause}\n{output}",
            cause=error.message,
            output=None,
        ) from None
    try:
        cause = _watch(process, build.folder, allowance)
    finally:
        output = re.sub(r"(?m)^Picked up JAVA_TOOL_OPTIONS.*\n", "", process.stop())
    if cause:
        output = shorten(output, _SHOWN_OUTPUT).strip()
        # The words alone could be the bot's own, or be about the sandbox's small /tmp.
        if "No space left" in output and _is_nearly_full(build.folder, allowance):
            raise MachineError(
                "build_disk_full",
                "The bot could not be built, because this machine's disk is full.",
            )
        raise BotError(
            "build_failed", "The bot's build failed. {cause}\n{output}", cause=cause, output=output
        )


def _watch(process: BotProcess, folder: Path, allowance: Allowance) -> Message | None:
    """Wait for it to end. Returns why it failed, or must be stopped."""
    started, size_before = time.monotonic(), size_of(folder)
    while True:
        status = process.exit_status(_POLL_SECONDS)
        if size_of(folder) - size_before > allowance.build_mb * MB:
            return Message(
                "build_too_large",
                "It was stopped for writing more than {megabytes} MB.",
                megabytes=allowance.build_mb,
            )
        if status is not None:
            return (
                Message("build_ended", "It {ending}.", ending=exit_cause(status))
                if status
                else None
            )
        if breach := process.breach():
            return breach
        wall, usage = time.monotonic() - started, process.usage()
        # As on a bot's clock, waiting for a core is free, within reason.
        if max(usage.cpu, wall - usage.wait, wall / _WALL_FACTOR) > allowance.build_seconds:
            return Message(
                "build_too_slow",
                "It was stopped after {seconds} s, which is all that a build may take.",
                seconds=allowance.build_seconds,
            )


def _is_nearly_full(folder: Path, allowance: Allowance) -> bool:
    with suppress(OSError):
        return shutil.disk_usage(folder).free < allowance.build_mb * MB
    return True
