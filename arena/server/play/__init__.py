"""Unrated play: a person against a bot, and challenges between bots."""
