import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import grpc
import psutil
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from arena.bots.samples import node_sample
from referee.v1 import referee_pb2 as pb
from referee.v1.referee_pb2_grpc import RefereeServiceStub
from tests.harness import Arena, wait_until
from tests.uploads import FIRST_MOVE, LAST_MOVE, thinking


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    """Its referee speaks TLS."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    issued = authority.issue_cert("localhost", "127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    issued.private_key_and_cert_chain_pem.write_to_path(folder / "referee.pem")
    settings = {
        "ARENA_REFEREE_CERTIFICATE": str(folder / "referee.pem"),
        "ARENA_REFEREE_KEY": str(folder / "referee.pem"),
        "ARENA_RECONNECT_GRACE": "5",
        "ARENA_LEASE_SECONDS": "3",
        "REFEREE_CA_FILE": str(folder / "ca.pem"),
    }
    with Arena(folder / "home", settings) as arena:
        arena.up().api("PATCH", "/config", {"placement_games": 0})
        arena.add_bots({"first": FIRST_MOVE, "last": LAST_MOVE})
        yield arena


def port_of(arena):
    return int(arena.running.referee.rpartition(":")[2])


@contextmanager
def remote(arena, name, command, port=None):
    token = arena.api("POST", "/remote-bots", {"name": name})["token"]
    address = f"https://localhost:{port or port_of(arena)}"
    environment = {**os.environ, **arena.env, "REFEREE_ADDRESS": address, "REFEREE_TOKEN": token}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as bot:
        try:
            assert f"Connected as {name}" in bot.stderr.readline()
            yield bot
        finally:
            bot.kill()


def python(code):
    return [sys.executable, "-c", code]


@contextmanager
def relay(port):
    """A TCP relay on loopback. Yields its port, and a function that cuts its connections.

    Given a condition, the cut is silent at first, as when Wi-Fi drops, until that holds.
    """
    links, silenced = [], set()

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                if source not in silenced:
                    sink.sendall(data)

    def serve():
        with suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                links.extend(map(sockets.enter_context, [near, far]))
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    def cut(noticed=lambda: True):
        silenced.update(links)
        wait_until(noticed)
        while links:
            with suppress(OSError):
                links.pop().shutdown(socket.SHUT_RDWR)

    with ExitStack() as sockets, socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1], cut
        listener.shutdown(socket.SHUT_RDWR)


def wait_for_play(arena, tournament):
    wait_until(lambda: arena.api("GET", f"/tournaments/{tournament}/progress")["games_done"])


def faults(shown):
    return {line["bot"]: line["faults"] for line in shown["rankings"]}


def attempts(arena, tournament):
    return {record["deal"]["attempt"] for record in arena.records(tournament)}


@pytest.mark.slow
def test_a_remote_bot_that_is_cut_off_in_mid_match_finishes_it_with_no_fault(arena, tmp_path):
    with (
        relay(port_of(arena)) as (port, cut),
        remote(arena, "far", python(thinking(0.005)), port) as bot,
    ):
        tournament = arena.start("far", "first", games=16, target=15)
        wait_for_play(arena, tournament)
        cut()
        assert faults(arena.ended(tournament)) == {"far": 0, "first": 0}
        assert "Its connection dropped" in arena.run("logs", "far").stdout
        assert attempts(arena, tournament) == {1} and bot.poll() is None
    decks = {tuple(record["rounds"][0]["deck"]) for record in arena.records(tournament)}
    (tmp_path / "games").write_text(arena.run("export", "--tournament", tournament).stdout)
    assert len(decks) == arena.json("verify", tmp_path / "games")["decks_derived"] == 16


def test_a_remote_bot_plays_every_stage_of_a_play_off(arena, tmp_path):
    with remote(arena, "guest", python(FIRST_MOVE)):
        shown = arena.ended(arena.start("guest", "last", games=2, target=3, playoff=2))
    (final,) = shown["stages"][0]["ties"]
    assert shown["champion"] == final["winner"] and faults(shown) == {"guest": 0, "last": 0}
    (tmp_path / "games").write_text(arena.run("export", "--tournament", shown["id"]).stdout)
    assert arena.json("verify", tmp_path / "games")["decks_derived"] == 2 + sum(final["wins"])


@pytest.mark.slow
def test_a_silent_drop_that_outlasts_the_clock_is_no_fault_but_a_slow_answer_is(arena):
    slow_once = "t.game_id.endswith('-0-1') and t.round == 1"
    code = thinking(0.05).replace(
        "run(lambda t: ", f"run(lambda t: time.sleep(2 * ({slow_once})) or "
    )
    with relay(port_of(arena)) as (port, cut), remote(arena, "wifi", python(code), port):
        tournament = arena.start("wifi", "first", games=2, target=15, bank=0.5, seed="1")
        wait_for_play(arena, tournament)
        cut_at = time.monotonic()
        cut(lambda: time.monotonic() - cut_at > 2)
        arena.ended(tournament)
    kinds = [[fault["kind"] for fault in game["faults"]] for game in arena.records(tournament)]
    assert kinds == [[], ["timeout"]]


@pytest.mark.slow
def test_after_a_restart_of_the_referee_the_match_is_played_anew(arena):
    with remote(arena, "patient", python(thinking(0.005))):
        tournament = arena.start("patient", "first", games=16, target=15)
        wait_for_play(arena, tournament)
        psutil.Process(arena.running.pids["referee"]).kill()
        assert faults(arena.ended(tournament)) == {"patient": 0, "first": 0}
    assert attempts(arena, tournament) == {2}


@pytest.mark.needs("node")
@pytest.mark.slow
def test_the_node_sample_plays_hosted_and_remote_and_an_absent_bot_holds_up_nobody(arena):
    assert arena.json("submit", "node")["state"] == "active"
    registered = arena.json("remote", "asleep")
    assert registered["referee"] == arena.running.referee
    with remote(arena, "nodo", ["node", node_sample(print) / "bot.js"]):
        tournament = arena.start("asleep", "nodo", "node", games=4)
        assert faults(arena.ended(tournament)) == {"asleep": 8, "nodo": 0, "node": 0}
    kinds = {fault["kind"] for record in arena.records(tournament) for fault in record["faults"]}
    assert kinds == {"absent"}
    begun_first = re.search(rf"Playing match {tournament}-(\d+)", arena.log("referee"))[1]
    query = "SELECT entrants FROM matches WHERE tournament_id = %s AND number = %s"
    assert arena.sql(query, [tournament, begun_first]) == [([1, 2],)]
    refused = arena.api(
        "POST", "/tournaments", {"bots": ["nodo", "node"], "teams": True}, status=409
    )
    assert "both hands" in refused["error"]["message"]


def test_slow_remote_bots_hold_up_no_quick_one_and_the_wait_for_a_busy_one_is_named(arena):
    arena.api("PATCH", "/config", {"placement_games": 0})
    with ExitStack() as running:
        for name, code in (("slow1", thinking(1)), ("slow2", thinking(1)), ("quick", FIRST_MOVE)):
            running.enter_context(remote(arena, name, python(code)))
        long = [arena.start(name, "first", target=99, move_time=9) for name in ("slow1", "slow2")]
        query = "SELECT count(*) FROM matches WHERE state = 'leased' AND tournament_id = ANY(%s)"
        wait_until(lambda: arena.sql(query, [long]) == [(2,)])
        assert arena.ended(arena.start("quick", "first", games=2, target=1))["games"] == 2
        path = f"/tournaments/{(behind := arena.start('slow1', 'last', games=2))}/progress"
        wait_until(lambda: "finish another match" in (arena.api("GET", path)["waiting_for"] or ""))
        for tournament in [behind, *long]:
            assert arena.api("POST", f"/tournaments/{tournament}/cancel")["games"] == 0


def test_a_replaced_token_ends_the_stream(arena):
    with remote(arena, "twice", python(FIRST_MOVE)) as bot:
        arena.api("POST", "/remote-bots", {"name": "twice"})
        assert "UNAUTHENTICATED" in bot.stderr.read() and bot.wait() == 1


def test_the_ladder_places_a_remote_bot_and_skips_those_that_are_offline(arena):
    def online():
        bots = arena.api("GET", "/bots")["items"]
        return [bot["name"] for bot in bots if bot["kind"] == "remote" and bot["online"]]

    def placed():
        query = "SELECT state FROM tournaments WHERE kind = 'placement' AND name = 'here@1'"
        return arena.sql(query) == [("finished",)]

    arena.api("POST", "/remote-bots", {"name": "away"})
    with remote(arena, "here", python(LAST_MOVE)):
        wait_until(lambda: online() == ["here"])
        arena.api("PATCH", "/config", {"placement_games": 20})
        wait_until(placed)
        lines = {line["bot"]: line for line in arena.settled_ladder()["rankings"]}
    assert lines["here"]["rank"] and not lines["here"]["faults"]
    assert (lines["away"]["games"], lines["away"]["rank"]) == (0, None)


def test_a_remote_bot_that_leaves_its_placement_keeps_the_games_that_it_was_losing(arena):
    quits = "import os\n" + FIRST_MOVE.replace(
        "turn: ", "turn: turn.round == 1 and os._exit(0) or "
    )
    query = """SELECT id FROM tournaments
               WHERE kind = 'placement' AND name = 'quitter@1' AND games_played > 0"""
    arena.api("PATCH", "/config", {"placement_games": 0})
    with remote(arena, "quitter", python(quits)):
        arena.api("PATCH", "/config", {"placement_games": 2})
        ((placement,),) = wait_until(lambda: arena.sql(query))
    assert faults(arena.ended(placement))["quitter"] == 2


@pytest.fixture
def channel(arena):
    credentials = grpc.ssl_channel_credentials(Path(arena.env["REFEREE_CA_FILE"]).read_bytes())
    with grpc.secure_channel(f"localhost:{port_of(arena)}", credentials) as opened:
        yield opened


@pytest.mark.parametrize(
    ("first", "code", "said"),
    [
        ({"join": pb.Join(protocol_version=1, token="x")}, "UNAUTHENTICATED", "REFEREE_TOKEN"),
        ({"join": pb.Join(protocol_version=2)}, "FAILED_PRECONDITION", "protocol version 1"),
        ({"answers": pb.Answers()}, "INVALID_ARGUMENT", "must be a Join"),
    ],
)
def test_a_wrong_join_gets_a_clear_status(channel, first, code, said):
    with pytest.raises(grpc.RpcError) as refused:
        next(RefereeServiceStub(channel).Play(iter([pb.PlayRequest(**first)])))
    assert refused.value.code().name == code and said in refused.value.details()


def test_the_referee_has_health_and_reflection(channel):
    service = "referee.v1.RefereeService"
    answer = health_pb2_grpc.HealthStub(channel).Check(
        health_pb2.HealthCheckRequest(service=service)
    )
    assert answer.status == answer.SERVING
    described = ProtoReflectionDescriptorDatabase(channel).FindFileContainingSymbol(service)
    assert [method.name for method in described.service[0].method] == ["Play"]
