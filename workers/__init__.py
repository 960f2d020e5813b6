"""Celery workers and the public referee: the processes that lease matches and play them."""
