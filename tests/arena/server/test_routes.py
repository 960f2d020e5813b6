"""What holds for every route."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from arena.server.app import build_app
from tests.arena.server.routes import (
    ANYONE,
    HER_STAFF,
    PATH_VALUES,
    ROUTES,
    USERS,
    an_assignment,
    routes_of,
    with_a_password,
)
from tests.harness import Arena
from tests.uploads import FIRST_MOVE, LAST_MOVE

PEOPLE = {
    "Bo": {"group": "B"},
    "other assistant": {"group": "B", "role": "assistant"},
    "her assistant": {"group": "A", "role": "assistant"},
    "teammate": {"team": "Sotas"},
    "Ana": {"group": "A", "team": "Sotas"},
    "Cy": {},
}


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("home")) as arena:
        arena.up().api("PATCH", "/config", {"placement_games": 0, "readers": "anyone"})
        arena.tokens = {
            name: arena.api("POST", "/users", {"name": name, **details})["token"]
            for name, details in PEOPLE.items()
        }
        arena.api("POST", "/users/Cy/revoke")
        arena.add_bots({"sota": FIRST_MOVE, "rey": LAST_MOVE}, token=arena.tokens["Ana"])
        arena.ended(arena.start(games=2))
        arena.api("POST", "/remote-bots", {"name": "lejos"}, arena.tokens["Ana"])
        an_assignment(arena, name="Released"), arena.api("POST", "/assignments/Released/release")
        an_assignment(arena, name="Open", closes="2099-01-01 18:00 UTC")
        yield arena


def test_every_route_has_a_row():
    assert set(routes_of(build_app())) == set(ROUTES)


def send(arena, route, values, token):
    method, pattern = route.split()
    path = pattern.format_map(PATH_VALUES | values)
    values = {name: value for name, value in values.items() if f"{{{name}}}" not in pattern}
    is_api = path.startswith("/api/")
    with arena.http(token) if is_api else arena.browser(token) as http:
        if method == "GET":
            return http.get(path, params=values)
        if "filename" in values:
            return http.request(method, path, params=values, content=FIRST_MOVE)
        file = values.pop("file", None)
        if is_api and file:
            return http.request(method, path, params=values, content=file)
        if is_api:
            return http.request(method, path, json=values.get("body", values))
        if path == "/account/password":
            with_a_password(arena, token)
        values["key"] = re.search(r'name="key" value="(\w+)"', http.get("/sign-in").text)[1]
        files = {"file": ("bot.py", file or FIRST_MOVE)} if file or path == "/submit" else None
        return http.post(path, data=values, files=files)


def outcome(response):
    if response.status_code in (401, 403) or "/sign-in?back" in response.headers.get(
        "location", ""
    ):
        return "refused"
    return "done" if response.status_code < 400 else response.status_code


@pytest.mark.slow
def test_every_route_works_for_those_who_may_use_it_and_refuses_the_rest(arena):
    tokens = {"stranger": None, "wrong token": "wrong", "revoked": arena.tokens["Cy"]}
    tokens |= {name: arena.tokens[name] for name in PEOPLE if name != "Cy"}
    tokens["organiser"] = arena.token
    wrong = []
    for route, (who, values) in ROUTES.items():
        # What a route uses up is made anew once it has been used.
        fresh = None
        for caller, token in tokens.items():
            fresh = fresh or (values(arena) if callable(values) else values)
            is_conflict = caller == "organiser" or route == "POST /join"
            expected = "done" if caller in who else 409 if is_conflict else "refused"
            response = send(arena, route, fresh, token)
            if (got := outcome(response)) != expected:
                wrong.append((route, caller, got))
            if route in ("POST /account/token", "POST /api/v1/me/reset") and got == "done":
                renewed = arena.api("POST", f"/users/{caller}/reset")["token"]
                arena.tokens[caller] = tokens[caller] = renewed
            fresh = None if got == "done" else fresh
    assert wrong == []


@pytest.mark.parametrize("route", ["POST /api/v1/submissions", "POST /submit"])
def test_only_her_staff_hand_in_for_her(arena, route):
    values = ROUTES[route].values | {"for": "Ana"}
    tokens = arena.tokens | {"organiser": arena.token}
    got = {name: outcome(send(arena, route, values, token)) for name, token in tokens.items()}
    assert got == {name: "done" if name in HER_STAFF else "refused" for name in tokens}


def test_no_route_shows_her_details_to_anyone_but_her_and_her_staff(arena):
    arena.api("PATCH", "/users/Ana", {"id": "x00420042", "email": "x00420042@example.org"})

    def routes_that_show_them(name):
        for route, row in ROUTES.items():
            if route.startswith("GET") and name in row.who:
                answer = send(arena, route, values_of(arena, route), arena.tokens[name])
                if "x00420042" in answer.text:
                    yield route

    assert {"GET /api/v1/users", "GET /organiser/tournaments/{id}/marks"} <= set(
        routes_that_show_them("her assistant")
    )
    assert [*routes_that_show_them("other assistant"), *routes_that_show_them("teammate")] == []


def values_of(arena, route):
    values = ROUTES[route].values
    return values(arena) if callable(values) else values


def test_with_a_participant_and_nothing_set_a_stranger_gets_only_the_ways_in(arena):
    open_to_all = {"/api/v1/openapi.json", "/api/v1/health", "/api/v1/join", "/sign-in"}
    open_to_all |= {"/sign-out", "/join", "/language/{language}", "/referee.proto"}
    open_to_all |= {"/sign-in/link", "/sign-in/owner"}
    open_to_all |= {"/learn/sdk/{name}.whl"}
    arena.sql("DELETE FROM settings WHERE key = 'readers'")
    try:
        wrong = []
        for route in (route for route, row in ROUTES.items() if row.who & (ANYONE - USERS)):
            is_open = route.split()[1] in open_to_all or route == "GET /api/v1/config"
            callers = {None: is_open, arena.tokens["Cy"]: is_open}
            if "Bo" in ROUTES[route].who:
                callers = {arena.tokens["Bo"]: True, **callers}  # first, to fill shared caches
            for token, admitted in callers.items():
                got = outcome(send(arena, route, values_of(arena, route), token))
                if got != ("done" if admitted else "refused"):
                    wrong.append((route, token, got))
        assert wrong == []
        with arena.browser(arena.tokens["Bo"]) as http:  # as when a page links to a download
            assert http.get("/api/v1/tournaments/1/records").status_code == 200
    finally:
        arena.api("PATCH", "/config", {"readers": "anyone"})


def test_a_private_tournament_shows_on_no_route_but_to_the_organiser(arena):
    ana, number = arena.tokens["Ana"], 987654
    arena.add_bots({"loud": f"print('hello')\n{FIRST_MOVE}"}, token=ana)
    last = arena.start(at="2099-01-01 18:00 UTC")
    arena.sql("UPDATE tournaments SET id = %s WHERE id = %s", [number - 1, last])
    arena.ended(arena.start(bots=["loud", "rey@1"], games=20, target=5, private=True))

    def routes_that_show_it(token):
        """Each is asked for it, as far as its address and its query allow."""
        for route in (route for route in ROUTES if route.startswith("GET")):
            values = dict(values_of(arena, route))
            if "/bots/{name}" in route:
                values["name"] = "loud"
            if "/tournaments/{id}" in route or "/games/{id}" in route:
                values["id"] = f"{number}-0-0" if "/games/{id}" in route else number
                if outcome(send(arena, route, values, token)) == "done":
                    yield route
                continue
            for query in ({}, {"tournament": number}):
                answer = send(arena, route, values | query, token)
                is_its_file = str(number) in answer.headers.get("content-disposition", "")
                if answer.is_success and (
                    is_its_file or (not query and str(number) in answer.text)
                ):
                    yield route

    assert set(routes_that_show_it(arena.token)) >= {
        route for route in ROUTES if re.match(r"GET .*/(tournaments|games)/\{id\}", route)
    } | {"GET /tournaments", "GET /api/v1/bots/{name}/logs", "GET /api/v1/rankings.csv"}
    others = (None, ana, arena.tokens["her assistant"])
    assert [route for token in others for route in routes_that_show_it(token)] == []
    assert send(arena, "GET /api/v1/rankings", {"tournament": number}, ana).status_code == 404
    # Were it public, these would show it: so it is privacy that keeps it from them.
    arena.sql("UPDATE tournaments SET private = false WHERE id = %s", [number])
    for route, values in [("GET /", {}), ("GET /bots/{name}", {"name": "loud"})]:
        assert str(number) in send(arena, route, values, None).text


@pytest.mark.slow
def test_an_assignment_shows_a_student_nothing_of_its_grading_and_once_released_their_own(arena):
    an_assignment(arena, name="Exam", target=1)
    query = {"filename": "bot.py", "name": "examinee", "for": "Ana", "to": "Exam"}
    arena.api("POST", "/submissions", params=query, content=f"print('hello')\n{FIRST_MOVE}")
    arena.run("assignment", "show", "Exam", "--wait")
    body = {"name": "Ana", "mark": 8.7654, "why": "Only for her"}
    number = arena.api("POST", "/assignments/Exam/overrides", body)["tournament"]
    [(secret,)] = arena.sql("SELECT encode(secret, 'hex') FROM assignments WHERE name = 'Exam'")
    telling = re.compile(rf"{secret}|\b{number}\b|Only for her|8\.7654")
    subjects = {"/assignments/{name}": {"name": "Exam"}, "/bots/{name}": {"name": "examinee"}}
    subjects |= {"/tournaments/{id}": {"id": number}, "/games/{id}": {"id": f"{number}-0-0"}}

    def routes_that_tell(caller):
        found = set()
        for route in (route for route in ROUTES if route.startswith("GET")):
            values = dict(values_of(arena, route))
            asked = next((each for part, each in subjects.items() if part in route), {})
            answer = send(arena, route, values | asked, arena.tokens.get(caller))
            if answer.is_success and ("id" in asked or telling.search(answer.text)):
                found.add(route)
        for route in ("GET /api/v1/rankings", "GET /api/v1/rankings.csv"):
            if send(arena, route, {"tournament": number}, arena.tokens.get(caller)).is_success:
                found.add(route)
        return found

    hers = {"GET /api/v1/games/{id}", "GET /tournaments/{id}", "GET /api/v1/bots/{name}/logs"}
    hers |= {f"GET /api/v1/assignments/{{name}}/{each}" for each in ("marks", "records")}
    assert routes_that_tell("her assistant") >= hers
    for caller in ("Ana", "Bo"):
        assert routes_that_tell(caller) == set(), caller
    arena.api("POST", "/assignments/Exam/release")
    assert routes_that_tell("Ana") >= hers | {"GET /", "GET /assignments/{name}"}
    for caller in ("Bo", "other assistant"):
        assert routes_that_tell(caller) == set(), caller
    [own] = arena.api("GET", "/assignments/Exam/marks", token=arena.tokens["teammate"])["marks"]
    assert (own["name"], own["tournament"], own["override"]) == ("teammate", number, None)


def test_a_form_from_another_site_is_refused_and_cookies_do_not_open_the_api(arena):
    with arena.browser(arena.token) as http:
        key = re.search(r'name="key" value="(\w+)"', http.get("/sign-in").text)[1]
        for route in ROUTES:
            if route.startswith("POST") and "/api/" not in route:
                path = route.split()[1].format_map(PATH_VALUES)
                elsewhere = {"Sec-Fetch-Site": "cross-site"}
                assert http.post(path, data={"key": "0" * 64}).status_code == 403, route
                assert http.post(path, data={"key": key}, headers=elsewhere).status_code == 403
        assert http.get("/api/v1/me").status_code == 401
        assert http.get("/language/es?back=//example.org").headers["location"] == "/"


def test_long_lists_are_paged(arena):
    whole = arena.api("GET", "/tournaments/1/games")
    second = arena.api("GET", "/tournaments/1/games?limit=1&offset=1&bot=rey&bot=sota")
    assert (second["total"], second["items"]) == (2, whole["items"][1:])


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(arena, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run"]
    command += [f"{arena.url}/api/v1/openapi.json", "-H", f"Authorization: Bearer {arena.token}"]
    command += ["--checks", "not_a_server_error", "--phases", "examples,fuzzing", "--seed", "1"]
    command += ["--max-examples", os.environ.get("FUZZ_EXAMPLES", "5"), "--no-shrink"]
    command += ["--suppress-health-check", "all"]
    command += ["--request-timeout", "60"]  # the coach may take 20 s to say that it is busy
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
    assert "Traceback" not in arena.log("web")
