"""The languages that bots may be written in."""
