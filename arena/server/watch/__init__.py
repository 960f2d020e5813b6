"""Replays, the coach's reviews, and the projector."""
