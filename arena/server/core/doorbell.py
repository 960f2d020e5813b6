"""One reading of a Redis URL, redis-py's, for both our own checks and Celery.

Celery's transport has a parser of its own, which takes `;` for a list of servers, knows no `?db=`,
and checks no certificate unless it is told to.
"""

import os
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from arena.words.errors import ArenaError
from referee.messages import Message

if TYPE_CHECKING:
    from celery import Celery

_PORT = 6379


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
        raise ArenaError(Message("redis_unreachable", cause=str(error))) from None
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
        raise ArenaError(Message("redis_url_unreadable")) from None
    return parts
