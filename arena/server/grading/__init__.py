"""Marks, likeness between bots, and extensions."""
