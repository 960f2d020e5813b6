"""Compiles the hot modules with mypyc, and puts the manual in the wheel.

Without a C compiler the build still succeeds, and the same source is interpreted.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

if TYPE_CHECKING:
    from referee.compiled import Library

# For `./run demo`, only what a playout runs is worth the wait, and little optimising of that.
_IS_HASTY = bool(os.environ.get("ARENA_BUILD_HASTILY"))
_HASTY_MARK = "hasty"
_OF_PLAYOUTS = ("masks", "cards", "moves", "scoring", "greedy", "round", "sampling", "chance")
_SETUP = """
import os
import shlex
import subprocess
import sys
import sysconfig

from mypyc.build import mypycify
from setuptools import setup

flags = []
if sys.platform == "linux" and {level} > 1:
    flags.append("-fno-semantic-interposition")  # or GCC may not inline our own functions
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC"))
    if b"Free Software" in subprocess.check_output([*compiler, "--version"]):
        flags.append("-flto=auto")  # on every core, and without what is never called
modules = mypycify({sources!r}, group_name={library!r}, opt_level="{level}", debug_level="0")
library = modules[0]  # the others only lead to it
library.extra_compile_args = library.extra_compile_args + flags
library.extra_link_args = flags
setup(name="engine", packages=[], ext_modules=modules)
"""


def _is_wanted(build: Path) -> bool:
    return not build.is_dir() or ((build / _HASTY_MARK).exists() and not _IS_HASTY)


class CompileHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":  # the site serves the manual
            for page in Path(self.root, "docs").glob("*.md"):
                build_data["force_include"][str(page)] = f"arena/server/manual/docs/{page.name}"
        sys.path.insert(0, self.root)
        from referee.compiled import ENGINE, fingerprint

        # Run and not imported: their packages need NumPy, which a build does not have.
        others = [
            runpy.run_path(str(Path(self.root, "arena", name, "compiled.py")))[name.upper()]
            for name in ("coach", "learn")
        ]
        if _IS_HASTY:
            others = []
        builds = {
            library: Path(library.builds, fingerprint(library)) for library in (ENGINE, *others)
        }
        missing = {library: build for library, build in builds.items() if _is_wanted(build)}
        with ThreadPoolExecutor() as threads:
            list(threads.map(self._compile, missing, missing.values()))
        for library, build in builds.items():
            if version != "editable" and build.is_dir():
                place = library.package.replace(".", "/")
                build_data["force_include"][str(build)] = f"{place}/_compiled/{build.name}"
                build_data.update(infer_tag=True, pure_python=False)

    def _compile(self, library: "Library", build: Path) -> None:
        place = library.package.replace(".", "/")
        modules = [f"rules/{each}" for each in _OF_PLAYOUTS] if _IS_HASTY else library.modules
        sources = [f"{place}/{module}.py" for module in modules]
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            self._copy_sources(sources, work)
            (work / "setup.py").write_text(
                _SETUP.format(sources=sources, library=library.name, level=1 if _IS_HASTY else 3)
            )
            command = [sys.executable, "setup.py", "build_ext", "--build-lib", "out"]
            command += ["--parallel", str(os.cpu_count() or 1)]
            done = subprocess.run(command, cwd=work, capture_output=True, errors="replace")
            if done.returncode:
                said = (done.stdout + done.stderr)[-2000:]
                self.app.display_warning(f"{place} stays interpreted. Compiling said:\n{said}")
                return
            for stale in build.parent.glob(f"*-{sys.implementation.cache_tag}"):
                shutil.rmtree(stale, ignore_errors=True)
            draft = build.with_name(f"draft-{os.getpid()}")
            shutil.copytree(work / "out" / place, draft)
            if _IS_HASTY:
                (draft / _HASTY_MARK).touch()
            draft.rename(build)

    def _copy_sources(self, sources: list[str], work: Path) -> None:
        """The referee, and any other sources in empty packages, so that mypy reads no more."""
        skipped = shutil.ignore_patterns("_compiled", "__pycache__")
        shutil.copytree(Path(self.root, "referee"), work / "referee", ignore=skipped)
        for source in map(Path, sources):
            (work / source.parent).mkdir(parents=True, exist_ok=True)
            for package in source.parents[:-1]:
                (work / package / "__init__.py").touch()
            shutil.copyfile(self.root / source, work / source)
