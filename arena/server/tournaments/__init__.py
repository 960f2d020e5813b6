"""Tournaments, their queue, games and rankings. No other code changes a tournament's state.

`lifecycle` creates, advances, ends, cancels and retries. `attempts` brings it what became of each
leased match, and `upkeep` whatever has fallen due. `kinds` say who plays and what an ending causes,
and `formats` who meets whom.
"""
