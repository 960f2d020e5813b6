import pytest

from arena.server.assignments.schemas import AssignmentChange
from arena.server.core.config.schemas import Config
from arena.server.core.errors import InvalidError, checked
from arena.server.tournaments.schemas import NewTournament


@pytest.mark.parametrize(
    ("schema", "field"),
    [
        (NewTournament, "games"),
        (NewTournament, "budget"),
        (AssignmentChange, "games"),
        (Config, "placement_games"),
        (Config, "storage_mb_per_participant"),
    ],
)
def test_a_thousand_with_a_point_is_never_read_as_one(schema, field):
    assert getattr(checked(schema, {field: "1000"}), field) == 1000
    for typed in ("1.000", "1,000", "12.500"):
        with pytest.raises(InvalidError, match="no point or comma"):
            checked(schema, {field: typed})
