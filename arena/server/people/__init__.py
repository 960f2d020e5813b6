"""Participants and their groups, tokens, sign-ins and deadlines."""
