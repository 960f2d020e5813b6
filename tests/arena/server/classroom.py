"""An arena with a class of 30 long names.

Three bots are submitted and play for real. The rest of the class, its final and its ladder are
copies of their rows, which costs a second where 30 trials and 435 matches would cost minutes.
"""

import random
import uuid
from datetime import UTC, datetime, timedelta
from itertools import combinations

import psycopg
from psycopg.types.json import Jsonb

from arena.server.core.config.schemas import Config
from arena.server.people.auth import token_hash
from arena.server.tournaments.formats import format_named
from arena.server.tournaments.formats.format import Field, StageResult
from arena.words.names import LONGEST_NAME, name_key
from tests.harness import Arena
from tests.uploads import ANY_MOVE, FIRST_MOVE

_GIVEN = ["María de los Ángeles", "José Francisco", "Inmaculada", "Juan Sebastián", "Ainhoa"]
_FAMILY = ["Fernández", "Goikoetxea", "Domínguez", "Villanueva", "Castañeda", "Puigdomènech"]
_LINEAGE = "de Córdoba y Álvarez de Toledo Sánchez de la Barquera Martínez de Irujo y Artázcoz"
PEOPLE = [f"{given} {family} {_LINEAGE}"[:100].strip() for given in _GIVEN for family in _FAMILY]
# Half of them cannot be wrapped at a space, and all differ only at the end.
BOTS = [
    f"{'ElGranBarredorDeMesas' * 5 if n % 2 else 'La escoba que nunca deja quince ' * 4}"[:97]
    + f"-{n:02}"
    for n in range(30)
]
BOTS[0] = BOTS[0][: LONGEST_NAME - 3] + "-00"  # the student's own, to which tests upload
GROUPS = ["2º Bachillerato B", "Repetidores"]
# It forfeits at a table of three, and takes its time in a game to 99.
_MOODY = """import time
from arena.sdk import run
def choose(turn):
    time.sleep(0.09 * (turn.rules.target == 99))
    return turn.legal_moves[-1] if turn.rules.players != 3 else 1 / 0
run(choose)
"""
# Its traceback is taller than a phone.
_DEEP_FAILURE = "".join(f"def paso{n}(): return paso{n + 1}()\n" for n in range(9)) + "paso0()"


