"""Who goes next, on the real store, with the workers' steps by hand."""

from arena.server.admin.settings import change_config
from arena.server.core.database import transaction
from arena.server.submissions.actions import show_submission
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import upkeep
from arena.server.tournaments.queries import workers
from referee.messages import verbatim
from referee.results import Fault
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, participant, save, start, take, upload


def one_slot():
    with transaction() as connection:
        workers.report(connection, "worker", "worker", 1, None, {})


def test_one_owners_many_uploads_leave_the_spare_slots_and_the_next_turn_to_others(store):
    ana, bo = participant("Ana"), participant("Bo")
    hers = [upload(f"hers{number}", ana).trial for number in range(4)]
    assert take().tournament_id == hers[0]
    assert take(lane="urgent") is None and take(lane="trial") is None
    one_slot()
    assert tournaments.show(hers[1]).waiting_for.code == "wait_for_owners_trials"

    active_bot("a"), active_bot("b")
    final, his = start("a", "b"), upload("his", bo).trial
    upkeep.keep_up()
    assert tournaments.show(his).waiting_for.code == "wait_for_slot"
    assert [take().tournament_id for _ in range(3)] == [his, final, hers[1]]


def test_a_bots_newest_upload_is_tried_first_and_older_ones_only_if_it_fails(store):
    sent = [upload("sota", files=str(number)) for number in range(4)]
    newest = take()
    assert newest.tournament_id == sent[3].trial and take() is None
    one_slot()
    assert show_submission(ORGANISER, sent[0].id).waiting_for.code == "wait_for_own_trial"
    save(newest, faults=(Fault(0, "crash", 0, 0, verbatim("It crashed.")),))
    save(take())
    assert take() is None
    verdicts = [show_submission(ORGANISER, each.id) for each in sent]
    assert [each.state for each in verdicts] == ["rejected", "rejected", "active", "rejected"]
    assert verdicts[0].reason.code == "trial_superseded"


def test_a_slow_bot_gets_short_matches_and_a_newcomer_its_first_games_at_once(store):
    for name in ("quick", "slow"):
        active_bot(name, participant(name))
    sql(store, "UPDATE versions SET seconds_per_move = 0.1 WHERE id = 2")
    named = start("quick", "slow", games=200)
    upkeep.keep_up()
    assert sql(store, "SELECT min(games) FROM matches") == [(50,)]  # as a seed always gave
    tournaments.cancel(ORGANISER, named)

    change_config(ORGANISER, {"placement_games": 200})
    assert [take().games, take().games] == [2, 2]
    assert take(lane="urgent") is None
    active_bot("new", participant("new"))
    first = take(lane="urgent")
    assert (tournaments.show(first.tournament_id).name, first.games) == ("new@1", 50)
    save(first)
    assert take().tournament_id == first.tournament_id  # its owner has nothing in play
