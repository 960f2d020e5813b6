import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import Jsonb

from arena.i18n import word
from arena.server.core import database
from arena.server.core.config.queries import load_config, save_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import UnavailableError, connect, transaction
from arena.server.core.health import encoding_advice, has_room
from arena.server.core.migrate import migrate
from arena.server.core.rows import one
from tests.harness import sql


def test_a_database_in_sql_ascii_holds_accents_and_is_advised_against(servers):
    name, text = f"test_{uuid.uuid4().hex}", "NameError: año 🃏"
    sql(servers.database_url, f"CREATE DATABASE {name} ENCODING 'SQL_ASCII' TEMPLATE template0")
    url = servers.database_url.replace("/postgres?", f"/{name}?")
    migrate(url)
    with connect(url) as connection:
        row = one(connection, "SELECT %s AS fault, %s::text AS log", [Jsonb([text]), text])
    assert row == {"fault": [text], "log": text}
    assert "SQL_ASCII" in word(encoding_advice(url))
    assert encoding_advice(servers.database_url) is None


def test_a_stored_setting_that_this_release_lacks_or_refuses_spoils_no_other(database_url):
    migrate(database_url)
    with connect(database_url) as connection:
        save_config(connection, {"dropped": 1, "sevens": "withdrawn", "target": 15})
        assert load_config(connection) == Config(target=15)


def test_times_are_read_whatever_the_servers_own_styles(store):
    name = conninfo_to_dict(store)["dbname"]
    for style in ("DateStyle = 'SQL, DMY'", "IntervalStyle = iso_8601"):
        sql(store, f"ALTER DATABASE {name} SET {style}")
    database.close()
    times = {"at": datetime(2030, 2, 3, 4, 5, tzinfo=UTC), "span": timedelta(days=1, hours=2)}
    for opened in (connect(store), transaction()):
        with opened as connection:
            assert one(connection, "SELECT %(at)s AS at, %(span)s AS span", times) == times


def test_a_process_opens_no_more_connections_than_its_pool_holds(store, monkeypatch):
    def ask():
        with transaction() as connection:
            return one(connection, "SELECT 1 AS answer")["answer"]

    with ThreadPoolExecutor(40) as threads:
        with ExitStack() as held, monkeypatch.context() as patch:
            for _ in range(database.POOL_SIZE):
                held.enter_context(transaction())
            patch.setattr(database, "TURN_WAIT_SECONDS", 0)
            with pytest.raises(UnavailableError, match="too busy"):
                ask()
            patch.undo()
            waiting = [threads.submit(ask) for _ in range(40)]
        assert [each.result() for each in waiting] == [1] * 40


def test_looking_for_room_leaves_the_transaction_and_its_prepared_queries(database_url):
    query = "SELECT current_setting('work_mem'), array_agg(name) FROM pg_prepared_statements"
    with connect(database_url) as connection:
        connection.execute("SELECT 1", prepare=True)
        before = one(connection, query)
        assert has_room(connection) and before["array_agg"] and one(connection, query) == before
