"""Ordinary bots, one to a folder. They import only `arena.sdk`."""
