import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "platform", ["x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
)
def test_an_author_needs_no_compiler_for_any_dependency(platform):
    project = Path(__file__).parents[1] / "pyproject.toml"
    command = [sys.executable, "-m", "uv", "pip", "compile", project, "--only-binary", ":all:"]
    done = subprocess.run([*command, "--python-platform", platform], capture_output=True, text=True)
    assert done.returncode == 0 and "grpcio==" in done.stdout, done.stderr
