"""From the demo to verified records, through the real command and every real part."""

import csv
import io
import json
from pathlib import Path

import psutil
import pytest

from referee.records.files import find_record
from tests.harness import Arena, as_played, processes_of


@pytest.mark.slow
def test_the_whole_path(tmp_path):
    with Arena(tmp_path / "home") as arena:
        demo = arena.json("demo", "--games", 12)
        assert demo["state"] == "finished" and demo["games"] == demo["games_planned"] == 72
        order = [line["bot"] for line in demo["rankings"]]
        assert order.index("random") > max(order.index("search"), order.index("heuristic"))
        assert not arena.running and not processes_of(arena.home)

        arena.up("--workers", 1)
        assert arena.json("rankings")["rankings"] == demo["rankings"]
        assert "The ladder has no games yet" in arena.run("rankings").stdout
        query = (
            "SELECT count(*) FROM games JOIN matches m ON m.id = match_id WHERE tournament_id = %s"
        )
        assert arena.sql(query, [demo["id"]]) == [(72,)]

        status = arena.json("status")
        assert status["sandbox"] and all(status["healthy"].values())
        assert all(map(psutil.pid_exists, status["pids"].values())) and len(status["pids"]) == 5
        assert (1, 0) in [(each["slots"], each["playing"]) for each in status["workers"]]

        def seeded():
            run = arena.json("tournament", "run", "greedy", "random@1", "--games", 96, "--seed", 7)
            assert run["seeded"]
            lines = arena.run("export", "--tournament", run["id"]).stdout
            return run, lines

        run, lines = seeded()
        Path(tmp_path, "games").write_text(lines)
        assert arena.json("verify", tmp_path / "games", "--commitment", run["commitment"])["valid"]
        for command in (["export", "--tournament", run["id"]], ["replay", f"{run['id']}-0-0"]):
            Path(tmp_path, "games").write_text(arena.run(*command, "--json").stdout)
            assert json.loads(Path(tmp_path, "games").read_text())
            assert find_record(tmp_path / "games", 1).id == f"{run['id']}-0-0"
        assert "wins." in arena.run("replay", f"{run['id']}-1-5").stdout
        table = arena.run("rankings", "--tournament", run["id"], "--csv").stdout.lstrip("\ufeff")
        assert [row["bot"] for row in csv.DictReader(io.StringIO(table))] == ["greedy", "random"]

        arena.down()
        arena.up("--workers", 3)
        again = seeded()[1]
        first, second = ([json.loads(line) for line in t.splitlines()] for t in (lines, again))
        assert len(first) == 96 and as_played(first) == as_played(second)
        (size,), *_ = arena.sql("SELECT pg_total_relation_size('games') / count(*) FROM games")
        assert size < 2048

        # A second demo makes no new versions, and leaves running what it did not start.
        assert {line["version"] for line in arena.json("demo", "--games", 2)["rankings"]} == {1}
        assert [t["name"] for t in arena.json("tournament", "list")].count("Demo") == 2

        arena.run("config", "placement_games", 20)
        arena.run("new", tmp_path / "mine")
        assert arena.json("submit", tmp_path / "mine")["state"] == "active"
        arena.settled_ladder()
        mine = next(line for line in arena.json("rankings")["rankings"] if line["bot"] == "mine")
        assert mine["rank"] and mine["games"] == 20
    assert not processes_of(arena.home)
