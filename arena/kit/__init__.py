"""The author's kit: a bot to start from, and a game against any bot."""
