"""Compiles the hot modules with mypyc when a wheel is built or a checkout is installed.

Without a C compiler the build still succeeds, and the same source is interpreted.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_SETUP = """
import sys

from mypyc.build import mypycify
from setuptools import setup

modules = mypycify({sources!r}, group_name={library!r}, opt_level="3", debug_level="0")
if sys.platform == "linux":  # or GCC may not inline one of our functions into another
    for module in modules:
        module.extra_compile_args.append("-fno-semantic-interposition")
setup(name="engine", packages=[], ext_modules=modules)
"""


class CompileHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        compiled = runpy.run_path(str(Path(self.root, "referee", "compiled.py")))
        build: Path = compiled["BUILDS"] / compiled["fingerprint"]()
        if not (build.is_dir() or self._compile(compiled, build)):
            return
        if version != "editable":
            build_data["force_include"][str(build)] = f"referee/_compiled/{build.name}"
            build_data.update(infer_tag=True, pure_python=False)

    def _compile(self, compiled: dict[str, Any], build: Path) -> bool:
        sources = [f"referee/{module}.py" for module in compiled["MODULES"]]
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            skipped = shutil.ignore_patterns("_compiled", "__pycache__")
            shutil.copytree(compiled["PACKAGE"], work / "referee", ignore=skipped)
            (work / "setup.py").write_text(
                _SETUP.format(sources=sources, library=compiled["LIBRARY"])
            )
            command = [sys.executable, "setup.py", "build_ext", "--build-lib", "out"]
            command += ["--parallel", str(os.cpu_count() or 1)]
            done = subprocess.run(command, cwd=work, capture_output=True, errors="replace")
            if done.returncode:
                said = (done.stdout + done.stderr)[-2000:]
                self.app.display_warning(f"The rules stay interpreted. Compiling said:\n{said}")
                return False
            for stale in build.parent.glob(f"*-{sys.implementation.cache_tag}"):
                shutil.rmtree(stale, ignore_errors=True)
            draft = build.with_name(f"draft-{os.getpid()}")
            shutil.copytree(work / "out" / "referee", draft)
            draft.rename(build)
        return True
