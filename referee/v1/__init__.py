"""Stubs of the bot protocol, written by proto/generate."""
