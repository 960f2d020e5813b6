import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SYSTEMS = "x86_64-apple-darwin aarch64-apple-darwin x86_64-pc-windows-msvc x86_64-manylinux_2_28"
OF_THE_SERVER = {"celery", "cryptography", "fastapi", "psycopg", "scipy"}


def wheels_for(system):
    """uv fails unless each package has a wheel for that system."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml"]
    command += ["-c", "requirements.lock", "--only-binary=:all:", "--python-platform", system]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize("system", SYSTEMS.split())
def test_an_author_needs_no_compiler_for_any_dependency(system):
    done = wheels_for(system)
    assert done.returncode == 0, done.stderr
    names = {line.partition("==")[0] for line in done.stdout.splitlines()}
    assert "grpcio" in names and not names & OF_THE_SERVER


@pytest.mark.slow
def test_the_check_fails_for_a_system_that_lacks_a_wheel():
    done = wheels_for("wasm32-pyodide2024")
    assert done.returncode and "no usable wheels" in done.stderr
