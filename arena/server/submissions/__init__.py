"""Handing in a bot, as a file or from the editor."""
