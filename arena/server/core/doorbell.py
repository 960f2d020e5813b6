"""Wakes the workers through Redis. A ring that is lost loses nothing: their sweep rings again.

A Redis URL is read only by redis-py. Celery's transport has a parser of its own, which takes `;`
for a list of servers, knows no `?db=`, and checks no certificate unless it is told to.
"""

import logging
import os
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from arena.machine.environment import server_urls
from arena.words.errors import ArenaError

if TYPE_CHECKING:
    from celery import Celery

QUEUE = "escoba"
PLAN = "workers.plan_tournaments"
PLAY = "workers.play_matches"
_TIMEOUTS = {"socket_connect_timeout": 1, "socket_timeout": 2, "max_retries": 0}
_PORT = 6379
_log = logging.getLogger(__name__)


@cache
def sender() -> "Celery":
    """The app through which this process rings."""
    app = celery_app(server_urls()[1], set_as_current=False)
    app.conf.broker_transport_options = _TIMEOUTS
    return app


def ring(task: str, queue: str = QUEUE) -> None:
    """Ask one worker on the queue to run the task. This never raises."""
    try:
        # A connection of its own, which is safe across threads, forks and restarts of Redis.
        with sender().connection_for_write() as connection:
            sender().send_task(
                task, queue=queue, connection=connection, retry=False, ignore_result=True
            )
    except Exception as error:  # kombu and redis share no base
        _log.warning("Redis is not answering: %s", error)


def redis_answers() -> bool:
    """Whether a new connection to Redis works now."""
    try:
        check_redis(server_urls()[1], seconds=1)
    except ArenaError:
        return False
    return True


def celery_app(url: str, set_as_current: bool = True) -> "Celery":
    """An app whose broker is this Redis, whatever the environment holds for another project's."""
    from celery import Celery

    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # Celery puts these above any setting
    app = Celery("workers", broker=_celery_url(url), set_as_current=set_as_current)
    app.conf.broker_use_ssl = {k: v for k, v in _parse(url).items() if k.startswith("ssl_")}
    return app


def _celery_url(url: str) -> str:
    """The server, the credentials and the database, as Celery spells them."""
    parts = _parse(url)
    user, password = (quote(parts.get(key, ""), safe="") for key in ("username", "password"))
    credentials, database = f"{user}:{password}@" if user or password else "", parts.get("db", 0)
    if "path" in parts:
        return f"redis+socket://{credentials}{quote(parts['path'])}?virtual_host={database}"
    host = parts.get("host", "localhost")
    host = f"[{host}]" if ":" in host else host
    return f"{url.partition(':')[0]}://{credentials}{host}:{parts.get('port', _PORT)}/{database}"


def check_redis(url: str, seconds: float = 5) -> None:
    """Raise, with the cause, unless a new connection works."""
    import redis

    options = {"socket_timeout": seconds, "socket_connect_timeout": seconds, **_parse(url)}
    pool = redis.ConnectionPool(**options)
    try:
        redis.Redis(connection_pool=pool).ping()
    except (redis.RedisError, OSError, TypeError) as error:  # TypeError: an unknown option
        raise ArenaError(
            "redis_unreachable",
            "Cannot reach Redis: {cause}\nCheck ARENA_REDIS_URL.",
            cause=str(error),
        ) from None
    finally:
        pool.disconnect()


def _parse(url: str) -> dict[str, Any]:
    import ssl

    from redis.connection import parse_url

    try:
        parts: dict[str, Any] = parse_url(url)  # type: ignore[no-untyped-call]
        if url.startswith("rediss://"):
            # redis-py writes `required`, and Celery's manual `CERT_REQUIRED`.
            wanted = parts.get("ssl_cert_reqs", "required").upper().removeprefix("CERT_")
            parts["ssl_cert_reqs"] = ssl.VerifyMode[f"CERT_{wanted}"]
            parts.setdefault("ssl_check_hostname", wanted != "NONE")
    except (ValueError, KeyError):  # their text may quote the password
        raise ArenaError(
            "redis_url_unreadable",
            "ARENA_REDIS_URL cannot be read. One looks like redis://:PASSWORD@host:6379/0. In a "
            "password, write / as %2F, # as %23 and ? as %3F. ssl_cert_reqs is required, optional "
            "or none.",
        ) from None
    return parts
