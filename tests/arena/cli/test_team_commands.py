"""Teams, an assistant and the end of a year, by the command."""

import json


def test_a_team_is_made_and_split_and_a_year_is_erased(arena):
    def run(*words):
        return json.loads(arena.run(*words, "--json").stdout)

    for name in ("Ana", "Bo"):
        run("user", "add", name, "--group", "A")
    assert run("user", "add", "Teo", "--role", "assistant", "--group", "A")["role"] == "assistant"
    made = run("team", "add", "Ana/Bo S.A.", "Ana", "Bo")
    assert run("team", "list") == [made] == [run("team", "remove", "ana/bo s.a.")]
    assert "--yes" in arena.run("user", "delete", "--all", check=False).stderr
    assert run("user", "delete", "--group", "A", "--yes")["names"] == ["Ana", "Bo"]
    assert run("user", "delete", "--all", "--yes")["names"] == ["Teo"]
