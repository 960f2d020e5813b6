"""One tournament lives through each failure in turn, and loses nothing."""

from contextlib import suppress

import psutil
import psycopg
import pytest

from arena.stack.processes import kill_all
from tests.harness import Arena, as_played, wait_until
from tests.uploads import ANY_MOVE, FIRST_MOVE, LAST_MOVE

pytestmark = pytest.mark.slow

BOTS = dict(zip("abcdefg", [ANY_MOVE, FIRST_MOVE, LAST_MOVE] * 3, strict=False))


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("home"), {"ARENA_LEASE_SECONDS": "3"}) as arena:
        arena.up("--workers", 1).add_bots(BOTS)
        yield arena


def matches(arena, tournament, state):
    query = "SELECT id, attempt FROM matches WHERE tournament_id = %s AND state = %s"
    with suppress(psycopg.OperationalError):
        return arena.sql(query, [tournament, state])
    return []


def kill_everything(arena):
    kill_all([psutil.Process(arena.running.supervisor)])
    arena.up("--workers", 1)


def test_a_tournament_finishes_whole_whatever_is_killed(arena):
    def part(name):
        return psutil.Process(arena.running.pids[name])

    def family(name):
        return [part(name), *part(name).children(recursive=True)]

    def wait_for_another_match():
        before = len(wait_until(lambda: matches(arena, tournament, "finished")))
        wait_until(lambda: len(matches(arena, tournament, "finished")) > before, timeout=120)

    def kill_a_child():
        wait_until(lambda: [child for child in part("worker").children() if child.children()])[
            0
        ].kill()

    def freeze_past_the_lease():
        frozen = family("worker")
        for process in frozen:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        query = "SELECT count(*) FROM matches WHERE state = 'leased' AND due_at > now()"
        wait_until(lambda: arena.sql(query) == [(0,)])
        with arena.spawn("worker", "--workers", 1) as other:
            try:
                wait_for_another_match()
                for process in frozen:
                    with suppress(psutil.NoSuchProcess):
                        process.resume()
            finally:
                other.kill()  # while it ended in peace, the first might play all that is left

    failures = [
        kill_a_child,
        lambda: part("worker").kill(),
        lambda: part("redis").kill(),
        lambda: part("postgres").kill(),
        lambda: part("web").kill(),
        freeze_past_the_lease,
        lambda: kill_everything(arena),
    ]
    tournament = arena.start(games=8, seed="chaos")
    wait_until(lambda: matches(arena, tournament, "finished"))
    for failure in failures:
        wait_until(lambda: matches(arena, tournament, "leased"), timeout=120, interval=0.02)
        failure()
        wait_for_another_match()

    disturbed = arena.ended(tournament)
    assert (disturbed["state"], disturbed["games"]) == ("finished", 21 * 8)
    assert not any(line["faults"] for line in disturbed["rankings"])
    assert max(attempt for _, attempt in matches(arena, tournament, "finished")) > 1
    calm = arena.ended(arena.start(games=8, seed="chaos"))["id"]
    assert as_played(arena.records(tournament)) == as_played(arena.records(calm))
    assert f"Finished match {tournament}-0" in arena.log("worker")


