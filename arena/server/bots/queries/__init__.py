"""The SQL of bots."""
