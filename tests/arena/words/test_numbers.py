import pytest

from arena.server.admin.schemas import Pruning
from arena.server.admin.settings import import_config
from arena.server.assignments.schemas import AssignmentChange
from arena.server.core.config.schemas import Config
from arena.server.core.errors import InvalidError, checked
from arena.server.tournaments.schemas import NewTournament
from tests.stored import ORGANISER


@pytest.mark.parametrize(
    ("schema", "field"),
    [
        (NewTournament, "games"),
        (NewTournament, "budget"),
        (NewTournament, "minutes"),
        (Pruning, "older_than"),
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


def test_in_a_settings_file_it_is_refused_too_but_seconds_keep_their_decimals(store):
    with pytest.raises(InvalidError, match="no point or comma"):
        import_config(ORGANISER, b"placement_games = 1.000")
    shown = import_config(ORGANISER, b"bank = 1.500\nmove_time = 2e-1")
    assert (shown.bank, shown.move_time) == (1.5, 0.2)
