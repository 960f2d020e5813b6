import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from referee import compiled

ROOT = Path(compiled.ENGINE.folder).parent


@pytest.mark.slow
def test_the_rules_and_the_wire_pass_their_tests_uncompiled():
    check = "import referee.compiled as c, referee.rules.round as r; print(c.in_use(), r.__file__)"
    environment = {**os.environ, "ARENA_INTERPRETED": "1"}
    said = subprocess.check_output([sys.executable, "-c", check], env=environment, text=True)
    assert said.startswith("False") and said.endswith("round.py\n")
    tests = ["tests/referee/rules", "tests/referee/test_wire.py"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not compiled.in_use(), reason="this machine has no C compiler")
def test_an_edit_is_never_shadowed_by_a_stale_build(tmp_path):
    shutil.copytree(compiled.ENGINE.folder, tmp_path / "referee")
    check = "import referee.compiled as c, referee.rules as r; print(c.in_use(), r.Card(0))"

    def run():
        return subprocess.check_output([sys.executable, "-c", check], cwd=tmp_path, text=True)

    assert run() == "True 1o\n"
    cards = tmp_path / "referee/rules/cards.py"
    cards.write_text(
        cards.read_text().replace("value = masks.value(index)", "value = index // 4 + 1")
    )
    assert run() == "False 1o\n"
