import pytest

from arena.words.errors import UsageError
from arena.words.names import check_name, name_parts


@pytest.mark.parametrize(
    "parts",
    [
        ["sota-2"],
        ["practica1-Sofía López López"],
        ["Begoña García-Castellón"],
        ["Sofía López Ló", "pez-2@3"],
        ["Equipo de la ", "clase B"],
        ["ElGranBarredorDeMe", "sas-Ana"],
    ],
)
def test_a_name_keeps_its_end_in_view_unless_it_is_words(parts):
    assert name_parts("".join(parts)) == parts


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("..", "only dots.*Add a letter"),
        ("\u200d", "invisible marks"),
        ("Ana\uffff", "cannot hold"),
        ("Ana\ufffe", "cannot hold"),
        ("Ana\ufdd0", "cannot hold"),
        ("Ana\U0001ffff", "cannot hold"),
        ("", "1 to 40 characters"),
    ],
)
def test_a_refused_name_is_told_its_own_fault(name, said):
    with pytest.raises(UsageError, match=said):
        check_name(name)
