import pytest

from arena.bots.errors import BotError
from arena.bots.requirements import read_requirements
from tests.uploads import folder_of

HASH = f"--hash=sha256:{'a' * 64}"


def packages(folder, name, text):
    return read_requirements(folder_of(folder, {name: text})).packages


def test_a_locked_list_keeps_its_hashes_and_markers_however_many(tmp_path):
    many = f" \\\r\n    {HASH}" * 2000
    text = f"# made by a tool\r\n-e .\r\nsix==1.0 ; os_name == 'nt'{many}\r\n    # via bot\r\nnumpy"
    expected = 'six==1.0; os_name == "nt"' + f" {HASH}" * 2000
    assert packages(tmp_path, "requirements.txt", text) == [expected]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("other==1", "line 3: other packages have hashes"),
        (f"other>=1 {HASH}", "needs an exact version"),
        ("other==1 --hash=md5:aa", "line 3: .* is not a name"),
        (f"other==1; os_name == 'a\\n-r more.txt' {HASH}", "is not a name"),
    ],
)
def test_what_no_hash_would_vouch_for_is_refused(tmp_path, line, cause):
    with pytest.raises(BotError, match=cause):
        packages(tmp_path, "requirements.txt", f"six==1.0 \\\n {HASH}\n{line}")


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('{version = "1.2", extras = ["b", "c"]}', ["a[b,c]==1.2"]),
        ("""{version = "*", markers = "os_name == 'nt'"}""", ['a; os_name == "nt"']),
        ('{version = ">= 1, < 2", platform = "win32"}', ['a<2,>=1; sys_platform == "win32"']),
        (
            '[{version = "1", python = "<3.9.2"}, {version = "2", python = "~3.9 || >=3.11"}]',
            [
                'a==1; python_full_version < "3.9.2"',
                'a==2; python_version >= "3.9" and python_version == "3.9.*"'
                ' or python_version >= "3.11"',
            ],
        ),
    ],
)
def test_poetrys_markers_and_extras_are_kept(tmp_path, entry, expected):
    table = f"[tool.poetry.dependencies]\na = {entry}"
    assert packages(tmp_path, "pyproject.toml", table) == expected
