"""Ordinary bots, one a folder. The Python ones import only `arena.sdk`."""
