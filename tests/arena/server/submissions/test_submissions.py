import json
import os
import unicodedata

import pytest

from tests.harness import Arena, wait_until
from tests.uploads import FIRST_MOVE, LAST_MOVE, folder_of, zip_of


@pytest.fixture(scope="module")
def arena(arena):
    arena.api("PATCH", "/config", {"placement_games": 0})
    return arena


@pytest.fixture(autouse=True)
def _config_is_put_back(arena):
    yield
    arena.sql("DELETE FROM settings WHERE key <> 'placement_games'")


def participant(arena, name):
    return arena.api("POST", "/users", {"name": name})["token"]


def active_version(arena, name):
    return arena.api("GET", f"/bots/{name}")["version"]


def refusal(answer):
    return answer["error"]["message"]


def test_a_version_is_active_only_after_its_trial_and_the_same_files_make_no_new_one(
    arena, tmp_path
):
    def submit(code, name="Peña 2"):
        path = folder_of(tmp_path / "mi bot", {"bot.py": code})
        done = arena.run("submit", path, "--name", name, "--json", check=False)
        shown = json.loads(done.stdout)
        assert done.returncode == (shown["state"] == "rejected")
        return shown

    assert submit(FIRST_MOVE)["version"] == 1
    rejected = submit("def choose(:\n")
    assert (rejected["version"], rejected["state"]) == (2, "rejected")
    assert "SyntaxError" in rejected["reason"] and 'bot.py", line 1' in rejected["reason"]
    assert active_version(arena, "Peña 2") == 1
    assert submit(LAST_MOVE, unicodedata.normalize("NFD", "PEÑA 2"))["version"] == 3
    again = submit(FIRST_MOVE)
    assert (again["bot"], again["version"], active_version(arena, "Peña 2")) == ("Peña 2", 1, 1)
    assert "no version 2 that passed" in refusal(
        arena.api("POST", "/tournaments", {"bots": ["Peña 2@2", "Peña 2"]}, status=404)
    )


def test_a_fault_reaches_the_logs_with_its_position_and_as_text(arena):
    choose = "lambda turn: turn.legal_moves[0] if turn.rules.target == 21 else {}[7]"
    code = f"from arena.sdk import run\nprint('\\x1b[2J\\0')\nrun({choose})"
    arena.add_bots({"brittle": code, "solid": FIRST_MOVE})
    tournament = arena.start("brittle", "solid", games=2, target=5)
    arena.ended(tournament)
    said = arena.run("logs", "brittle").stdout
    assert f"error, in game {tournament}-0-0, round 0, move" in said and "KeyError: 7" in said
    assert "Hand: " in said and "\\x1b[2J\\x00" in said and "\x1b" not in said
    assert "no faults" in arena.run("logs", "solid").stdout
    assert "KeyError" not in json.dumps(arena.records(tournament))


def test_a_hosted_bot_cannot_read_the_arenas_home(arena):
    code = f"print(open({str(arena.home / 'organiser.token')!r}).read())\n{FIRST_MOVE}"
    assert "FileNotFoundError" in arena.verdict(arena.upload("nosy", code))["reason"]


def test_requirements_are_installed_unless_the_organiser_turns_them_off(arena):
    def upload(requirement, status=None):
        files = {"bot.py": f"import tinydep\n{FIRST_MOVE}", "requirements.txt": requirement}
        options = {"params": {"filename": "needy.zip"}, "content": zip_of(files)}
        return arena.api("POST", "/submissions", status=status, **options)

    assert arena.verdict(upload("tinydep"))["state"] == "active"
    assert "cannot be installed" in arena.verdict(upload("tinydep==9"))["reason"]
    arena.run("config", "requirements", "off")
    assert "turned requirements.txt off" in refusal(upload("tinydep", 422))


def test_everyone_can_hand_in_a_file_called_bot_py(arena):
    def hand_in(token):
        options = {"params": {"filename": "bot.py"}, "content": FIRST_MOVE}
        return arena.api("POST", "/submissions", token=token, **options)["bot"]

    eva, gil = participant(arena, "eva@clase"), participant(arena, "Gil")
    arena.upload("el-as", FIRST_MOVE, gil)
    assert (hand_in(eva), hand_in(gil)) == ("eva-clase", "el-as")


