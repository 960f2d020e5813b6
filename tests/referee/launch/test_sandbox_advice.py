import shutil

import pytest

from arena.i18n import word
from referee.launch import Program, sandbox
from referee.launch.sandbox import Sandbox

SWITCH = "kernel.apparmor_restrict_unprivileged_userns=0"


def advice(bwrap, folder):
    return word(Sandbox(str(bwrap)).problem(Program("t", folder, ["true"])))


def test_a_missing_bubblewrap_is_named(tmp_path):
    assert "apt install bubblewrap" in advice("no-bwrap", tmp_path)


@pytest.mark.parametrize(
    ("restricted", "in_container", "said", "unsaid"),
    [
        (False, False, "user namespaces", "AppArmor"),
        (True, False, "Give {real} a profile", "container"),
        (False, True, "unconfined", SWITCH),
        (True, True, SWITCH, "profile"),
    ],
)
def test_the_remedy_is_the_one_for_this_machine(
    tmp_path, monkeypatch, restricted, in_container, said, unsaid
):
    real = shutil.copy(shutil.which("false"), tmp_path / "fetched")
    (tmp_path / "bwrap").symlink_to(real)
    (tmp_path / "switch").write_text(f"{restricted:d}\n")
    monkeypatch.setattr(sandbox, "_APPARMOR_SWITCH", tmp_path / "switch")
    monkeypatch.setattr(sandbox, "_CONTAINER_MARKS", [tmp_path] if in_container else [])
    told = advice(tmp_path / "bwrap", tmp_path)
    assert said.format(real=real) in told and unsaid not in told
