"""The bytes that the referee and the SDK write by hand, held to the protobuf API."""

from random import Random

import pytest
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from referee.plan.matches import MatchSpec, TimeControl
from referee.play.live_game import LiveGame, MatchContext
from referee.play.turn_queue import Router
from referee.records.packing import unpack
from referee.rules import Move, Play, Rules, masks
from referee.rules.moves import move_of
from referee.rules.options import OPTIONS
from referee.rules.turn import Timer, turn_in
from referee.v1 import referee_pb2 as pb
from referee.wire import answers, fields
from referee.wire.line_reader import LineBatch
from referee.wire.turn_reader import Batch
from referee.wire.turn_writer import turns_response
from tests.variants import EVERY_VARIANT, label

SOME_VARIANTS = EVERY_VARIANT[::5]
SHOWN = (
    *("seat", "rules", "round", "leader", "hand", "table", "legal_moves", "deck_size"),
    *("last_capturer", "history", "captured", "escobas", "scores", "unseen"),
)


def context(rules, tournament=7):
    return MatchContext(MatchSpec(tournament, 3, 14, rules, TimeControl(), b"secret"))


def decisions(rules):
    """A random game at each of its turns, with the turn that the rules say the seat may see."""
    game, rng = LiveGame(context(rules), 12, 6, tuple(range(rules.sides))), Random(1)
    while not game.board.over:
        number, codes = game.board.rounds, unpack(game.result().rounds, rules.sides)[-1].codes
        history = [Play((number + at) % rules.players, move_of(c)) for at, c in enumerate(codes)]
        yield game, turn_in(game.round, number, history, game.board.scores, Timer())
        game.choose(rng.randrange(len(game.codes)))


def numbers(cards):
    return [card.index + 1 for card in cards]


def as_message(move):
    return pb.Move(card=move.card.index + 1, takes=numbers(move.takes))


def expected_message(turn, seed):
    rules = turn.rules.as_dict()
    rules |= {name: f"{name}_{v}".upper() for name, v in rules.items() if isinstance(v, str)}
    standing = zip(turn.captured, turn.escobas, turn.scores, strict=True)
    return pb.Turn(
        id=70000,
        game_id="7-3-12",
        seat=turn.seat,
        rules=pb.Rules(**rules),
        round=turn.round,
        leader=turn.leader,
        hand=numbers(turn.hand),
        table=numbers(turn.table),
        legal_moves=map(as_message, turn.legal_moves),
        deck_size=turn.deck_size,
        last_capturer=turn.last_capturer,
        seed=seed,
        seats=[pb.Seat(captured=numbers(c), escobas=e, score=s) for c, e, s in standing],
        history=[pb.Play(seat=seat, move=as_message(move)) for seat, move in turn.history],
    )


@pytest.mark.parametrize("rules", SOME_VARIANTS, ids=label)
def test_turns_are_written_and_read_as_the_protobuf_api_would(rules):
    for game, truth in decisions(rules):
        written = turns_response([game.turn(70000)], 1.5, 0.1, 2.0)
        parsed = pb.PlayResponse.FromString(written)
        seed = parsed.turns.turns[0].seed
        turns = [expected_message(truth, seed)]
        assert parsed.turns == pb.Turns(turns=turns, time_left=1.5, move_time=0.1, bank=2.0)
        assert len(truth.legal_moves) > 1 and 0 < seed < 2**48

        for data in (written, parsed.SerializeToString()):
            batch = Batch(data, Timer())
            (read,) = batch.turns
            assert (batch.ids, batch.time_left, batch.bank) == ([70000], 1.5, 2.0)
            assert (read.game_id, read.seed) == ("7-3-12", seed)
            for name in SHOWN:
                assert getattr(read, name) == getattr(truth, name), name


def expected_line(turn, seed):
    def listed(items, between=","):
        return between.join(map(str, items))

    words = {"game": "7-3-12", "seat": turn.seat, "hand": listed(turn.hand)}
    words |= {"table": listed(turn.table), "legal": listed(turn.legal_moves)}
    words |= {key: getattr(turn, key) for key in ("side", "round", "leader", "deck_size")}
    words["last_capturer"] = "" if turn.last_capturer is None else turn.last_capturer
    words |= {"scores": listed(turn.scores), "escobas": listed(turn.escobas)}
    words["captured"] = listed(listed(pile, "+") for pile in turn.captured)
    words["history"] = listed(play.move for play in turn.history)
    words |= {"unseen": listed(turn.unseen), "seed": seed}
    words |= {k: v if isinstance(v, str) else int(v) for k, v in turn.rules.as_dict().items()}
    return " ".join(f"{key}={value}" for key, value in words.items())