def test_participants_are_held_to_their_names_their_limits_and_the_closing_time(arena):
    ana, bo = participant(arena, "Ana"), participant(arena, "Bo")
    arena.api(
        "PATCH", "/config", {"bots_per_participant": 1, "uploads_per_hour": 4, "upload_mb": 1}
    )
    arena.upload("uno", FIRST_MOVE, ana)
    assert "belongs to someone else" in refusal(arena.upload("UNO", FIRST_MOVE, bo, status=403))
    assert "you have uno" in refusal(arena.upload("dos", FIRST_MOVE, ana, status=409))
    arena.api("POST", "/bots/uno/retire", token=ana)
    assert "1 MB packed" in refusal(arena.upload("dos", os.urandom(2 << 20), ana, status=413))
    in_time = arena.upload("dos", FIRST_MOVE, ana)
    assert "4 uploads an hour" in refusal(arena.upload("dos", LAST_MOVE, ana, status=429))

    arena.api("PATCH", "/config", {"closes_at": in_time["arrived_at"]})
    assert "Submissions closed" in refusal(arena.upload("late", FIRST_MOVE, bo, status=409))
    assert arena.verdict(in_time)["state"] == "active" and active_version(arena, "uno") is None
    shown = arena.json("config", token=bo)
    assert shown["closes_at"] and "python" in shown["runtimes"]
    assert arena.json("config", "closes_at", "never") == {"closes_at": None}


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("targt 15", "Did you mean target?"),
        ("target -1", "target cannot be"),
        ("closes_at 1/2", "is not a time"),
    ],
)
def test_a_wrong_setting_is_refused(arena, setting, said):
    done = arena.run("config", *setting.split(), check=False)
    assert done.returncode == 2 and said in done.stderr


def test_tokens_are_stored_hashed_and_can_be_reset_and_revoked(arena, tmp_path):
    added = arena.run("user", "add", "Cy", "--json")
    assert "only members can read" in added.stderr
    first = json.loads(added.stdout)["token"]
    laptop = Arena(tmp_path)
    assert "as Cy" in laptop.run("login", arena.url, input=first + "\n").stdout
    renewed = laptop.json("new-link")
    arena.api("GET", "/me", token=first, status=401)
    assert "Only the organiser" in laptop.run("user", "list", check=False).stderr
    assert "choose a password" in laptop.run("login", renewed["link"], check=False).stderr
    assert "as Cy" in laptop.run("login", f"{arena.url}/sign-in#{renewed['token']}").stdout
    assert arena.json("new-link")["link"].startswith(f"{arena.url}/sign-in#link_")
    assert "Cy" in [each["name"] for each in arena.json("user", "links")]
    second = arena.json("user", "reset", "cy")["token"]
    assert "wrong, or has been revoked" in laptop.run("remote", "x", check=False).stderr
    assert arena.api("GET", "/me", token=second)["name"] == "Cy"
    stored = str(arena.sql("SELECT *, encode(token_hash, 'escape') FROM users"))
    assert second[5:] not in stored + arena.log("web") and arena.token not in stored
    arena.run("user", "revoke", "Cy")
    arena.api("GET", "/me", token=second, status=401)


def test_with_no_sandbox_only_the_organisers_bots_run_unless_allowed(tmp_path):
    broken = "#!/bin/sh\necho --disable-userns\necho 'bwrap: No permissions' >&2\nexit 1\n"
    (folder_of(tmp_path / "bin", {"bwrap": broken}) / "bwrap").chmod(0o755)
    with Arena(tmp_path / "home", {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}) as arena:
        arena.up().api("PATCH", "/config", {"placement_games": 0})
        assert not arena.api("GET", "/health")["sandbox"]
        own, ana = arena.upload("own", FIRST_MOVE), participant(arena, "Ana")
        assert "No permissions" in own["warning"] and arena.verdict(own)["state"] == "active"
        assert "AppArmor" in refusal(arena.upload("hers", FIRST_MOVE, ana, status=409))
        arena.api("PATCH", "/config", {"allow_unsandboxed": True})
        arena.add_bots({"hers": FIRST_MOVE}, token=ana)

        arena.api("PATCH", "/config", {"allow_unsandboxed": False})
        path = f"/tournaments/{arena.start(games=2)}/progress"
        assert "with a sandbox" in wait_until(lambda: arena.api("GET", path)["waiting_for"])
