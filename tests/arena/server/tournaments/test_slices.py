import pytest

from arena.server.core.database import transaction
from arena.server.tournaments import attempts
from arena.server.tournaments.queries import leases
from referee.plan.matches import MatchSpec, TimeControl
from referee.rules import Rules
from tests.stored import active_bot, participant, start, take


@pytest.mark.parametrize(
    ("games", "players", "deals_of", "sizes"),
    [
        (400, 2, None, [400]),
        (400, 2, 0, [100] * 4),
        (2, 2, 0, [2]),
        (6, 2, 0, [2, 4]),
        (312, 4, 0, [104] * 3),
    ],
)
def test_a_match_on_the_same_deals_is_cut_between_blocks(games, players, deals_of, sizes):
    spec = MatchSpec(1, 0, games, Rules(players=players), TimeControl(), b"", deals_of=deals_of)
    assert [len(each) for each in spec.slices] == sizes
    assert [game for each in spec.slices for game in each] == list(range(games))


def test_a_slice_has_one_entrant_on_a_machine_and_one_of_an_owners_on_all(store):
    ana, bea = participant("Ana"), participant("Bea")
    for name, owner in (("a1", ana), ("a2", ana), ("b", bea)):
        active_bot(name, owner)
    tournament = start("a1", "a2", "b", gauntlet=["greedy"], same_deals=True, games=4)
    a1, a2, b = (take(tournament) for _ in range(3))

    def move_on(lease, machine, *left):
        with transaction() as connection:
            return leases.next_slice(connection, lease, machine, left)

    assert move_on(a1, "here", 0, 1) == 0
    assert [move_on(b, "here", 0), move_on(b, "there", 0), move_on(b, "here", 0, 1)] == [None, 0, 1]
    assert move_on(a2, "there", 0) is None
    assert move_on(a1, "here", 1) is None  # it waits, and holds nothing meanwhile
    assert move_on(a2, "there", 0) == 0
    attempts.put_back(b)
    assert [move_on(b, "here", 1), move_on(a1, "here", 1)] == [None, 1]
