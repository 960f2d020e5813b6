"""The SQL of looking after the arena."""
