"""Every route: who may use it, and the values with which it works for them.

The arena has Ana's bots sota and rey, her remote bot lejos, and the finished tournament 1.
She is in group A, and has a teammate. One assistant serves that group, and the other serves Bo's.
Of its assignments, one is named Open and one Released.
"""

import uuid
from collections.abc import Callable
from typing import NamedTuple

from werkzeug.security import generate_password_hash

from arena.server.core.config.schemas import Config, Terms
from arena.server.manual.downloads import WHEEL_NAME
from arena.server.people.auth import token_hash
from tests.arena.server.similarity.test_pairs import zipped
from tests.friendlies import finished_friendly, friendly, no_friendlies
from tests.sessions import NEW_PASSWORD, PASSWORD
from tests.uploads import FIRST_MOVE

ORGANISER = {"organiser"}
HER_STAFF = ORGANISER | {"her assistant"}
STAFF = HER_STAFF | {"other assistant"}
OWNER_ALONE = {"Ana", "teammate"}
OWNER = ORGANISER | OWNER_ALONE
READERS = OWNER | HER_STAFF
USERS = OWNER | STAFF | {"Bo"}
ANYONE = USERS | {"stranger", "wrong token", "revoked"}

PATH_VALUES = {
    "ending": "xlsx",
    "name": "sota",
    "id": 1,
    "version": 1,
    "language": "es",
    "action": "cancel",
}


class Row(NamedTuple):
    who: set[str]
    values: dict | Callable = {}
    """For the path, and else for the query, body or form. A function is given the arena.

    `file` is the text of an upload, and `body` is JSON whose keys the path has too."""


GAME = {"id": "1-0-0"}
RELEASED = {"name": "Released"}
EARLIER = {"file": zipped("old/bot.py")}
OVERRIDE = {"mark": 5, "why": "Oral exam"}
CHALLENGE = {"mine": "sota@1", "rival": "random", "games": 1}
SMALL = {"bots": ["sota@1", "rey@1"], "games": 2, "target": 1}
SMALL_FORM = {name: value for name, value in Terms().model_dump().items() if value} | SMALL


def routes_of(router, prefix=""):
    """Each route, as "METHOD /path"."""
    for route in router.routes:
        if hasattr(route, "original_router"):
            yield from routes_of(route.original_router, prefix + route.include_context.prefix)
        elif route.path != "/static":
            yield from (
                f"{method} {prefix}{route.path_format}" for method in route.methods - {"HEAD"}
            )


def new_name(arena):
    return {"name": uuid.uuid4().hex}


def someone(arena):
    return {"name": arena.api("POST", "/users", new_name(arena) | {"group": "A"})["name"]}


def new_team(arena):
    return new_name(arena) | {"members": [someone(arena)["name"]]}


def a_group(arena):
    group = arena.api("POST", "/users", new_name(arena) | {"group": uuid.uuid4().hex})["group"]
    return {"group": group, "whom": f":{group}", "sure": True}


def a_team(arena):
    return dict.fromkeys(("name", "team"), arena.api("POST", "/teams", new_team(arena))["name"])


def extended(arena):
    return someone(arena) | {"until": "2099-01-01 18:00 UTC"}


def an_assignment(arena, **options):
    """By default it is closed, so that uploads still have only one that is open."""
    return {"name": arena.api("POST", "/assignments", new_assignment(arena) | options)["name"]}


def a_gradebook(arena):
    for name in ("Ana", "Bo"):
        arena.api("PATCH", f"/users/{name}", {"email": f"{name}@example.org"})
    return RELEASED | {"column": "P", "file": "email,P\nAna@example.org,\nBo@example.org,"}


def an_entry(arena):
    """With a sample, it is a pair."""
    query = {"filename": "bot.py", "name": "sota", "for": "Ana", "to": "Open"}
    arena.verdict(arena.api("POST", "/submissions", params=query, content=FIRST_MOVE))
    return {"name": "Open", "a": "sota", "b": "greedy"}


