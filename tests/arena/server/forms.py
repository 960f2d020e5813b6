"""Every form of the site, with how to fill it in and know its result. A new one needs a row."""

import uuid
from typing import NamedTuple

from tests.arena.server.classroom import BOTS, PEOPLE, Classroom
from tests.arena.server.routes import with_a_password
from tests.friendlies import friendly
from tests.harness import wait_until
from tests.sessions import NEW_PASSWORD, PASSWORD
from tests.uploads import ANY_MOVE, LAST_MOVE


class Form(NamedTuple):
    route: str
    who: str
    page: object
    """Text with `Classroom.places` in it, or a function of the class."""
    button: str
    """The last button with this label is pressed."""
    shows: str
    """A pattern for what the next page says."""
    typed: dict = {}
    """By the field's name: text, True to tick it, or a file's (name, text)."""
    stores: bool = True
    then: str = ""
    """The button that acts, if the first only leads to a preview."""


def invitation(classroom):
    return f"/join#{classroom.api('POST', '/invitation')['token']}"


def link(classroom):
    return classroom.api("POST", "/users", {"name": uuid.uuid4().hex})["link"]


def has_a_password(classroom):
    with_a_password(classroom, classroom.tokens["student"])
    return "/sign-in"


def people_with_an_invitation(classroom):
    invitation(classroom)
    return PEOPLE_PAGE


def retired(classroom):
    classroom.api("POST", f"/bots/{BOTS[27]}/retire")
    return f"/bots/{BOTS[27]}"


def someone(classroom):
    return f"{PEOPLE_PAGE}/{classroom.api('POST', '/users', {'name': uuid.uuid4().hex})['name']}"


def with_last_years_group(classroom):
    classroom.api("POST", "/users", {"name": uuid.uuid4().hex, "group": "Last year"})
    return PEOPLE_PAGE


def with_a_friendly(classroom):
    friendly(classroom)
    return "/play"


def with_a_challenge(classroom):
    """It stays open, since no worker has the runtime that it is said to need."""
    earlier = "SELECT 1 FROM tournaments WHERE kind = 'challenge' AND ended_at IS NULL"
    wait_until(lambda: not classroom.sql(earlier))  # or the page would have its button too
    classroom.sql("UPDATE versions SET runtimes = '{cobol}' WHERE id = %s", classroom.versions[1:2])
    wanted = {"mine": BOTS[0], "rival": BOTS[1], "games": 2}
    number = classroom.api("POST", "/challenges", wanted, classroom.tokens["student"])["id"]
    wait_until(lambda: classroom.api("GET", f"/tournaments/{number}")["state"] == "running")
    classroom.sql("UPDATE versions SET runtimes = '{}' WHERE id = %s", classroom.versions[1:2])
    return "/challenges"


def bare_worker(classroom):
    """One with no compiler, so that there is a language to add on any machine."""
    classroom.sql("""INSERT INTO workers (name, kind, slots, runtimes, seen_at)
                     VALUES ('bare', 'worker', 0, '{}', now() + interval '1 minute')""")
    return "/organiser/languages"


def assignments_settings(classroom):
    return f"{classroom.assignment()}/settings"


