"""A tournament starts as the organiser meant, or they are asked first."""

from datetime import UTC, datetime, timedelta

import pytest
from markupsafe import Markup

from arena.i18n import word
from arena.server.admin.settings import change_config, import_config, read_config
from arena.server.core.errors import ConflictError
from arena.server.grading.extensions import extend
from arena.server.grading.schemas import NewExtension
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import upkeep
from arena.words.errors import UsageError
from tests.arena.server.tournaments.test_results import send, site  # noqa: F401
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, participant, start, upload

# ruff: noqa: F811
FIRST, NEXT = datetime(2098, 3, 1, 18, tzinfo=UTC), datetime(2098, 4, 1, 18, tzinfo=UTC)
BEARER = {"Authorization": "Bearer the organiser's token"}
SETTINGS, GRADING = "/organiser/settings", "/organiser/grading"


def said(answer):
    return Markup(answer.text.replace("<", " <")).striptags()


def stored(store):
    return sql(store, "SELECT private FROM tournaments WHERE kind = 'named' ORDER BY id")


@pytest.mark.parametrize(
    ("arenas", "chosen", "played"),
    [
        ({"target": 11, "bank": 5}, {}, (2, False, 11, 5)),
        ({"target": 11, "bank": 5}, {"target": 21, "bank": 2}, (2, False, 21, 2)),
        ({"teams": True}, {"players": 3}, (3, False, 21, 2)),
        ({"players": 3}, {"teams": True}, (4, True, 21, 2)),
    ],
)
def test_a_tournament_has_the_arenas_terms_but_for_those_chosen(site, arenas, chosen, played):
    change_config(ORGANISER, arenas)
    shown = tournaments.show(start(**chosen))
    assert (shown.rules.players, shown.rules.teams, shown.rules.target, shown.bank) == played


def test_a_grading_is_private_unless_it_is_made_public(site, store):
    start(gauntlet=["a"], same_deals=True), start(gauntlet=["a"], same_deals=True, private=False)
    send(site, GRADING, GRADING, gauntlet="a")
    send(site, GRADING, GRADING, gauntlet="a", same_deals="true", public="true")
    general = "/organiser", "/organiser/tournaments"
    send(site, *general, gauntlet="a", same_deals="true", private="false")
    send(site, *general, private="false")
    assert stored(store) == [(True,), (False,)] * 3


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"same_deals": "false"}, "a grading needs a baseline"),
        ({"gauntlet": "a", "when": "now", "starts_at": "2098-01-01T10:00"}, "It is to start now"),
    ],
)
def test_a_grading_form_that_would_have_to_guess_is_refused_and_kept(site, store, typed, cause):
    answer = send(site, GRADING, GRADING, name="Entrega 1", **typed)
    assert cause in said(answer) and 'value="Entrega 1"' in answer.text and not stored(store)


def by_api(site, waiting):
    body, query = {"closes_at": NEXT.isoformat()}, {"waiting": waiting} if waiting else {}
    return site.patch("/api/v1/config", json=body, params=query, headers=BEARER)


def by_file(site, waiting):
    body, query = f"closes_at = {NEXT.isoformat()}", {"waiting": waiting} if waiting else {}
    return site.post("/api/v1/config.toml", content=body, params=query, headers=BEARER)


def by_form(site, waiting):
    typed = {"closes_at": "2098-04-01T18:00", "zone.closes_at": "UTC"}
    answer = send(site, SETTINGS, SETTINGS, **typed, waiting=waiting or "")
    assert ('name="waiting"' in answer.text) == (not waiting)
    return answer


@pytest.mark.parametrize("move_closing", [by_api, by_file, by_form])
def test_the_organiser_chooses_whether_a_waiting_grading_moves_with_closing(site, move_closing):
    for waiting, starts, told in [("keep", FIRST, "still starts"), ("move", NEXT, "now starts")]:
        change_config(ORGANISER, {"closes_at": FIRST}, "move")
        grading = start(gauntlet=["a"], at="closing", name="Entrega")
        assert "Entrega, is to start at 2098-03-01 18:00" in move_closing(site, None).text
        assert read_config().closes_at == FIRST
        assert f"Tournament {grading} {told}" in move_closing(site, waiting).text
        upkeep.keep_up()
        assert (read_config().closes_at, tournaments.show(grading).starts_at) == (NEXT, starts)