def new_assignment(arena):
    return new_name(arena) | {"closes": "2020-06-01T18:00Z", "against": ["random"], "games": 2}


def extended_in_one(arena):
    return an_assignment(arena) | {"whom": "person:Ana", "until": "2020-06-02T18:00Z"}


def invited(arena):
    return (
        new_name(arena) | {"invitation": arena.api("POST", "/invitation")["token"]} | NEW_PASSWORD
    )


def linked(arena):
    return {"link": arena.api("POST", "/users", new_name(arena))["link"], **NEW_PASSWORD}


def with_a_password(arena, token=None):
    """The token's holder gets one, or else the organiser does."""
    query = """INSERT INTO passwords SELECT id, NULL, %s FROM users WHERE token_hash = %s
               ON CONFLICT (user_id) DO UPDATE SET (link_hash, password_hash) = (NULL, %s)"""
    hashed = generate_password_hash(PASSWORD, "pbkdf2:sha256:1")
    arena.sql(query, [hashed, token_hash(token or arena.token), hashed])
    return {"name": "organiser", "password": PASSWORD}


def failed(arena):
    number = arena.start(**SMALL)
    arena.sql("UPDATE tournaments SET state = 'failed', ended_at = now() WHERE id = %s", [number])
    return {"id": number}


def settings_form(arena):
    shown = arena.api("GET", "/config")
    return {
        name: shown[name] for name in Config.model_fields if shown[name] not in (None, False)
    } | {"placement_games": 0}