def test_a_play_off_has_the_same_games_and_champion_if_all_is_killed_in_and_between_stages(
    arena, tmp_path
):
    options = {"format": "swiss", "playoff": 2, "games": 96, "target": 1, "seed": "final"}
    # A gate stalls the transaction that saves a match: one within a stage, and the other when the
    # Swiss's last match is saved and the play-off is half planned.
    arena.sql("""
        CREATE TABLE gates AS SELECT unnest('{within,between_stages}'::text[]) AS name;
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            PERFORM pg_sleep(600) FROM gates WHERE name = TG_NAME;
            RETURN NEW;
        END $$;
        CREATE TRIGGER within AFTER UPDATE ON matches FOR EACH ROW
            WHEN (NEW.state = 'finished' AND NEW.number = 2) EXECUTE FUNCTION stall();
        CREATE TRIGGER between_stages AFTER INSERT ON matches FOR EACH ROW
            WHEN (NEW.stage = 2) EXECUTE FUNCTION stall()""")
    tournament = arena.start(*"abc", **options)
    for gate in ("within", "between_stages"):
        wait_until(lambda: arena.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
        arena.sql("DELETE FROM gates WHERE name = %s", [gate])
        shown = arena.api("GET", f"/tournaments/{tournament}")
        assert (shown["state"], shown["secret"], shown["champion"]) == ("running", None, None)
        assert {record["deal"]["secret"] for record in arena.records(tournament)} == {None}
        kill_everything(arena)
    disturbed = arena.ended(tournament)
    arena.sql("DROP FUNCTION stall CASCADE; DROP TABLE gates")
    # Each kill costs an attempt. After a quick restart, both fall on one match.
    assert sum(attempt - 1 for _, attempt in matches(arena, tournament, "finished")) >= 2

    calm = arena.ended(arena.start(*"abc", **options))
    assert disturbed["champion"] == calm["champion"] == calm["stages"][-1]["ties"][0]["winner"]
    assert disturbed["stages"] == calm["stages"]
    assert as_played(arena.records(tournament)) == as_played(arena.records(calm["id"]))
    (tmp_path / "games.jsonl").write_text(arena.run("export", "--tournament", tournament).stdout)
    verdict = arena.json("verify", tmp_path / "games.jsonl", "--commitment", calm["commitment"])
    assert (verdict["valid"], verdict["games"]) == (True, calm["games"])


def test_a_final_that_is_cut_has_the_same_games_if_workers_are_killed_at_each_step(arena, tmp_path):
    options = {"games": 8, "target": 1, "seed": "cut"}
    whole = arena.ended(arena.start("a", "b", **options))
    # The bots seem slow, and slots that never come seem idle. A gate stalls each step in turn.
    arena.sql("""
        UPDATE versions SET seconds_per_move = 1;
        INSERT INTO workers (name, kind, slots, runtimes, seen_at)
        VALUES ('idle', 'worker', 63, '{}', now() + interval '1 day');
        CREATE TABLE gates AS SELECT unnest('{cutting,storing,joining}'::text[]) AS name;
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            PERFORM pg_sleep(600) FROM gates WHERE name = TG_NAME;
            RETURN NEW;
        END $$;
        CREATE TRIGGER cutting AFTER INSERT ON matches FOR EACH ROW
            WHEN (NEW.first_game = 4) EXECUTE FUNCTION stall();
        CREATE TRIGGER storing AFTER INSERT ON games FOR EACH ROW
            WHEN (NEW.number = 5) EXECUTE FUNCTION stall();
        CREATE TRIGGER joining AFTER DELETE ON matches FOR EACH ROW EXECUTE FUNCTION stall()""")
    tournament = arena.start("a", "b", **options)
    stalled = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    for gate in ("cutting", "storing", "joining"):
        [(backend,)] = wait_until(lambda: arena.sql(stalled))
        arena.sql("DELETE FROM gates WHERE name = %s", [gate])
        assert arena.records(tournament) == []
        kill_all([psutil.Process(arena.running.pids["worker"])])
        arena.sql("SELECT pg_terminate_backend(%s, 10000)", [backend])  # asleep, it notices nothing
    cut = arena.ended(tournament)
    arena.sql("""DROP FUNCTION stall CASCADE; DROP TABLE gates;
                 DELETE FROM workers WHERE name = 'idle';
                 UPDATE versions SET seconds_per_move = 0""")

    assert f"Finished match {tournament}-0, games 2 to 3" in arena.log("worker")
    assert (cut["state"], cut["games"]) == ("finished", 8)
    assert as_played(arena.records(tournament)) == as_played(arena.records(whole["id"]))
    query = "SELECT summary - 'seconds' FROM matches WHERE tournament_id = %s"
    assert arena.sql(query, [tournament]) == arena.sql(query, [whole["id"]])
    (tmp_path / "games.jsonl").write_text(arena.run("export", "--tournament", tournament).stdout)
    verdict = arena.json("verify", tmp_path / "games.jsonl", "--commitment", cut["commitment"])
    assert (verdict["valid"], verdict["games"]) == (True, 8)


def test_an_idle_worker_hears_a_redis_that_has_come_back(arena):
    psutil.Process(arena.running.pids["redis"]).kill()
    assert arena.ended(arena.start("a", "b", games=2), timeout=30)["state"] == "finished"


def test_a_match_that_keeps_failing_fails_its_tournament_and_can_be_retried(arena):
    arena.sql("ALTER TABLE games ADD CONSTRAINT broken_save CHECK (false) NOT VALID")
    done = arena.run("tournament", "run", "a", "b", "--games", 2, check=False)
    assert (
        done.returncode == 1 and "broken_save" in done.stderr and "tournament retry" in done.stderr
    )
    (failed,) = arena.api("GET", "/tournaments?limit=1")["items"]
    assert (failed["state"], failed["games"], failed["secret"]) == ("failed", 0, None)

    arena.sql("ALTER TABLE games DROP CONSTRAINT broken_save")
    arena.run("tournament", "retry", failed["id"])
    ended = arena.ended(failed["id"])
    assert ended["games"] == 2 and not any(line["faults"] for line in ended["rankings"])
