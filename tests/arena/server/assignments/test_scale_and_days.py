"""The arithmetic of a mark."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from arena.i18n import reader_language
from arena.server.assignments.scale import Scale
from arena.server.assignments.standing import days_begun
from arena.words.errors import UsageError

MADRID = ZoneInfo("Europe/Madrid")


@pytest.mark.parametrize(
    ("scale", "score", "mark"),
    [
        ("100=10", 0, 0),
        ("100=10", 0.6183, 6.18),
        ("100=10", 1, 10),
        ("50=5,75=10", 0.25, 2.5),
        ("50=5,75=10", 0.5, 5),
        ("50=5,75=10", 0.6, 7),
        ("50=5,75=10", 0.9, 10),
        ("0=2,100=10", 0, 2),
        ("0=2,100=10", 0.5, 6),
        ("40=0,60=100", 0.45, 25),
    ],
)
def test_a_scale_runs_in_straight_lines_from_zero_and_is_level_after_its_last_point(
    scale, score, mark
):
    assert Scale.parse(scale).mark(score) == mark


@pytest.mark.parametrize(
    "typed",
    ["50=4.5,75=10", " 50 % = 4.5, 75%=10, ", "50=4,5; 75=10", "50\xa0%=4.50;75,0=10"],
)
def test_a_scale_is_the_same_however_it_is_typed(typed):
    assert str(Scale.parse(typed)) == "50=4.5,75=10"


@pytest.mark.parametrize(
    ("language", "shown"), [("en", "50% = 4.5; 75% = 10"), ("es", "50% = 4,5; 75% = 10")]
)
def test_a_scale_is_shown_with_no_comma_between_its_points(language, shown):
    before = reader_language.set(language)
    try:
        assert Scale.parse("50=4.5,75=10").in_words() == shown
    finally:
        reader_language.reset(before)


@pytest.mark.parametrize(
    ("typed", "code", "named"),
    [
        ("", "scale_unreadable", "''"),
        ("50=4,5,75=10", "scale_unreadable", "'5'"),
        ("50:5", "scale_unreadable", "'50:5'"),
        ("50=five", "scale_unreadable", "'50=five'"),
        ("50=nan", "scale_unreadable", "'50=nan'"),
        ("50=-1,75=10", "scale_unreadable", "'50=-1'"),
        ("75=10,50=5", "scale_falls", "75=10,50=5"),
        ("50=5,50=6", "scale_falls", "50=5,50=6"),
        ("50=5,75=4", "scale_falls", "50=5,75=4"),
        ("100=0", "scale_falls", "100=0"),
        ("0.5=5,0.75=10", "scale_not_percent", "0.5=5"),
        ("150=10", "scale_not_percent", "150=10"),
    ],
)
def test_a_scale_that_cannot_be_understood_is_refused_by_name(typed, code, named):
    with pytest.raises(UsageError) as refusal:
        Scale.parse(typed)
    assert refusal.value.message.code == code and named in str(refusal.value)


@pytest.mark.parametrize(
    ("deadline", "arrival", "days"),
    [
        ("2030-06-01 18:00", "2030-06-01 18:00", 0),
        ("2030-06-01 18:00", "2030-06-01 18:00:00.001", 1),
        ("2030-06-01 18:00", "2030-06-02 18:00", 1),
        ("2030-06-01 18:00", "2030-06-02 18:01", 2),
        ("2030-10-26 23:59", "2030-10-27 23:58", 1),  # a day of 25 hours
        ("2030-03-30 23:59", "2030-04-01 00:01", 2),  # and one of 23
    ],
)
def test_each_day_begun_counts(deadline, arrival, days):
    both = (datetime.fromisoformat(each).replace(tzinfo=MADRID) for each in (deadline, arrival))
    assert days_begun(*both, MADRID) == days
