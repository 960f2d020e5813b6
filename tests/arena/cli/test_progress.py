import sys

import pytest

from arena.cli import output


@pytest.mark.parametrize("is_terminal", [False, True])
def test_the_time_left_is_shown_while_the_total_changes(is_terminal, capsys, monkeypatch):
    monkeypatch.setattr(output, "PIPED_PROGRESS_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    with output.progress("Final") as update:
        update(10, 100, "", 27)
        update(20, 150, "", 600)
    said = capsys.readouterr().err
    assert "20/150" in said and "games, about 10 min left" in said
