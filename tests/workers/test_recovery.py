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
        wait_until(lambda: len(matches(arena, tournament, "finished")) > before, timeout=30)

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
                other.terminate()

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
        wait_until(lambda: matches(arena, tournament, "leased"), timeout=30, interval=0.02)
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
    assert sum(attempt > 1 for _, attempt in matches(arena, tournament, "finished")) >= 2

    calm = arena.ended(arena.start(*"abc", **options))
    assert disturbed["champion"] == calm["champion"] == calm["stages"][-1]["ties"][0]["winner"]
    assert disturbed["stages"] == calm["stages"]
    assert as_played(arena.records(tournament)) == as_played(arena.records(calm["id"]))
    (tmp_path / "games.jsonl").write_text(arena.run("export", "--tournament", tournament).stdout)
    verdict = arena.json("verify", tmp_path / "games.jsonl", "--commitment", calm["commitment"])
    assert (verdict["valid"], verdict["games"]) == (True, calm["games"])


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