class Classroom(Arena):
    """`tokens` are by role, `versions` are ids, and `places` fill the tests' addresses."""

    def fill(self, only_play_off=False):
        self.api("PATCH", "/config", {"placement_games": 0, "target": 3, "readers": "anyone"})
        self.tokens = {"stranger": None, "student": "user_student", "organiser": self.token}
        self.tokens |= {"classmate": "user_1", "entrant": "user_5"}
        self.places = {"bot": BOTS[0], "rival": BOTS[1]}
        self._columns = {}
        with psycopg.connect(self.database_url, autocommit=True) as self._connection:
            self._enrol()
            real = self.start(*BOTS[:3], games=4, target=3)
            assert self.ended(real)["state"] == "finished"
            if only_play_off:
                self.places["play_off"] = self._swiss_and_play_off(real)
            else:
                self._play(real)
        return self

    def assignment(self, **terms):
        """The address of a new one that has closed, for a group of which `entrant` is the whole."""
        self.api("PATCH", f"/users/{PEOPLE[5]}", {"groups": GROUPS})
        number = uuid.uuid4().int % 10**8  # letters would pass for a word left in English
        name = f"Práctica {number} {_LINEAGE}"[:80].strip()
        usual = {"closes": "2020-06-01T18:00Z", "against": ["random"], "games": 2}
        self.api("POST", "/assignments", {"name": name, "group": GROUPS[0], **usual, **terms})
        return f"/assignments/{name}"

    def late_assignment(self):
        """The address of one that takes late entries, and has two of `entrant`'s."""
        if "late" not in self.places:
            yesterday = datetime.now(UTC) - timedelta(days=1)
            terms = {"closes": yesterday.isoformat(), "late_until": "2099-06-01T18:00Z"}
            self.places["late"] = self.assignment(**terms)
            query = {
                "filename": "bot.py",
                "name": "tardio",
                "to": self.places["late"].split("/")[2],
            }
            for code in (FIRST_MOVE, ANY_MOVE):
                token = self.tokens["entrant"]
                self.verdict(
                    self.api("POST", "/submissions", token=token, params=query, content=code)
                )
        return self.places["late"]

    def copy(self, table, where, **changes):
        """Insert rows again with other values, whatever columns they have. Returns the first."""
        query = """SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0
                   AND NOT attisdropped AND attidentity = '' AND attgenerated = ''"""
        if table not in self._columns:
            self._columns[table] = [name for (name,) in self._connection.execute(query, [table])]
        columns = self._columns[table]
        values = ", ".join(f"%({name})s" if name in changes else f'"{name}"' for name in columns)
        query = f"""INSERT INTO {table} ("{'", "'.join(columns)}")
                    SELECT {values} FROM {table} WHERE {where} RETURNING *"""
        return self._connection.execute(query, changes).fetchone()[0]

    def _enrol(self):
        run, student = self._connection.execute, self.tokens["student"]
        people = []
        for number, name in enumerate(PEOPLE):
            token = f"user_{number}" if number else student
            row = {"name": name, "name_key": name_key(name), "token_hash": token_hash(token)}
            people.append(self.copy("users", "id = 1", role="participant", **row))

        assistant = {"name": f"Teo {_LINEAGE}", "role": "assistant"}
        self.tokens["assistant"] = self.api("POST", "/users", assistant)["token"]
        self.api("POST", "/teams", {"name": f"Sotas {_LINEAGE}", "members": PEOPLE[25:27]})

        self.add_bots({"a": FIRST_MOVE, "b": ANY_MOVE, "c": _MOODY}, token=student)
        query = """SELECT s.id, v.id, v.bot_id FROM submissions s
                   JOIN versions v ON v.id = s.version_id ORDER BY s.id"""
        submissions, versions, bots = zip(*run(query), strict=True)
        self.places["passed"] = submissions[0]
        self.places["rejected"] = self.verdict(self.upload("a", _DEEP_FAILURE, student))["id"]
        self.versions = list(versions)
        for number, name in enumerate(BOTS):
            row = {"name": name, "name_key": name_key(name), "owner_id": people[number]}
            if number < 3:
                query = """UPDATE bots SET name = %(name)s, name_key = %(name_key)s,
                           owner_id = %(owner_id)s WHERE id = %(id)s"""
                run(query, {**row, "id": bots[number]})
                continue
            bot = self.copy("bots", f"id = {bots[0]}", **row)
            version = self.copy("versions", f"id = {versions[0]}", bot_id=bot)
            trial = self.copy("tournaments", "kind = 'trial' ORDER BY id LIMIT 1")
            self.copy("submissions", f"id = {submissions[0]}", version_id=version, trial_id=trial)
            run("UPDATE bots SET active_version_id = %s WHERE id = %s", [version, bot])
            self.versions.append(version)

    def _play(self, real):
        self.places["forfeits"] = self.start(*BOTS[:3], games=1, target=3, players=3)
        assert self.ended(self.places["forfeits"])["state"] == "finished"
        config = self.api("GET", "/config")
        ladder = Config(**{name: config[name] for name in Config.model_fields}).ladder_key
        name = f"Final {_LINEAGE}"[:80].strip()
        self.places["final"] = self._round_robin(real, name=name)
        self._round_robin(real, kind="placement", ladder_key=ladder)
        third = f"id = {self.versions[2]}"
        for number in (2, 3):  # so that one bot has a rating over time
            digest = self.copy("archives", "true LIMIT 1", digest=f"{number:064}")
            version = self.copy("versions", third, number=number, digest=digest)
            field = [version, *self.versions[3:8]]
            self._round_robin(real, 6, field, kind="placement", ladder_key=ladder)
        self.places["play_off"] = self._swiss_and_play_off(real)
        self.places["cancelled"] = self._round_robin(real, 4, state="cancelled", games_planned=999)
        failure = Jsonb({"code": "arena_failed", "arguments": {}})
        for place in ("failed", "failed_too"):
            self.places[place] = self._round_robin(real, 3, state="failed", failure=failure)

    def _round_robin(self, real, bots=30, versions=None, **changes):
        """A tournament whose matches are drawn from those of a real one."""
        tables = list(combinations(range(bots), 2))
        games = {"games_planned": 4 * len(tables), "games_played": 4 * len(tables)}
        tournament = self._entered(real, versions or self.versions[:bots], **{**games, **changes})
        self._copy_matches(real, tournament, tables, stage=0, first=0)
        return tournament

    def _swiss_and_play_off(self, real):
        """Two stages, and then a knockout of 20."""
        options = {"format": "swiss", "swiss_stages": 2, "playoff": 20}
        tournament = self._entered(real, self.versions, **options)
        format, results, count = format_named(*options.values()), [], 0
        while stage := format.next_stage(Field(30, 2, 4), results):
            played = self._copy_matches(real, tournament, stage.tables, len(results), count)
            results.append(StageResult(stage.tables, played))
            count += len(played)
        query = """UPDATE tournaments SET stages = %s, games_planned = %s, games_played = %s
                   WHERE id = %s"""
        self._connection.execute(query, [len(results), 4 * count, 4 * count, tournament])
        return tournament

    def _entered(self, real, versions, **changes):
        tournament = self.copy("tournaments", f"id = {real}", **changes)
        for position, version in enumerate(versions):
            row = {"tournament_id": tournament, "position": position, "version_id": version}
            query = """SELECT team_of(owner_id) FROM bots b JOIN versions v ON v.bot_id = b.id
                       WHERE v.id = %s"""
            (row["authors"],) = self._connection.execute(query, [version]).fetchone()
            self.copy("entrants", f"tournament_id = {real} AND position = 0", **row)
        return tournament

    def _copy_matches(self, real, tournament, tables, stage, first):
        """Returns each table with its summary."""
        query = """SELECT id, number, summary FROM matches
                   WHERE tournament_id = %s AND games = 4 ORDER BY id"""
        played, rng = self._connection.execute(query, [real]).fetchall(), random.Random(1 + stage)
        copied = []
        for number, table in enumerate(tables, first):
            source, deals_of, summary = rng.choice(played)
            row = {"tournament_id": tournament, "number": number, "entrants": list(table)}
            match = self.copy("matches", f"id = {source}", stage=stage, deals_of=deals_of, **row)
            self.copy("games", f"match_id = {source}", match_id=match)
            copied.append((table, summary))
        return copied
