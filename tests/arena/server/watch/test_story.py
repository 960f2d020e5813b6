"""Formats on the real store: the projector's story, the terminal's bracket, marks and endings."""

from random import Random

import pytest

from arena.cli.stages import print_placed
from arena.server.admin.settings import change_config
from arena.server.core.schemas import Window
from arena.server.grading import marks
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import games
from arena.server.tournaments.schemas import NewTournament, TournamentWithRankings
from arena.server.watch.projector import scenes_of
from tests import stored
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, participant, play_out, save, start, take

pytestmark = pytest.mark.usefixtures("store")


def field(size):
    names = [f"bot{number}" for number in range(1, size + 1)]
    for name in names:
        active_bot(name)
    return names


@pytest.mark.parametrize(
    ("size", "options", "games_shown"),
    [
        (5, {}, 0),
        (4, {"players": 3}, 0),
        (4, {"gauntlet": ["bot4"]}, 0),
        (2, {"format": "knockout"}, 1),
        (11, {"format": "knockout", "teams": True, "players": 4}, 4),
        (5, {"format": "swiss"}, 1),
        (6, {"format": "swiss", "playoff": 3}, 2),
        (5, {"playoff": 4}, 4),
    ],
)
def test_a_story_only_grows_and_keeps_its_champion_for_the_end(size, options, games_shown):
    tournament, rng = start(*field(size), **options), Random(size)
    story = scenes_of(tournament)
    while lease := take(tournament):
        shown = tournaments.show(tournament)
        assert (shown.secret, shown.champion) == (None, None)
        save(lease, rng.randrange(2))
        before, story = story, scenes_of(tournament)
        assert story[: len(before) - 1] == before[:-1]

    shown = tournaments.show(tournament)
    assert shown.secret and [scene.kind for scene in story].count("game") == games_shown
    competing = [row.bot for row in shown.rankings if row.bot not in options.get("gauntlet", [])]
    assert sorted(line.bot for line in story[-1].lines) == sorted(competing[:3])
    assert story[-1].champion == (shown.champion is not None)
    assert shown.champion in (None, story[-1].lines[0].bot)
    assert story[-2].lines[0].bot is None
    if not options:
        assert [line.bot for line in story[-5].lines] == [None] * 3 + competing[3:]
        assert [line.score for line in story[-5].lines[3:]] == [r.score for r in shown.rankings[3:]]


@pytest.mark.parametrize("options", [{"format": "knockout"}, {"format": "swiss"}, {"playoff": 2}])
@pytest.mark.parametrize("played", [0, 1, 2])
def test_a_cancelled_one_has_no_champion_and_no_podium(options, played):
    tournament = start(*field(4), **options)
    for _ in range(played):
        save(take(tournament))
    shown = tournaments.cancel(ORGANISER, tournament)
    assert shown.secret and (shown.champion, shown.games) == (None, 2 * played)
    assert "podium" not in [scene.kind for scene in scenes_of(tournament)]


@pytest.mark.parametrize(
    ("options", "in_doubt"),
    [
        ({"games": 2}, True),
        ({"games": 60}, False),
        ({"format": "adaptive", "budget": 6}, True),
        ({"games": 2, "playoff": 2}, False),
    ],
)
def test_a_champion_by_a_few_games_rating_is_said_to_be_in_doubt(options, in_doubt, capsys):
    play_out(tournament := start(*field(3), **options))
    shown, (*_, before, podium) = tournaments.show(tournament), scenes_of(tournament)
    print_placed(shown, tournament)
    assert shown.champion == "bot1" and before.doubt is None
    assert bool(podium.doubt) == ("First and second" in capsys.readouterr().out) == in_doubt


@pytest.mark.parametrize("members", [[], ["bot2", "bot3"]])
def test_a_groups_lines_cast_no_doubt_on_a_champion_who_is_not_among_them(members):
    play_out(tournament := start(*field(3), games=2))
    shown = tournaments.show(tournament)
    lines = [line for line in shown.rankings if line.bot in members]
    assert shown.doubt_about_champion() and shown.rankings[1].close_to_next
    assert shown.model_copy(update={"rankings": lines}).doubt_about_champion() is None


