import sys

import pytest

from arena.words.terminal import quoted


@pytest.mark.parametrize(
    ("platform", "line"), [("linux", "review 'my games'"), ("win32", 'review "my games"')]
)
def test_a_line_to_type_is_quoted_for_this_systems_shell(platform, line, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        typed = quoted("review", "my games")
    assert typed == line
