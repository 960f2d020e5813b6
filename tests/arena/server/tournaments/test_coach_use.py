from arena.server.bots.queries import bots, entrants
from arena.server.core.database import transaction
from arena.server.tournaments import lifecycle
from arena.server.tournaments.queries import tournaments
from tests.stored import active_bot, participant, save, start, take


def test_a_field_waits_for_a_stored_versions_trial_even_if_that_is_cancelled(store):
    stored = active_bot("stored", participant("Ana"))
    active_bot("other")
    with transaction() as connection:
        bots.note_coach_use(connection, stored, "unknown")
    tournament = start("stored", "other")
    trial = take().tournament_id
    with transaction() as connection:
        lifecycle.cancel(connection, tournaments.get(connection, trial, lock=True))

    assert take(tournament) is None
    assert save(take(trial + 1))
    assert take(tournament)
    with transaction() as connection:
        assert entrants.with_ids(connection, [stored])[0].coach == "unused"