ROUTES = {
    "GET /api/v1/openapi.json": Row(ANYONE),
    "GET /api/v1/health": Row(ANYONE),
    "GET /api/v1/config": Row(ANYONE),
    "GET /api/v1/languages": Row(USERS),
    "POST /api/v1/languages/{name}": Row(ORGANISER, {"name": "node"}),
    "PATCH /api/v1/config": Row(ORGANISER, {"log_kb": 64}),
    "GET /api/v1/queue": Row(ORGANISER),
    "GET /api/v1/me": Row(USERS),
    "POST /api/v1/me/reset": Row(USERS - ORGANISER),
    "POST /api/v1/me/link": Row(USERS),
    "POST /api/v1/links": Row(ORGANISER),
    "POST /api/v1/erasures": Row(ORGANISER, a_group),
    "POST /organiser/erasures": Row(ORGANISER, a_group),
    "GET /api/v1/teams": Row(USERS),
    "POST /api/v1/teams": Row(ORGANISER, new_team),
    "DELETE /api/v1/teams/{name}": Row(ORGANISER, a_team),
    "GET /organiser/teams": Row(STAFF),
    "POST /organiser/teams": Row(ORGANISER, new_team),
    "POST /organiser/teams/remove": Row(ORGANISER, a_team),
    "GET /api/v1/users": Row(STAFF),
    "POST /api/v1/users": Row(ORGANISER, new_name),
    "POST /api/v1/users/{name}/reset": Row(ORGANISER, someone),
    "POST /api/v1/users/{name}/revoke": Row(ORGANISER, someone),
    "PATCH /api/v1/users/{name}": Row(ORGANISER, someone),
    "DELETE /api/v1/users/{name}": Row(ORGANISER, someone),
    "POST /api/v1/class-list": Row(ORGANISER, {"file": "name\nDi"}),
    "POST /api/v1/extensions": Row(HER_STAFF, extended),
    "POST /api/v1/prune": Row(ORGANISER),
    "GET /api/v1/config.toml": Row(ANYONE),
    "POST /api/v1/config.toml": Row(ORGANISER, {"file": "log_kb = 64"}),
    "POST /api/v1/bots/{name}/rename": Row(OWNER, {"body": {"name": "sota"}}),
    "POST /api/v1/invitation": Row(ORGANISER),
    "DELETE /api/v1/invitation": Row(ORGANISER),
    "POST /api/v1/join": Row(ANYONE, invited),
    "GET /api/v1/bots": Row(ANYONE),
    "GET /api/v1/bots/{name}": Row(ANYONE),
    "POST /api/v1/bots/{name}/retire": Row(OWNER, {"name": "rey"}),
    "POST /api/v1/bots/{name}/activate": Row(OWNER),
    "GET /api/v1/bots/{name}/logs": Row(READERS),
    "GET /api/v1/bots/{name}/versions/{version}/archive": Row(READERS),
    "POST /api/v1/remote-bots": Row(OWNER_ALONE, {"name": "lejos"}),
    "POST /api/v1/submissions": Row(OWNER_ALONE, {"name": "sota", "filename": "bot.py"}),
    "GET /api/v1/submissions/{id}": Row(READERS, {"id": 1}),
    "GET /api/v1/tournaments": Row(ANYONE),
    "POST /api/v1/tournaments": Row(ORGANISER, SMALL),
    "GET /api/v1/tournaments/{id}": Row(ANYONE),
    "GET /api/v1/tournaments/{id}/progress": Row(ANYONE),
    "POST /api/v1/tournaments/{id}/cancel": Row(ORGANISER, failed),
    "POST /api/v1/tournaments/{id}/retry": Row(ORGANISER, failed),
    "POST /api/v1/tournaments/{id}/rename": Row(ORGANISER, {"name": "Final"}),
    "GET /api/v1/tournaments/{id}/games": Row(ANYONE),
    "GET /api/v1/tournaments/{id}/records": Row(ANYONE),
    "GET /api/v1/tournaments/{id}/marks": Row(STAFF),
    "GET /api/v1/tournaments/{id}/marks.csv": Row(STAFF),
    "GET /api/v1/tournaments/{id}/marks.xlsx": Row(STAFF),
    "GET /api/v1/assignments": Row(USERS),
    "POST /api/v1/assignments": Row(ORGANISER, new_assignment),
    "GET /api/v1/assignments/{name}": Row(USERS, RELEASED),
    "PATCH /api/v1/assignments/{name}": Row(ORGANISER, an_assignment),
    "DELETE /api/v1/assignments/{name}": Row(ORGANISER, an_assignment),
    "POST /api/v1/assignments/{name}/release": Row(ORGANISER, an_assignment),
    "GET /api/v1/assignments/{name}/records": Row(USERS, RELEASED),
    "GET /api/v1/tournaments/{id}/similar": Row(STAFF),
    "POST /api/v1/tournaments/{id}/similar": Row(STAFF, EARLIER),
    "GET /api/v1/tournaments/{id}/similar/pair": Row(HER_STAFF, {"a": "rey", "b": "greedy"}),
    "GET /api/v1/assignments/{name}/similar": Row(STAFF, RELEASED),
    "POST /api/v1/assignments/{name}/similar": Row(STAFF, RELEASED | EARLIER),
    "GET /api/v1/assignments/{name}/similar/pair": Row(HER_STAFF, an_entry),
    "POST /api/v1/assignments/{name}/gradebook": Row(STAFF, a_gradebook),
    "GET /api/v1/assignments/{name}/marks": Row(USERS, RELEASED),
    "GET /api/v1/assignments/{name}/marks.csv": Row(USERS, RELEASED),
    "GET /api/v1/assignments/{name}/marks.xlsx": Row(USERS, RELEASED),
    "POST /api/v1/assignments/{name}/overrides": Row(
        HER_STAFF, RELEASED | {"body": OVERRIDE | {"name": "Ana"}}
    ),
    "GET /assignments": Row(USERS),
    "POST /assignments": Row(ORGANISER, new_assignment),
    "GET /assignments/{name}": Row(USERS, RELEASED),
    "GET /tournaments/{id}/similar": Row(STAFF),
    "POST /tournaments/{id}/similar": Row(STAFF, EARLIER),
    "GET /tournaments/{id}/similar/pair": Row(HER_STAFF, {"a": "rey", "b": "greedy"}),
    "GET /assignments/{name}/similar": Row(STAFF, RELEASED),
    "POST /assignments/{name}/similar": Row(STAFF, RELEASED | EARLIER),
    "GET /assignments/{name}/similar/pair": Row(HER_STAFF, an_entry),
    "POST /assignments/{name}/gradebook": Row(STAFF, a_gradebook),
    "GET /assignments/{name}/gradebook": Row(STAFF, RELEASED),
    "GET /assignments/{name}/marks.{ending}": Row(USERS, RELEASED),
    "GET /assignments/{name}/settings": Row(ORGANISER, RELEASED),
    "POST /assignments/{name}/settings": Row(ORGANISER, RELEASED | {"scale": "50=5,75=10"}),
    "POST /assignments/{name}/release": Row(ORGANISER, an_assignment),
    "POST /assignments/{name}/remove": Row(ORGANISER, an_assignment),
    "POST /assignments/{name}/extensions": Row(HER_STAFF, extended_in_one),
    "POST /assignments/{name}/overrides": Row(HER_STAFF, RELEASED | OVERRIDE | {"person": "Ana"}),
    "POST /assignments/{name}/entry": Row(OWNER, {"name": "Open", "version": "sota@1"}),
    "GET /api/v1/challenges": Row(USERS),
    "POST /api/v1/challenges": Row(OWNER, CHALLENGE),
    "POST /api/v1/challenges/{id}/cancel": Row(ORGANISER, failed),
    "GET /challenges": Row(USERS),
    "POST /challenges": Row(OWNER, CHALLENGE),
    "POST /challenges/{id}/cancel": Row(ORGANISER, failed),
    "GET /api/v1/games/{id}": Row(ANYONE, GAME),
    "GET /api/v1/rankings": Row(ANYONE),
    "GET /api/v1/rankings.csv": Row(ANYONE),
    "GET /api/v1/games/{id}/review": Row(ANYONE, GAME),
    "GET /api/v1/games/{id}/notes": Row(USERS, GAME),
    "GET /api/v1/bots/{name}/review": Row(ANYONE),
    "GET /games/{id}/coach": Row(ANYONE, GAME),
    "GET /live/bots/{name}/coach": Row(ANYONE),
    "GET /api/v1/play": Row(USERS),
    "POST /api/v1/play": Row(USERS, no_friendlies),
    "GET /api/v1/play/{id}": Row(ORGANISER, friendly),
    "POST /api/v1/play/{id}/moves": Row(ORGANISER, friendly),
    "GET /api/v1/play/{id}/hint": Row(ORGANISER, friendly),
    "GET /api/v1/play/{id}/record": Row(ANYONE, finished_friendly),
    "GET /api/v1/play/{id}/review": Row(ANYONE, finished_friendly),
    "GET /play/{id}/review": Row(ANYONE, finished_friendly),
    "GET /play/{id}/coach": Row(ANYONE, finished_friendly),
    "DELETE /api/v1/play/{id}": Row(ORGANISER, friendly),
    "GET /play": Row(ANYONE),
    "POST /play": Row(ANYONE, no_friendlies),
    "GET /play/{id}": Row(ORGANISER, friendly),
    "GET /play/{id}/state": Row(ORGANISER, friendly),
    "POST /play/{id}/moves": Row(ORGANISER, friendly),
    "GET /play/{id}/hint": Row(ORGANISER, friendly),
    "POST /play/{id}/give-up": Row(ORGANISER, friendly),
    "GET /": Row(ANYONE),
    "GET /tournaments": Row(ANYONE),
    "GET /tournaments/{id}": Row(ANYONE),
    "GET /tournaments/{id}/games": Row(ANYONE),
    "GET /tournaments/{id}/projector": Row(ANYONE),
    "GET /games/{id}": Row(ANYONE, GAME),
    "GET /bots": Row(ANYONE),
    "GET /bots/{name}": Row(ANYONE),
    "GET /developers": Row(ANYONE),
    "GET /referee.proto": Row(ANYONE),
    "GET /live/rankings": Row(ANYONE),
    "GET /live/tournaments/{id}": Row(ANYONE),
    "GET /live/tournaments/{id}/projector": Row(ANYONE),
    "GET /sign-in": Row(ANYONE),
    "POST /sign-in": Row(ANYONE, with_a_password),
    "POST /sign-in/link": Row(ANYONE, linked),
    "POST /sign-in/owner": Row(ANYONE),
    "POST /sign-out": Row(ANYONE),
    "GET /join": Row(ANYONE),
    "POST /join": Row(ANYONE - USERS, invited),
    "GET /account": Row(USERS),
    "POST /account/token": Row(USERS - ORGANISER),
    "POST /account/password": Row(USERS, {"password": PASSWORD, **NEW_PASSWORD}),
    "POST /submit/draft": Row(USERS),
    "POST /organiser/links": Row(ORGANISER),
    "GET /learn": Row(ANYONE),
    "GET /learn/{name}": Row(ANYONE, {"name": "rules"}),
    "GET /learn/starters/{language}.zip": Row(ANYONE, {"language": "python"}),
    "GET /learn/sdk/{name}.whl": Row(ANYONE, {"name": WHEEL_NAME.removesuffix(".whl")}),
    "POST /bots/{name}/versions/{version}/activate": Row(OWNER),
    "GET /language/{language}": Row(ANYONE),
    "GET /submit": Row(USERS),
    "POST /submit": Row(OWNER_ALONE, {"name": "sota"}),
    "GET /submissions/{id}": Row(READERS, {"id": 1}),
    "POST /bots/{name}/retire": Row(OWNER, {"name": "rey"}),
    "POST /bots/{name}/rename": Row(OWNER, {"new_name": "sota"}),
    "GET /bots/{name}/versions/{version}.zip": Row(READERS),
    "GET /organiser": Row(ORGANISER),
    "POST /organiser/tournaments": Row(ORGANISER, SMALL_FORM),
    "POST /organiser/tournaments/{id}/{action}": Row(ORGANISER, failed),
    "POST /organiser/titles": Row(ORGANISER),
    "GET /organiser/grading": Row(ORGANISER),
    "POST /organiser/grading": Row(ORGANISER, SMALL_FORM | {"gauntlet": "greedy"}),
    "GET /organiser/tournaments/{id}/marks": Row(STAFF),
    "GET /organiser/tournaments/{id}/marks.{ending}": Row(STAFF),
    "GET /organiser/people": Row(STAFF),
    "POST /organiser/people": Row(ORGANISER, {"action": "invite"}),
    "GET /organiser/people/{name}": Row(HER_STAFF, {"name": "Ana"}),
    "POST /organiser/people/{name}": Row(ORGANISER, someone),
    "POST /organiser/people/{name}/erase": Row(ORGANISER, someone),
    "GET /organiser/class-list": Row(ORGANISER),
    "POST /organiser/class-list": Row(ORGANISER, {"file": "name\nDi"}),
    "POST /organiser/extensions": Row(HER_STAFF, {"person": "Ana", "until": "2099-06-01T18:00Z"}),
    "GET /organiser/languages": Row(ORGANISER),
    "POST /organiser/languages/{name}": Row(ORGANISER, {"name": "node"}),
    "GET /organiser/storage": Row(ORGANISER),
    "POST /organiser/storage/prune": Row(ORGANISER),
    "POST /organiser/storage/config": Row(ORGANISER, {"file": "log_kb = 64"}),
    "GET /organiser/settings": Row(ORGANISER),
    "POST /organiser/settings": Row(ORGANISER, settings_form),
    "GET /organiser/queue": Row(ORGANISER),
}
