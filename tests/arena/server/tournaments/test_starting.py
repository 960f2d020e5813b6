"""When a tournament starts, for whom, and against which baselines."""

from datetime import UTC, datetime, timedelta

import pytest

from arena.i18n import word
from arena.server.admin.settings import change_config
from arena.server.bots import actions as bots
from arena.server.bots.queries import entrants
from arena.server.core.database import transaction
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import upkeep
from arena.words.errors import ArenaError
from tests.harness import sql, wait_until
from tests.stored import ORGANISER, active_bot, participant, play_out, save, start, take, upload

SOON = datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)


def state(number):
    upkeep.keep_up()
    return tournaments.show(number).state


def field(number):
    return sorted(f"{row.bot}@{row.version}" for row in tournaments.show(number).rankings)


def student(store, name, group):
    person = participant(name)
    sql(store, "UPDATE users SET groups = %s WHERE id = %s", [[group] if group else [], person.id])
    active_bot(name.lower(), person)
    return person


def test_a_timed_final_shows_its_commitment_and_starts_once_with_the_versions_of_then(store):
    active_bot("a"), active_bot("b")
    everyone, named = (start(*names, at=SOON.isoformat()) for names in ([], ["a", "b@1"]))
    early = tournaments.show(everyone)
    assert (state(everyone), early.starts_at) == ("queued", SOON)
    assert f"{SOON:%H:%M}" in word(early.waiting_for) and len(early.commitment) == 64

    for name in "abc":
        play_out(upload(name, files=f"newer {name}").trial)
    sql(store, "UPDATE tournaments SET entries_until = now(), created_at = now() WHERE id <= 2")
    assert [state(everyone), state(named)] == ["running", "running"]
    assert field(everyone) == ["a@2", "b@2", "c@1"] and field(named) == ["a@2", "b@1"]
    assert sql(store, "SELECT count(*) FROM matches WHERE tournament_id <= 2") == [(4,)]
    assert tournaments.show(everyone).commitment == early.commitment


def test_a_final_at_closing_follows_the_latest_deadline_of_its_players(store):
    ana, _, cy = (student(store, *each) for each in [("Ana", "A"), ("Bo", "A"), ("Cy", "B")])
    change_config(ORGANISER, {"closes_at": SOON})
    final = start(at="closing", group="a")

    def extend(person, hours):
        until = hours and SOON + timedelta(hours=hours)
        sql(store, "UPDATE users SET extended_until = %s WHERE id = %s", [until, person.id])
        assert state(final) == "queued"
        return tournaments.show(final).starts_at - SOON

    assert [extend(cy, 9), extend(ana, 2), extend(ana, None)] == [
        timedelta(hours=h) for h in (0, 2, 0)
    ]
    change_config(ORGANISER, {"closes_at": None}, "move")
    assert state(final) == "queued" and "none is set" in word(tournaments.show(final).waiting_for)

    upload("cy", cy)  # the other group's trials are not waited for
    change_config(ORGANISER, {"closes_at": datetime.now(UTC) - timedelta(days=1)})
    wait_until(lambda: state(final) == "running")
    assert field(final) == ["ana@1", "bo@1"] and tournaments.show(final).left_out == []


def test_a_sample_is_a_baseline_without_being_submitted_and_is_never_a_students_bot(store):
    active_bot("a")
    now, later = start(gauntlet=["Greedy"]), start(gauntlet=["greedy"], at=SOON.isoformat())
    assert field(now) == ["a@1", "greedy@1"] and tournaments.show(now).samples == ["greedy"]

    active_bot("greedy", participant("Ana"))
    sql(
        store,
        "UPDATE tournaments SET entries_until = now(), created_at = now() WHERE id = %s",
        [later],
    )
    assert state(later) == "running" and tournaments.show(later).baselines == ["greedy#house@1"]
    with pytest.raises(ArenaError, match="Write greedy#house for the sample, or greedy@1"):
        start(gauntlet=["greedy"])


def test_on_the_same_deals_a_remote_bot_is_refused_by_name_or_else_left_out(store):
    active_bot("a")
    bots.register_remote(ORGANISER, "far")
    for names, gauntlet in ((["a", "far"], "greedy"), (["a"], "far")):
        with pytest.raises(ArenaError, match="far is remote, so it cannot play on the same deals"):
            start(*names, gauntlet=[gauntlet], same_deals=True)
    (left_out,) = tournaments.show(
        start(gauntlet=["greedy"], same_deals=True, private=False)
    ).left_out
    assert left_out.bot == "far" and "same deals" in word(left_out.reason)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"at": "2020-01-01 10:00 UTC"}, "has passed"),
        ({"at": "2030-10-27 02:30 Europe/Madrid"}, "2030-10-27 02:30"),
        ({"at": "closing"}, "no closing time"),
        ({"group": "Z"}, "group"),
        ({"same_deals": True}, "--gauntlet greedy"),
        ({"gauntlet": ["greedy"], "format": "swiss"}, "only the baselines"),
        ({"format": "knockout", "players": 3, "at": SOON.isoformat()}, "two sides"),
        ({"format": "swiss", "stages": 2}, "only one rival"),
    ],
)
def test_what_cannot_work_is_refused_at_once(store, options, said):
    active_bot("a"), active_bot("b")
    with pytest.raises(ArenaError, match=said):
        start(**options)
    assert sql(store, "SELECT count(*) FROM tournaments") == [(0,)]


def test_a_knockout_is_seeded_by_the_ladder_and_hides_its_secret_to_the_end(store):
    for name in "abc":
        active_bot(name)
    change_config(ORGANISER, {"placement_games": 40})
    while lease := take():  # the later in the alphabet always wins
        with transaction() as connection:
            rows = entrants.of_tournament(connection, lease.tournament_id)
        names = [rows[position].bot for position in lease.entrants]
        save(lease, names.index(max(names)))
    cup = start(format="knockout")
    for _ in range(2):
        assert (tournaments.show(cup).secret, tournaments.show(cup).champion) == (None, None)
        save(take(), winner=1)
    shown = tournaments.show(cup).model_dump(mode="json")
    ties = [(s["name"], t["bots"], t["winner"]) for s in shown["stages"] for t in s["ties"]]
    assert ties == [
        ("Semi-finals", ["c"], "c"),
        ("Semi-finals", ["b", "a"], "a"),
        ("Final", ["c", "a"], "a"),
    ]
    assert [(row["place"], row["bot"]) for row in shown["rankings"]] == [
        (1, "a"),
        (2, "c"),
        (3, "b"),
    ]
    assert (shown["champion"], shown["games"], shown["games_planned"]) == ("a", 4, 4)
