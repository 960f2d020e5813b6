"""One arena for many modules in turn, since starting one takes seconds of every part's imports."""

import json
from contextlib import suppress

import psycopg

from tests.harness import Arena, wait_until
from tests.uploads import wheel_of

_OF_ITS_PROCESSES = {"migrations", "workers", "arrivals", "evictions"}


class SharedArena(Arena):
    """Its only package index is a folder, which holds `tinydep`."""

    def __init__(self, folder):
        index = wheel_of(folder / "index", "tinydep")
        super().__init__(folder / "home", {"UV_FIND_LINKS": str(index), "UV_OFFLINE": "1"})

    def up(self):
        super().up()
        self._rows = {}
        with psycopg.connect(self.database_url) as connection:
            query = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            for table in {name for (name,) in connection.execute(query)} - _OF_ITS_PROCESSES:
                with connection.cursor().copy(f"COPY {table} TO STDOUT") as copy:
                    self._rows[table] = b"".join(copy)
        return self

    def emptied(self, kind=Arena):
        """As when it was new, but that ids go on counting: its processes remember things by id.

        Named tournaments do begin at 1 again, so what is kept of one must not go by its id alone.
        """
        wait_until(self._is_whole)
        wait_until(self._empty)
        return kind(self.home, self.env)

    def _is_whole(self):
        """The last module may have killed a part."""
        done = self.run("status", "--json", check=False)
        return done.returncode == 0 and all(json.loads(done.stdout)["healthy"].values())

    def _empty(self):
        with (
            suppress(psycopg.errors.LockNotAvailable),
            psycopg.connect(self.database_url) as connection,
        ):
            connection.execute("SET lock_timeout = '200ms'")  # before a worker sees a deadlock
            connection.execute("SET session_replication_role = replica")  # rows come in any order
            connection.execute(f"TRUNCATE {', '.join(self._rows)}")
            for table, rows in self._rows.items():
                with connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                    copy.write(rows)
            return True
