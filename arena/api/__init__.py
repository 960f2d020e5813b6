"""The JSON API under /api/v1: thin routes over `arena.service`, and the app that serves them."""
