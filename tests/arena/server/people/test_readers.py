"""Who reads an arena whose organiser has not said."""

from arena.server.admin.settings import change_config, export_config, import_config, read_config
from tests.stored import ORGANISER, participant


def test_the_first_participant_closes_the_arena(store):
    change_config(ORGANISER, {"target": 11})
    assert read_config().readers == "anyone"
    participant("Ana")
    assert read_config().readers == "members"


def test_an_arena_that_was_opened_on_purpose_stays_open(store):
    change_config(ORGANISER, {"readers": "anyone"})
    participant("Ana")
    assert read_config().readers == "anyone"
    assert '\nreaders = "anyone"' in export_config()


def test_settings_from_an_empty_arena_do_not_expose_a_class(store):
    exported = export_config().encode()
    participant("Ana")
    assert import_config(ORGANISER, exported).readers == "members"
