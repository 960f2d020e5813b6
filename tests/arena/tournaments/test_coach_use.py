from arena.store import coach_use, entrants, tournaments
from arena.store.database import transaction
from arena.tournaments import lifecycle
from tests.stored import active_bot, participant, save, start, take


def test_a_field_waits_for_a_stored_versions_trial_even_if_that_is_cancelled(store):
    stored = active_bot("stored", participant("Ana"))
    active_bot("other")
    with transaction() as connection:
        coach_use.note(connection, stored, "unknown")
    tournament = start("stored", "other")
    trial = take().tournament_id
    with transaction() as connection:
        lifecycle.cancel(connection, tournaments.get(connection, trial, lock=True))

    assert take(tournament) is None
    assert save(take(trial + 1))
    assert take(tournament)
    with transaction() as connection:
        assert entrants.with_ids(connection, [stored])[0].coach == "unused"