def test_a_grading_that_only_awaits_its_last_trials_is_asked_about_too(site):
    upload("slow", participant("Ana"))
    change_config(ORGANISER, {"closes_at": "now"})
    start(gauntlet=["a"], at="closing")
    change_config(ORGANISER, {"target": 11})
    with pytest.raises(ConflictError, match="--waiting keep"):
        change_config(ORGANISER, {"closes_at": NEXT})


def test_a_start_at_a_closing_that_is_long_past_is_refused(site):
    change_config(ORGANISER, {"closes_at": datetime.now(UTC) - timedelta(days=7)})
    with pytest.raises(ConflictError, match=r"would start at once.*leave out --at"):
        start(gauntlet=["a"], at="closing")
    change_config(ORGANISER, {"closes_at": datetime.now(UTC) - timedelta(minutes=5)})
    assert tournaments.show(start(gauntlet=["a"], at="closing")).games_planned


def test_a_final_that_would_miss_an_extension_is_asked_about_first(site):
    active_bot("sota", participant("Ana"))
    change_config(ORGANISER, {"closes_at": "2020-01-01 00:00Z"})
    extend(ORGANISER, NewExtension(name="Ana", until=NEXT.isoformat()))
    for final in ({"at": FIRST.isoformat()}, {"gauntlet": ["a"]}):
        with pytest.raises(ConflictError, match="of Ana ends, at the latest at 2098-04-01 18:00"):
            start(**final)
        assert start(**final, despite_extensions=True)
    assert start() and start(at=NEXT.isoformat()) and start("a", "b", at=FIRST.isoformat())


def test_an_extension_past_a_final_that_is_already_set_says_so(site):
    participant("Ana")
    change_config(ORGANISER, {"closes_at": FIRST})
    final = start(gauntlet=["a"], at=FIRST.isoformat())
    done = extend(ORGANISER, NewExtension(name="Ana", until=NEXT.isoformat()))
    assert f"Tournament {final} starts at 2098-03-01 18:00 UTC, before" in word(done.warning)


def test_a_closing_time_is_read_in_the_zone_that_is_saved_with_it(site):
    typed = {"closes_at": "2098-07-01T18:00", "zone.closes_at": "America/New_York"}
    answer = send(site, SETTINGS, SETTINGS, timezone="Europe/Madrid", **typed)
    assert read_config().closes_at == datetime(2098, 7, 1, 16, tzinfo=UTC)
    assert "Submissions close at 2098-07-01 18:00 CEST" in said(answer)
    assert "close at 2098-07-02 01:00 JST" in said(
        send(site, SETTINGS, SETTINGS, timezone="Asia/Tokyo")
    )


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ({"timezone": "GMT+1"}, "Name the zone by a city"),
        ({"timezone": "utc -3"}, "Name the zone by a city"),
        ({"closes_at": "2030-10-27T02:30"}, "happens twice. Choose an earlier or a later time."),
        ({"closes_at": "2030-02-30T10:00"}, "Give a day that exists"),
        ({"package_indexes": "example.org"}, "addresses such as https://"),
    ],
)
def test_a_wrong_setting_is_told_what_its_field_can_take(site, typed, advice):
    answer = send(site, SETTINGS, SETTINGS, **{"zone.closes_at": "Europe/Madrid"}, **typed)
    assert advice in said(answer) and 'id="why-refused"' in answer.text


def test_a_closing_time_written_as_a_number_is_never_seconds_since_1970(store):
    shown = import_config(ORGANISER, b'timezone = "UTC"\ncloses_at = 20980301')
    assert shown.closes_at.date() == FIRST.date()
    with pytest.raises(UsageError, match="not a time"):
        import_config(ORGANISER, b"closes_at = 2098")
