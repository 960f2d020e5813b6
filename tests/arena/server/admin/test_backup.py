import io
import json
import zipfile
from pathlib import Path

import pytest

from arena.server.admin.queries.backup import read_backup, write_backup
from arena.server.core import migrate
from arena.server.core.database import use
from arena.server.people.actions import add_user
from arena.server.people.schemas import Member
from arena.words.errors import ArenaError
from tests.harness import Arena, sql
from tests.stored import ORGANISER, active_bot, caller, participant, play_out, start, team, upload
from tests.uploads import ANY_MOVE, zip_of

RELEASED = Path(__file__).parents[3] / "released"
BACKUP = RELEASED / "schema-1.backup"


@pytest.mark.slow
def test_the_backup_of_schema_1_opens_whole_and_so_does_a_new_backup_of_it(tmp_path):
    then = json.loads((RELEASED / "schema-1.json").read_text())
    number = then["tournament"]

    def as_then(shown):
        return [{key: line[key] for key in then["rankings"][0]} for line in shown["rankings"]]

    with Arena(tmp_path / "first") as first, Arena(tmp_path / "second") as second:
        first.run("restore", BACKUP)
        first.up()
        assert as_then(first.api("GET", f"/tournaments/{number}")) == then["rankings"]
        assert as_then(first.api("GET", "/rankings")) == then["ladder"]
        assert first.api("GET", "/me", token=then["token"])["name"] == "Ana Peña"
        assert first.api("GET", "/bots/el-rey/logs")["total_faults"] == 2
        records = first.records(number)
        assert [record["scores"] for record in records] == then["scores"]
        (tmp_path / "games").write_text("".join(json.dumps(each) + "\n" for each in records))
        first.run("verify", tmp_path / "games", "--commitment", then["commitment"])

        first.add_bots({"nuevo": ANY_MOVE})
        first.run("backup", tmp_path / "backup")
        refused = first.run("restore", tmp_path / "backup", check=False)
        assert refused.returncode == 1 and "already holds bots" in refused.stderr

        second.up().run("restore", tmp_path / "backup")
        assert second.records(number) == records
        assert second.api("GET", "/rankings") == first.api("GET", "/rankings")
        played = second.ended(second.start("la-sota", "nuevo", games=2))
        assert played["games"] == 2 and not any(line["faults"] for line in played["rankings"])


def changed(name, change):
    backup = zipfile.ZipFile(BACKUP)
    files = {each: backup.read(each) for each in backup.namelist()}
    return zip_of({**files, name: change(files[name])})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BACKUP.read_bytes()[:-100], "not a whole backup"),
        (zip_of({"bot.py": ""}), "not a whole backup"),
        (changed("games.copy", lambda rows: rows[:-30]), "not a whole backup"),
        (changed("versions.copy", lambda rows: b""), "not a whole backup"),
        (
            changed(
                "escoba-arena-backup.json", lambda t: t.replace(b'"schema": 1', b'"schema": 99')
            ),
            "newer release",
        ),
    ],
    ids=range(5),
)
def test_a_bad_backup_changes_nothing(database_url, content, cause):
    with pytest.raises(ArenaError, match=cause):
        read_backup(database_url, io.BytesIO(content), "file")
    assert sql(database_url, "SELECT to_regclass('users')") == [(None,)]


def test_every_table_is_known_to_the_backup(database_url):
    migrate.migrate(database_url)
    made = sql(database_url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    assert {name for (name,) in made} <= set(migrate.table_names())


def test_a_backup_restores_once_an_old_table_refers_to_a_new_one(new_database, monkeypatch):
    later = """
        CREATE TABLE clubs (number serial PRIMARY KEY, twice int GENERATED ALWAYS AS (2) STORED);
        INSERT INTO clubs DEFAULT VALUES;
        ALTER TABLE users ADD club integer REFERENCES clubs;"""
    scripts = {**migrate.migrations(), migrate.latest_version() + 1: later}
    monkeypatch.setattr(migrate, "migrations", lambda: scripts)
    first, second, backup = new_database(), new_database(), io.BytesIO()
    migrate.migrate(first)
    sql(first, "INSERT INTO clubs DEFAULT VALUES; UPDATE users SET club = 2")
    write_backup(first, backup)
    read_backup(second, backup, "file")
    assert sql(second, "SELECT club FROM users") == [(2,)]
    assert sql(second, "INSERT INTO clubs DEFAULT VALUES RETURNING number") == [(3,)]
    keys = "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'"
    assert sorted(sql(second, keys)) == sorted(sql(first, keys))


def test_after_a_restore_trials_still_take_no_tournaments_number(store, new_database):
    backup, restored = io.BytesIO(), new_database()
    number = start(at="2099-01-01T10:00Z")
    write_backup(store, backup)
    read_backup(restored, backup, "file")
    use(restored)
    upload("sota")
    assert start(at="2099-01-01T10:00Z") == number + 1


def test_teams_and_assistants_restore_into_an_arena_that_has_been_started(store, new_database):
    backup, restored = io.BytesIO(), new_database()
    active_bot("sota", participant("Ana")), participant("Bo"), team("Sotas", "Ana", "Bo")
    add_user(ORGANISER, Member(name="Teo", role="assistant"))
    play_out(start(gauntlet=["greedy"]))
    before = caller("Bo"), caller("Teo")
    write_backup(store, backup)
    migrate.migrate(restored)
    read_backup(restored, backup, "file")
    use(restored)
    assert (caller("Bo"), caller("Teo")) == before and before[0].team_ids == before[1].charges
    assert sql(restored, "SELECT authors FROM entrants WHERE NOT gauntlet") == [([2, 3],)]