@pytest.mark.parametrize(
    ("close", "code"),
    [(1, "champion_in_doubt"), (2, "podium_in_doubt"), (3, "podium_in_doubt"), (4, None)],
)
def test_the_podium_is_in_doubt_if_any_place_on_it_is(close, code):
    play_out(tournament := start(*field(5), games=2))
    shown = tournaments.show(tournament)
    lines = [r.model_copy(update={"close_to_next": r.place == close}) for r in shown.rankings]
    doubt = shown.model_copy(update={"rankings": lines}).doubt_about_podium()
    assert (doubt and doubt.code) == code
    assert not shown.model_copy(update={"rankings": lines, "champion": None}).doubt_about_podium()


def test_a_placement_has_a_first_place_but_no_champion():
    field(2)
    change_config(ORGANISER, {"placement_games": 40})
    save(lease := take())
    play_out(lease.tournament_id)
    shown = tournaments.show(lease.tournament_id)
    assert (shown.kind, shown.state, shown.champion) == ("placement", "finished", None)
    assert [row.place for row in shown.rankings].count(1) == 1
    assert not scenes_of(shown.id)[-1].champion


def test_each_format_plans_its_games_at_the_start(store):
    field(6)
    for options, bots, tables in [
        ({}, 6, 15),
        ({"format": "knockout"}, 6, 6),
        ({"format": "swiss", "playoff": 3}, 6, 11),
        ({"bots": ["bot1", "bot2@1", "bot3"], "playoff": 2}, 3, 4),
        ({"gauntlet": ["greedy"]}, 7, 6),
    ]:
        made = tournaments.start(ORGANISER, NewTournament(games=3, **options))
        assert (len(made.rankings), made.games_planned) == (bots, 4 * tables)


def test_a_knockout_that_fails_in_its_final_keeps_its_secret_and_resumes():
    tournament = start(*field(3), format="knockout")
    save(take(tournament))
    stored.fail(tournament)
    failed = tournaments.show(tournament)
    assert (failed.state, failed.secret, failed.champion) == ("failed", None, None)
    tournaments.retry(ORGANISER, tournament)
    play_out(tournament)
    assert tournaments.show(tournament).champion == "bot1"


def test_a_tie_has_its_own_games_and_the_one_that_put_it_out_of_reach():
    tournament = start(*field(2), playoff=2, games=144)
    for winner in (0, 0, 0, 1, 0, 0):  # three matches of the round robin, and three of the final
        save(take(tournament), winner)
    (tie,) = tournaments.show(tournament).stages[0].ties
    assert (tie.wins, tie.matches) == ([96, 48], [3, 4, 5])
    assert games.list_games(tournament, tie.bots, Window(1), tie.matches).total == 144
    assert games.deciding_game(tournament, tie) == f"{tournament}-5-24"  # its 73rd win


def test_an_earlier_releases_mark_is_the_champions_whatever_its_owners_other_bot_scored(store):
    ana, _ = participant("Ana"), field(2)
    for name in ("slow", "flash"):
        active_bot(name, ana)
    tournament = start("slow", "flash", "bot1", "bot2", format="knockout", games=240)
    # slow wins both of its ties by 3 matches to 2. flash sweeps one, and so has the better score.
    while lease := take(tournament):
        save(lease, int(0 in lease.entrants and lease.number % 10 >= 6))
    scores = {row.bot: row.score for row in tournaments.show(tournament).rankings}
    sql(store, "DELETE FROM games")  # these have no moves for the marks to compare
    sql(store, "UPDATE entrants SET counts = NULL")
    found = marks.show_marks(ORGANISER, tournament)
    assert scores["flash"] > scores["slow"]
    assert (found.champion, found.marks[0].bot, found.marks[0].place) == ("slow", "slow", 1)


def test_the_terminal_draws_the_whole_bracket_while_it_is_played(capsys):
    tournament = start(*field(6), format="knockout", games=4)
    for _ in range(2):
        save(take(tournament), 1)
    sent = tournaments.show(tournament).model_dump_json()
    print_placed(TournamentWithRankings.model_validate_json(sent), tournament)
    lines = [line.rstrip() for line in capsys.readouterr().out.splitlines()]
    assert lines[:10] == [
        "Stage              Bot  Wins Rival Result   Matches",
        "  ┌─Quarter-finals bot1            bye",
        "┌─Semi-finals      bot1      bot5",
        "│ └─Quarter-finals bot5 4-0  bot4  88% sure 0",
        "Final              ?         ?",
        "│ ┌─Quarter-finals bot2            bye",
        "└─Semi-finals      bot2      bot6",
        "  └─Quarter-finals bot6 4-0  bot3  88% sure 1",
        "",
        "Third place        ?         ?",
    ]
