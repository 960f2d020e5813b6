import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def python(*arguments):
    done = subprocess.run([sys.executable, "-m", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "tags"),
    [
        ("x86_64-apple-darwin", ["macosx_13_0_x86_64"]),
        ("aarch64-apple-darwin", ["macosx_13_0_arm64"]),
        ("x86_64-pc-windows-msvc", ["win_amd64"]),
        ("x86_64-manylinux_2_28", ["manylinux_2_28_x86_64", "manylinux2014_x86_64"]),
    ],
)
def test_an_author_needs_no_compiler_for_any_dependency(system, tags, tmp_path):
    # pip would read each dependency's markers for this machine, so uv lists them.
    listed = tmp_path / "requirements.txt"
    wanted = [ROOT / "pyproject.toml", "-c", ROOT / "requirements.lock", "-o", listed]
    python("uv", "pip", "compile", *wanted, "--python-platform", system)
    platforms = [f"--platform={tag}" for tag in tags]
    python(
        "pip",
        "download",
        "-r",
        listed,
        "--no-deps",
        "--only-binary=:all:",
        *platforms,
        "-d",
        tmp_path,
    )
    names = {wheel.name.partition("-")[0] for wheel in tmp_path.glob("*.whl")}
    assert "grpcio" in names and not names & {
        "celery",
        "cryptography",
        "fastapi",
        "psycopg",
        "scipy",
    }
