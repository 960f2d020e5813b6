"""Matches on the user's own machine, with no database, queue or sandbox. It works on Windows."""
