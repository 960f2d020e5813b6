import pytest

from arena.server.core.config import schemas as core_schemas
from arena.server.core.config.schemas import Terms
from referee.rules.options import OPTIONS, Option

RELEASED_DEFAULT = "2 false 21 hand most false 0.1 2"


def test_the_released_ladder_keys_stand():
    other = Terms(players=4, teams=True, target=5, capture="card", sevens="setenta", bank=0.5)
    assert Terms().ladder_key == RELEASED_DEFAULT
    assert other.ladder_key == "4 true 5 card setenta false 0.1 0.5"


@pytest.mark.parametrize(("value", "more"), [(False, ""), (True, " later=true")])
def test_a_later_option_changes_the_ladder_key_only_when_it_is_used(monkeypatch, value, more):
    class WithLater(Terms):
        later: bool = False

    monkeypatch.setattr(
        core_schemas, "OPTIONS", (*OPTIONS, Option("later", False, (True, False), ""))
    )
    assert WithLater(later=value).ladder_key == RELEASED_DEFAULT + more
