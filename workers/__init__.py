"""The processes that play the arena's matches: Celery workers, and the public referee.

PostgreSQL holds the queue, as matches with leases. Celery's tasks carry nothing: each says only
that there may be work, so one that is lost or repeated does no harm.
"""