@pytest.mark.parametrize("rules", SOME_VARIANTS, ids=label)
def test_a_line_holds_what_its_turn_does_however_many_were_left_out(rules):
    rng = Random(3)
    for game, truth in decisions(rules):
        if rng.random() < 0.6:
            seed = Batch(turns_response([game.turn(1)], 1, 1, 1), Timer()).turns[0].seed
            written = turns_response([game.line()], 1.5, 0.1, 2.0, first_id=300)
            parsed, batch = pb.PlayResponse.FromString(written).turns, LineBatch(written, Timer())
            assert (parsed.lines, parsed.first_id) == ([expected_line(truth, seed)], 300)
            assert (batch.lines, batch.first_id) == ([parsed.lines[0].encode()], 300)
            assert batch.legal(0) == [str(move) for move in truth.legal_moves]


@pytest.mark.parametrize("rules", SOME_VARIANTS, ids=label)
def test_reshuffling_what_a_seat_cannot_see_leaves_its_turn_unchanged(rules):
    rng, changed = Random(2), 0
    for game, _ in decisions(rules):
        round, before = game.round, (game.turn(1), game.line())
        hands, stock = round.hand_masks.copy(), round.stock
        others = [seat for seat in range(rules.players) if seat != round.to_play]
        hidden = [*stock, *(card for seat in others for card in masks.indexes(hands[seat]))]
        rng.shuffle(hidden)
        for seat in others:
            round.hand_masks[seat] = sum(1 << hidden.pop() for _ in masks.indexes(hands[seat]))
        round.stock = bytes(hidden)
        changed += round.hand_masks != hands
        assert (game.turn(1), game.line()) == before
        round.hand_masks, round.stock = hands, stock
    assert changed > 20


def test_a_bots_messages_are_what_the_protobuf_api_reads():
    offered = [Move.parse("2c"), Move.parse("5o:12b")]
    written = [
        answers.answer(1, offered, Move.parse("2c")),
        answers.answer(300, offered, offered[1]),
        answers.answer(3, offered, Move.parse("7o"), "why"),
        answers.answer(4, offered, None),
        answers.error_answer(5, "ñ" * 5000 + "\udc80!"),
    ]
    assert list(pb.PlayRequest.FromString(answers.answers_request(written)).answers.answers) == [
        pb.Answer(turn_id=1, move_index=0),
        pb.Answer(turn_id=300, move_index=1),
        pb.Answer(turn_id=3, illegal_move="7o", note="why"),
        pb.Answer(turn_id=4, illegal_move="None (not a Move)"),
        pb.Answer(turn_id=5, error="ñ" * 749 + "?!"),
    ]
    join = pb.PlayRequest.FromString(answers.join_request(1, "token", 512, True)).join
    assert join == pb.Join(protocol_version=1, token="token", max_turns=512, answers_rest=True)


@pytest.mark.parametrize("field", [1, 15, 16, 17, 2047, 2048])
def test_a_field_of_any_number_is_written_and_read(field):
    data = fields.number(field, 300) + fields.sized(field, b"x") + fields.fixed64(field, bytes(8))
    read = [(each.field_number, each.data) for each in UnknownFieldSet(Empty.FromString(data))]
    assert read == [(field, 300), (field, b"x"), (field, 0)]
    scanner = fields.Scanner(data, 0, len(data))
    assert [scanner.next() for _ in range(4)] == [field, field, field, 0]


def test_the_protocol_has_each_rule_option_in_its_place():
    for field, option in zip(pb.Rules.DESCRIPTOR.fields, OPTIONS, strict=True):
        assert (field.name, field.number) == (option.name, OPTIONS.index(option) + 1)
        if field.enum_type:
            words = [f"{option.name}_{word}".upper() for word in ("unspecified", *option.values)]
            assert {v.number: v.name for v in field.enum_type.values} == dict(enumerate(words))


def test_a_batch_of_large_turns_stays_within_what_a_client_takes():
    router, match = Router(1), context(Rules(), tournament=10**4000)
    for number in range(500):
        game = LiveGame(match, number, number, (0, 1))
        game.players = [0, 0]
        router.route(game)
    turns = router.queues[0].open_batch(1, 500)
    assert 50 < len(turns) < 500 and sum(map(len, turns)) < 2**21
