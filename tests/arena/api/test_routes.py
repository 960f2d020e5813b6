"""What holds for every route."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from arena.web.server import build_app
from tests.harness import Arena
from tests.uploads import FIRST_MOVE, LAST_MOVE

ANYONE, USERS, OWNER, ORGANISER = range(4)
WHO_MAY = {
    "GET /api/v1/openapi.json": ANYONE,
    "GET /api/v1/health": ANYONE,
    "GET /api/v1/config": ANYONE,
    "PATCH /api/v1/config": ORGANISER,
    "GET /api/v1/queue": ORGANISER,
    "GET /api/v1/me": USERS,
    "GET /api/v1/users": ORGANISER,
    "POST /api/v1/users": ORGANISER,
    "POST /api/v1/users/{name}/reset": ORGANISER,
    "POST /api/v1/users/{name}/revoke": ORGANISER,
    "POST /api/v1/invitation": ORGANISER,
    "DELETE /api/v1/invitation": ORGANISER,
    "POST /api/v1/join": ANYONE,
    "GET /api/v1/bots": ANYONE,
    "GET /api/v1/bots/{name}": ANYONE,
    "POST /api/v1/bots/{name}/retire": OWNER,
    "GET /api/v1/bots/{name}/logs": OWNER,
    "GET /api/v1/bots/{name}/versions/{version}/archive": OWNER,
    "POST /api/v1/remote-bots": OWNER,
    "POST /api/v1/submissions": OWNER,
    "GET /api/v1/submissions/{id}": OWNER,
    "GET /api/v1/tournaments": ANYONE,
    "POST /api/v1/tournaments": ORGANISER,
    "GET /api/v1/tournaments/{id}": ANYONE,
    "GET /api/v1/tournaments/{id}/progress": ANYONE,
    "POST /api/v1/tournaments/{id}/cancel": ORGANISER,
    "POST /api/v1/tournaments/{id}/retry": ORGANISER,
    "GET /api/v1/tournaments/{id}/games": ANYONE,
    "GET /api/v1/tournaments/{id}/records": ANYONE,
    "GET /api/v1/games/{id}": ANYONE,
    "GET /api/v1/rankings": ANYONE,
    "GET /api/v1/rankings.csv": ANYONE,
    "GET /": ANYONE,
    "GET /tournaments": ANYONE,
    "GET /tournaments/{id}": ANYONE,
    "GET /tournaments/{id}/games": ANYONE,
    "GET /games/{id}": ANYONE,
    "GET /bots": ANYONE,
    "GET /bots/{name}": ANYONE,
    "GET /developers": ANYONE,
    "GET /referee.proto": ANYONE,
    "GET /live/rankings": ANYONE,
    "GET /live/tournaments/{id}": ANYONE,
    "GET /sign-in": ANYONE,
    "POST /sign-in": ANYONE,
    "POST /sign-out": ANYONE,
    "GET /join": ANYONE,
    "POST /join": ANYONE,
    "GET /language/{language}": ANYONE,
    "GET /submit": USERS,
    "POST /submit": OWNER,
    "GET /submissions/{id}": OWNER,
    "POST /bots/{name}/retire": OWNER,
    "GET /bots/{name}/versions/{version}.zip": OWNER,
    "GET /organiser": ORGANISER,
    "POST /organiser/tournaments": ORGANISER,
    "POST /organiser/tournaments/{id}/{action}": ORGANISER,
    "GET /organiser/people": ORGANISER,
    "POST /organiser/people": ORGANISER,
    "GET /organiser/settings": ORGANISER,
    "POST /organiser/settings": ORGANISER,
    "GET /organiser/queue": ORGANISER,
}


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("home")) as arena:
        arena.up().api("PATCH", "/config", {"placement_games": 0})
        arena.tokens = {
            name: arena.api("POST", "/users", {"name": name})["token"]
            for name in ("Ana", "Bo", "Cy")
        }
        arena.api("POST", "/users/Cy/revoke")
        arena.add_bots({"sota": FIRST_MOVE, "rey": LAST_MOVE}, token=arena.tokens["Ana"])
        arena.ended(arena.start(games=2))
        yield arena


def test_every_route_has_a_row():
    def walk(routes, prefix=""):
        for route in routes:
            if hasattr(route, "original_router"):
                yield from walk(route.original_router.routes, prefix + route.include_context.prefix)
            elif route.path != "/static":
                yield from (f"{method} {prefix}{route.path}" for method in route.methods - {"HEAD"})

    assert set(walk(build_app().routes)) == set(WHO_MAY)


def is_refused(arena, route, token):
    """Each request is about Ana's bot, and is good enough to be refused only for who makes it."""
    method, pattern = route.split()
    number = "3-0-0" if "/games/{" in pattern else 1 if "/submissions" in pattern else 3
    path = pattern.format(name="sota", id=number, version=1, language="es", action="cancel")
    values = {"name": "sota", "filename": "bot.py", "token": arena.token}
    if pattern.endswith("/join"):
        values["invitation"] = arena.api("POST", "/invitation")["token"]
    with arena.http(token if path.startswith("/api/") else None) as http:
        if path.startswith("/api/"):
            body = {"json": {} if path.endswith("/config") else values}
            body = {"content": FIRST_MOVE} if path.endswith("/submissions") else body
            response = http.request(method, path, params=values, **body)
        else:
            if token:
                http.cookies.set(f"arena_token_{http.base_url.port}", token)
            values["key"] = re.search(r'name="key" value="(\w+)"', http.get("/sign-in").text)[1]
            form = {"data": values, "files": {"file": ("bot.py", FIRST_MOVE)}}
            response = http.request(method, path, **(form if method == "POST" else {}))
    assert response.status_code < 500
    return response.status_code in (401, 403) or response.headers.get("location") == "/sign-in"