PEOPLE_PAGE = "/organiser/people"
CREDENTIALS = {"name": PEOPLE[0], "password": PASSWORD}
STORAGE = "/organiser/storage"
LINK = r"/sign-in#link_\w{40}"
CHOSEN = "From now on, sign in as"
ON_TOURNAMENT = "/organiser/tournaments/{id}/{action}"
FORMS = {
    "join": Form(
        "/join", "stranger", invitation, "Join", CHOSEN, {"name": "Nueva", **NEW_PASSWORD}
    ),
    "sign in": Form("/sign-in", "stranger", has_a_password, "Sign in", "María", CREDENTIALS),
    "first link": Form(
        "/sign-in/link", "stranger", link, "Choose this password", CHOSEN, NEW_PASSWORD
    ),
    "password": Form(
        "/account/password",
        "student",
        lambda arena: has_a_password(arena) and "/account",
        "Change it, and sign out elsewhere",
        CHOSEN,
        {"password": PASSWORD, **NEW_PASSWORD},
    ),
    "unused links": Form(
        "/organiser/links",
        "organiser",
        lambda arena: link(arena) and "/organiser/class-list",
        "New links for all who have not signed in",
        LINK,
    ),
    "sign out": Form("/sign-out", "student", "/account", "Sign out", "Sign in", stores=False),
    "upload": Form(
        "/submit", "student", "/submit", "Upload and try it", r"v\d", {"file": ("b.py", LAST_MOVE)}
    ),
    "editor": Form(
        "/submit", "student", "/submit", "Hand in this code", r"v\d", {"code": ANY_MOVE}
    ),
    "own token": Form(
        "/account/token", "classmate", "/account", "Make a new token", r"user_\w{40}"
    ),
    "make active": Form(
        "/bots/{name}/versions/{version}/activate", "organiser", retired, "Make active", "is active"
    ),
    "retire": Form("/bots/{name}/retire", "organiser", f"/bots/{BOTS[29]}", "Retire", "Retired"),
    "rename": Form(
        "/bots/{name}/rename",
        "organiser",
        f"/bots/{BOTS[28]}",
        "Rename",
        "now Sota",
        {"new_name": "Sota"},
    ),
    "invite": Form(PEOPLE_PAGE, "organiser", PEOPLE_PAGE, "Make a link", r"join#invitation_\w{40}"),
    "withdraw": Form(PEOPLE_PAGE, "organiser", people_with_an_invitation, "Withdraw it", "People"),
    "add": Form(PEOPLE_PAGE, "organiser", PEOPLE_PAGE, "Add", LINK, {"name": "Zoe"}),
    "new link": Form(PEOPLE_PAGE, "organiser", PEOPLE_PAGE, "New link", LINK),
    "revoke": Form(PEOPLE_PAGE, "organiser", PEOPLE_PAGE, "Revoke", "Revoked"),
    "import": Form(
        "/organiser/class-list",
        "organiser",
        PEOPLE_PAGE,
        "Read the list",
        LINK,
        {"file": ("class.csv", f"Nombre;ID;Grupo\n{PEOPLE[0][::-1]};001;A\n=1+1;002;A")},
        then="Import",
    ),
    "title": Form(
        "/organiser/titles", "organiser", "/tournaments/{failed}", "Rename", "Saved", stores=False
    ),
    "group": Form(f"{PEOPLE_PAGE}/{{name}}", "organiser", someone, "Save", "Saved", {"group": "B"}),
    "extend": Form(
        "/organiser/extensions",
        "organiser",
        someone,
        "Set the extension",
        "until 2099-06-01 18:00",
        {"until": "2099-06-01T18:00"},
    ),
    "hand in for": Form(
        "/submit", "organiser", someone, "Hand in", r"v\d", {"file": ("bot.py", LAST_MOVE)}
    ),
    "erase": Form(f"{PEOPLE_PAGE}/{{name}}/erase", "organiser", someone, "Erase", "are erased"),
    "erase a group": Form(
        "/organiser/erasures",
        "organiser",
        with_last_years_group,
        "Erase them all",
        "1 person is erased",
        {"whom": ":Last year", "sure": True},
    ),
    "team": Form(
        "/organiser/teams",
        "organiser",
        "/organiser/teams",
        "Make the team",
        "Oros is a team",
        {"name": "Oros", "members": PEOPLE[20:22]},
    ),
    "split": Form(
        "/organiser/teams/remove", "organiser", "/organiser/teams", "Split it", "no team"
    ),
    "prune": Form(f"{STORAGE}/prune", "organiser", STORAGE, "Prune", "Freed", stores=False),
    "import settings": Form(
        f"{STORAGE}/config",
        "organiser",
        STORAGE,
        "Import",
        "Saved",
        {"file": ("c.toml", "files = 98")},
    ),
    "settings": Form(
        "/organiser/settings", "organiser", "/organiser/settings", "Save", "Saved", {"files": "99"}
    ),
    "start": Form(
        "/organiser/tournaments",
        "organiser",
        "/organiser",
        "Start tournament",
        "Semifinal",
        {"name": "Semifinal", "games": "2", "bots": BOTS[3:5]},
    ),
    "knockout": Form(
        "/organiser/tournaments",
        "organiser",
        "/organiser",
        "Start tournament",
        "Bracket",
        {"format": "knockout", "games": "2", "target": "3", "bots": BOTS[1:3]},
    ),
    "challenge": Form(
        "/challenges", "student", "/challenges", "Challenge", "Unrated", {"games": "2"}
    ),
    "stop": Form("/challenges/{id}/cancel", "student", with_a_challenge, "Stop", "Cancelled"),
    "grade": Form(
        "/organiser/grading",
        "organiser",
        "/organiser/grading",
        "Start grading",
        "its start",
        {"gauntlet": ["greedy"], "when": "at", "starts_at": "2099-06-01T18:00"},
    ),
    "add an assignment": Form(
        "/assignments",
        "organiser",
        "/assignments",
        "Add the assignment",
        "Not open yet",
        {
            "name": "Práctica final",
            "opens": "2099-05-01T18:00",
            "closes": "2099-06-01T18:00",
            "against": ["greedy"],
        },
    ),
    "change an assignment": Form(
        "/assignments/{name}/settings",
        "organiser",
        assignments_settings,
        "Save",
        "is saved",
        {"scale": "50=5,75=10"},
    ),
    "remove an assignment": Form(
        "/assignments/{name}/remove",
        "organiser",
        assignments_settings,
        "Remove the assignment",
        "is removed",
    ),
    "release": Form(
        "/assignments/{name}/release",
        "organiser",
        Classroom.assignment,
        "Release the marks",
        "is released",
    ),
    "more time": Form(
        "/assignments/{name}/extensions",
        "organiser",
        Classroom.assignment,
        "Set the extension",
        "until 2099-06-01 18:00",
        {"whom": f"person:{PEOPLE[5]}", "until": "2099-06-01T18:00"},
    ),
    "override": Form(
        "/assignments/{name}/overrides",
        "organiser",
        Classroom.assignment,
        "Set the mark",
        "Examen oral",
        {"person": PEOPLE[5], "mark": "7.5", "why": "Examen oral"},
    ),
    "go back": Form(
        "/assignments/{name}/entry",
        "entrant",
        Classroom.late_assignment,
        "Make it count",
        "tardio@1 is your entry",
        {"version": "tardio@1"},
    ),
    "play": Form("/play", "student", "/play", "Deal", "Against greedy"),
    "give up": Form("/play/{id}/give-up", "organiser", with_a_friendly, "Give up", "New game"),
    "retry": Form(ON_TOURNAMENT, "organiser", "/tournaments/{failed}", "Retry", "Standings"),
    "cancel": Form(
        ON_TOURNAMENT, "organiser", "/tournaments/{failed_too}", "Cancel tournament", "Cancelled"
    ),
    "language": Form("/organiser/languages/{name}", "organiser", bare_worker, "Add", "On its way"),
}
