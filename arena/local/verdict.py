"""What a comparison found, in figures and in words."""

from arena.i18n import _
from arena.ratings import PointsTest, SequentialTest
from arena.ratings.sequential import LLR_BOUND
from referee.messages import Message, lines


def figures(test: SequentialTest) -> dict[str, object]:
    """The keys that `compare` adds to the rankings' JSON. `elo_gain` always comes from wins."""
    found: dict[str, object] = {
        "verdict": test.verdict,
        "llr": round(test.llr, 4),
        "pairs": test.pairs,
        "elo_gain": round(test.elo, 1),
        "elo_margin": round(test.margin, 1),
        "by": "wins",
    }
    if isinstance(test, PointsTest):
        (points, points_margin), (elo, elo_margin) = test.points, test.elo_by_points
        found["by"] = "points"
        found["points"] = {
            "gain": round(points, 3),
            "margin": round(points_margin, 3),
            "elo_gain": round(elo, 1),
            "elo_margin": round(elo_margin, 1),
        }
    return found


def remark(test: SequentialTest) -> str:
    """How it stands, beside the progress bar."""
    if not sum(test.counts):
        return ""
    elo, margin = test.elo_by_points if isinstance(test, PointsTest) else (test.elo, test.margin)
    llr = _("LLR {llr:+.2f} of ±{bound:.2f}", llr=test.llr, bound=LLR_BOUND)
    return f"Elo {elo:+.0f} ± {margin:.0f}, {llr}"


def verdict(test: SequentialTest, new: str, old: str, interrupted: bool) -> Message:
    """The decision, and then its evidence."""
    by = (
        Message("compare_by_more_than", "by more than {elo} Elo", elo=test.elo0)
        if test.elo0
        else None
    )
    if test.verdict == "better" and isinstance(test, PointsTest):
        decision = Message(
            "compare_more_points",
            "{new} scores more points than {old} {by}.",
            new=new,
            old=old,
            by=by,
        )
    elif test.verdict == "better":
        decision = Message(
            "compare_better", "{new} is better than {old} {by}.", new=new, old=old, by=by
        )
    elif test.verdict == "not_better" and isinstance(test, PointsTest):
        decision = Message(
            "compare_no_more_points",
            "{new} scores no more points than {old}, or by less than {elo} Elo.",
            new=new,
            old=old,
            elo=test.elo1,
        )
    elif test.verdict == "not_better":
        decision = Message(
            "compare_not_better",
            "{new} is not better than {old}, or by less than {elo} Elo.",
            new=new,
            old=old,
            elo=test.elo1,
        )
    else:
        decision = (
            Message("compare_stopped", "Undecided: it was stopped before the games could tell.")
            if interrupted
            else Message(
                "compare_undecided", "Undecided: these games cannot tell. Raise --max-games."
            )
        )
    if not sum(test.counts):
        return decision
    wins = Message(
        "compare_by_wins",
        "By wins it measured {elo:+.0f} ± {margin:.0f} Elo over pairs of games: {won} won, "
        "{split} split, {lost} lost.",
        elo=test.elo,
        margin=test.margin,
        **test.pairs,
    )
    if not isinstance(test, PointsTest):
        return lines(decision, wins)
    (lead, lead_margin), (elo, margin) = test.points, test.elo_by_points
    points = Message(
        "compare_by_points",
        "By points it measured {elo:+.0f} ± {margin:.0f} Elo, from a lead of {lead:+.2f} ± "
        "{lead_margin:.2f} points a game.",
        elo=elo,
        margin=margin,
        lead=lead,
        lead_margin=lead_margin,
    )
    return lines(
        decision,
        points,
        wins,
        Message(
            "compare_is_about_points",
            "This verdict is about points. An arena ranks by wins: for those, leave out --by "
            "points.",
        ),
    )