def test_every_route_refuses_those_who_may_not_use_it(arena):
    callers = [(None, ANYONE), ("wrong", ANYONE), (arena.tokens["Cy"], ANYONE)]
    callers += [(arena.tokens["Bo"], USERS), (arena.tokens["Ana"], OWNER), (arena.token, ORGANISER)]
    wrong = [
        (route, standing)
        for route, needed in WHO_MAY.items()
        for token, standing in callers
        if is_refused(arena, route, token) != (standing < needed)
    ]
    assert wrong == []


def test_a_form_from_another_site_is_refused_and_cookies_do_not_open_the_api(arena):
    with arena.http() as http:
        http.cookies.set(f"arena_token_{http.base_url.port}", arena.token)
        key = re.search(r'name="key" value="(\w+)"', http.get("/sign-in").text)[1]
        for route in WHO_MAY:
            if route.startswith("POST") and "/api/" not in route:
                path = route.split()[1].format(name="rey", id=3, action="cancel")
                elsewhere = {"Sec-Fetch-Site": "cross-site"}
                assert http.post(path, data={"key": "0" * 64}).status_code == 403, route
                assert http.post(path, data={"key": key}, headers=elsewhere).status_code == 403
        assert http.get("/api/v1/me").status_code == 401
        assert http.get("/language/es?back=//example.org").headers["location"] == "/"


def test_long_lists_are_paged(arena):
    whole = arena.api("GET", "/tournaments/3/games")
    second = arena.api("GET", "/tournaments/3/games?limit=1&offset=1&bot=rey&bot=sota")
    assert (second["total"], second["items"]) == (2, whole["items"][1:])


def test_schemathesis_finds_no_server_error(arena, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run"]
    command += [f"{arena.url}/api/v1/openapi.json", "-H", f"Authorization: Bearer {arena.token}"]
    command += ["--checks", "not_a_server_error", "--phases", "examples,fuzzing", "--seed", "1"]
    command += ["--max-examples", os.environ.get("FUZZ_EXAMPLES", "10"), "--no-shrink"]
    command += ["--suppress-health-check", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
    assert "Traceback" not in arena.log("web")
