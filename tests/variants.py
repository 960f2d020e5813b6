"""Every combination of the rules' options."""

from itertools import product

from referee.rules import Rules

TABLES = [(2, False), (3, False), (4, False), (4, True)]
EVERY_VARIANT = [
    Rules(players, teams, 15, capture, sevens, opening)
    for (players, teams), capture, sevens, opening in product(
        TABLES, ["hand", "card"], ["most", "majority", "setenta"], [False, True]
    )
]


def label(rules):
    return "-".join(str(value) for value in rules.as_dict().values())
