from random import Random

import pytest

from referee.plan.deals import commitment
from referee.plan.matches import MatchSpec, TimeControl, even_games, plan_matches
from referee.plan.seating import plan_tables, seating
from referee.play.live_game import LiveGame, MatchContext
from referee.records.format import parse_record
from referee.records.replay import InconsistentError, turn_at
from referee.records.verify import Verifier
from referee.records.write import Planned, Recorder
from referee.rules import Rules
from tests.variants import TABLES


def gauntlet(rules, same_deals=True):
    """Each match's table and first record. Bots 0 to 2 are baselines, and 3 and 4 entrants."""
    tables, _ = plan_tables(5, rules.sides, gauntlet=[0, 1, 2])
    for plan in plan_matches(tables, even_games(100, rules), rules, same_deals):
        spec = MatchSpec(
            1, plan.number, plan.games, rules, TimeControl(), b"s" * 32, deals_of=plan.deals_of
        )
        game = LiveGame(MatchContext(spec), 1, spec.block_of(1), seating(rules.sides, 1))
        rng = Random(plan.number)
        while not game.board.over:
            game.choose(rng.randrange(len(game.codes)))
        recorder = Recorder(spec, [(f"bot {n}", 1) for n in plan.table], False, True)
        yield plan.table, recorder.record(game.result())


@pytest.mark.parametrize(("players", "teams"), TABLES)
def test_every_entrant_gets_the_same_decks_and_seeds_and_the_records_verify(players, teams):
    verifier, deals = Verifier(), {3: [], 4: []}
    for table, written in gauntlet(Rules(players, teams, target=1)):
        verifier.check(record := parse_record(written))
        deals[table[0]].append((table[1:], *record.rounds[0].deck, turn_at(record, 0, 5).seed))
    assert deals[3] == deals[4] and len({deal[1:] for deal in deals[3]}) == len(deals[3]) > 1
    assert verifier.on_same_deals == verifier.derived == 2 * len(deals[3])


def test_without_it_records_do_not_mention_it_and_all_deals_differ():
    records = [record for _, record in gauntlet(Rules(target=1), same_deals=False)]
    assert len({tuple(record["rounds"][0]["deck"]) for record in records}) == len(records)
    assert "deals_of" not in {**records[0]["deal"], **parse_record(records[0]).model_dump()["deal"]}


def test_deals_are_not_shared_with_a_match_against_another_baseline():
    (_, first), (_, second), *_ = gauntlet(Rules(target=1))
    second["seats"][0] = "an easier baseline"
    verifier = Verifier()
    verifier.check(parse_record(first))
    with pytest.raises(InconsistentError, match="same baselines"):
        verifier.check(parse_record(second))


@pytest.mark.parametrize(("kept", "complete"), [(4, True), (3, False)])
def test_an_assignments_tournaments_are_each_counted_against_their_plan(kept, complete):
    rules, secret, records = Rules(target=1), b"s" * 32, []
    for tournament in (1, 2):
        spec = MatchSpec(tournament, 0, 2, rules, TimeControl(), secret, deals_of=0)
        table = [(f"entry {tournament}", 1), ("greedy", 1)]
        for number in range(2):
            game = LiveGame(MatchContext(spec), number, spec.block_of(number), seating(2, number))
            while not game.board.over:
                game.choose(0)
            records += [
                Recorder(spec, table, False, True, Planned(2, 2, True)).record(game.result())
            ]
    verifier = Verifier(commitment(secret))
    for record in records[:kept]:
        verifier.check(parse_record(record))
    assert (verifier.count.planned, verifier.count.is_complete) == (4, complete)
