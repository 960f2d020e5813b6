"""An adaptive tournament in the store. Its plans are tested in formats/."""

import pytest

from arena.i18n import word
from arena.server.core.errors import checked
from arena.server.grading.marks import show_marks
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments.schemas import NewTournament
from arena.server.watch.projector import scenes_of
from arena.words.errors import ArenaError
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, fail, play_out, save, start, take


@pytest.fixture
def adaptive(store):
    for name in "abcde":
        active_bot(name)
    return lambda **options: start(*"abcde", format="adaptive", **options)


def planned(store, number):
    query = "SELECT stage, entrants, games FROM matches WHERE tournament_id = %s ORDER BY number"
    return sql(store, query % number)


def test_one_that_fails_midway_resumes_with_the_same_plan_and_keeps_its_budget(store, adaptive):
    play_out(steady := adaptive(budget=41))
    broken = adaptive(budget=41)
    for _ in range(6):
        save(take(broken))
    fail(broken)
    assert tournaments.show(broken).state == "failed"
    tournaments.retry(ORGANISER, broken)
    play_out(broken)
    shown = tournaments.show(broken)
    assert (shown.state, shown.games, shown.budget, shown.champion) == ("finished", 40, 41, "a")
    assert planned(store, broken) == planned(store, steady)


def test_it_ends_when_its_time_is_up_and_then_plays_off(store, adaptive):
    number = adaptive(minutes=5, playoff=2)
    for _ in range(5):
        save(take(number))
    assert 0 < tournaments.show(number).seconds_left <= 300
    lease = take(number)
    sql(store, "UPDATE matches SET finished_at = now() - interval '5 min' WHERE stage = 0")
    save(lease)
    play_out(number)
    shown = tournaments.show(number)
    assert [stage.name.code for stage in shown.stages] == ["stage_final"]
    assert shown.champion == shown.stages[0].ties[0].winner == "a"
    assert max(stage for stage, _, _ in planned(store, number)) == 2
    assert "scene_going_on" in [scene.title.code for scene in scenes_of(number)]


@pytest.mark.parametrize(
    ("minutes", "budget", "games_planned"),
    [(50, None, 40), (50, 100, 40), (50, 30, 30), (9, None, 10), (9, 100, 10)],
)
def test_progress_is_toward_the_limit_that_will_end_it(
    store, adaptive, minutes, budget, games_planned
):
    number = adaptive(minutes=minutes, budget=budget)
    for _ in range(4):
        save(take(number))
    sql(store, "UPDATE tournaments SET started_at = now() - interval '10 min'")
    shown = tournaments.show(number)
    assert (shown.games_done, shown.games_planned) == (8, games_planned)


def test_the_projector_shows_each_stage_by_elo_and_keeps_the_podium_for_last(adaptive):
    number, told = adaptive(budget=30), []
    while lease := take(number):
        save(lease)
        scenes = scenes_of(number)
        assert scenes[: len(told)] == told
        told = scenes
    titles = ["scene_field", "scene_after", "scene_after", "scene_last_standings"]
    assert [scene.title.code for scene in told] == [*titles, *["scene_podium"] * 4]
    rest = [(row.bot, round(row.elo)) for row in tournaments.show(number).rankings[3:]]
    assert [(line.bot, line.elo) for line in told[3].lines] == [(None, None)] * 3 + rest


def test_one_that_is_cancelled_has_standings_and_no_champion(adaptive):
    number = adaptive(budget=100, playoff=2)
    for _ in range(6):
        save(take(number))
    shown = tournaments.cancel(ORGANISER, number)
    assert (len(shown.rankings), shown.stages, shown.champion) == (5, [], None)
    assert scenes_of(number)[-1].title.code == "scene_after"


@pytest.mark.parametrize(
    ("minutes", "rule"), [(0, "Debe ser mayor que 0."), (1e6, "Debe ser como máximo 10.080.")]
)
def test_minutes_out_of_range_are_refused_in_the_readers_language(minutes, rule):
    with pytest.raises(ArenaError) as refused:
        checked(NewTournament, {"format": "adaptive", "minutes": minutes})
    assert word(refused.value.message, "es").endswith(rule)


def test_it_is_refused_for_marks_with_the_reason(adaptive):
    play_out(number := adaptive(budget=10))
    for ask in (
        lambda: show_marks(ORGANISER, number),
        lambda: adaptive(budget=10, gauntlet=["a"], same_deals=True),
    ):
        with pytest.raises(ArenaError, match="gives no marks: each bot meets other rivals"):
            ask()
