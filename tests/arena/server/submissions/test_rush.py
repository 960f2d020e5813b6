"""The deadline's rush, at a real web server that is as slow as can be: it is frozen throughout."""

import asyncio
import fcntl
import json
import re
import signal
import socket
import subprocess
import termios
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from http.client import HTTPResponse
from pathlib import Path

import httpx
import psutil
import pytest

from arena.server.admin.settings import change_config
from arena.server.core.database import current_url, transaction
from arena.server.people import actions as people
from arena.server.people.schemas import Person
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import upkeep
from arena.server.tournaments.queries import leases
from arena.server.web.intake import Intake, Lane
from tests.harness import Arena, free_port, sql, wait_until
from tests.sessions import session_for
from tests.stored import ORGANISER, active_bot, save, start
from tests.uploads import FIRST_MOVE

CLASS = 300
LARGE = 1 << 20


@pytest.fixture
def web(store, tmp_path):
    """The web server alone, on the test's database. Gives its process and its port."""
    port = free_port()
    with Arena(tmp_path).spawn("web", "--port", port, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: sql(store, "SELECT 1 FROM arrivals"))
            yield psutil.Process(process.pid), port
        finally:
            process.kill()


def as_bytes(request):
    head = [b"%s %s HTTP/1.1" % (request.method.encode(), request.url.raw_path)]
    head += [b"%s: %s" % header for header in request.headers.raw]
    return b"\r\n".join([*head, b"", request.read()])


def upload_of(http, name, size, by_form):
    """A new student's request, by the site's form or by the API."""
    token, code = people.add_user(ORGANISER, Person(name=name)).token, FIRST_MOVE + "#" * size
    http.cookies.clear()
    if by_form:
        http.cookies.set(f"arena_session_{http.base_url.port}", session_for(current_url(), token))
        key = re.search(r'name="key" value="(\w+)"', http.get("/submit").text)[1]
        sent = {"data": {"key": key, "name": name}, "files": {"file": ("bot.py", code)}}
        return as_bytes(http.build_request("POST", "/submit", **sent))
    sent = {"headers": {"Authorization": f"Bearer {token}"}, "content": code}
    path = f"/api/v1/submissions?filename=bot.py&name={name}"
    return as_bytes(http.build_request("POST", path, **sent))


def answer(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read().decode()


def is_delivered(connection):
    return not any(fcntl.ioctl(connection, termios.TIOCOUTQ, bytes(4)))


def pass_trials():
    upkeep.keep_up()
    while True:
        with transaction() as connection:
            lease = leases.take(connection, "worker", 60, leases.Abilities(True, ()), "trial")
        if not lease:
            return
        save(lease)


@pytest.mark.timeout(900)
@pytest.mark.slow
def test_every_upload_whose_last_byte_is_in_time_is_taken_and_graded(store, web):
    (server, port), tomorrow = web, datetime.now(UTC) + timedelta(days=1)
    change_config(ORGANISER, {"closes_at": tomorrow, "readers": "anyone"})
    active_bot("baseline")
    grading = start(at="closing", gauntlet=["baseline"])
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as http:
        page = as_bytes(http.build_request("GET", "/"))
        sizes = [LARGE] * (CLASS // 2) + [0] * (CLASS // 2)
        sent = [upload_of(http, f"s{n}", size, n % 2) for n, size in enumerate(sizes)]
        late = [upload_of(http, f"late{n}", 0, n) for n in range(2)]
    memory = server.memory_info().rss

    with ExitStack() as opened:

        def send(content):
            connection = opened.enter_context(socket.create_connection(("127.0.0.1", port), 600))
            connection.sendall(content)
            return connection

        # The large and the late are under way. The small are not even accepted before closing.
        begun = [send(each[:-1]) for each in [*sent[: CLASS // 2], *late]]
        wait_until(lambda: all(map(is_delivered, begun)))
        server.send_signal(signal.SIGSTOP)
        wait_until(lambda: server.status() == psutil.STATUS_STOPPED)
        pages = [send(page) for _ in range(CLASS)]
        uploads, too_late = begun[:-2], begun[-2:]
        for connection, request in zip(uploads, sent, strict=False):
            connection.sendall(request[-1:])
        uploads += [send(each) for each in sent[CLASS // 2 :]]
        wait_until(lambda: all(map(is_delivered, uploads)))

        closing = datetime.now(UTC) + timedelta(seconds=0.1)
        change_config(ORGANISER, {"closes_at": closing}, waiting="move")
        sql(store, "UPDATE tournaments SET entries_until = %s, created_at = '2020-1-1'", [closing])
        wait_until(lambda: datetime.now(UTC) > closing + timedelta(seconds=1.1))
        for connection, request in zip(too_late, late, strict=True):
            connection.sendall(request[-1:])
        last_byte = datetime.now(UTC)
        sql(store, "UPDATE arrivals SET seen_at = now()")  # however long all this has taken
        upkeep.keep_up()
        assert tournaments.show(grading).state == "queued"

        server.send_signal(signal.SIGCONT)
        wait_until(lambda: pass_trials() or tournaments.show(grading).state != "queued", 600, 1)
        assert len(tournaments.show(grading).rankings) == CLASS + 1
        assert [answer(each)[0] for each in uploads] == [201, 303] * (CLASS // 2)
        assert {answer(each)[0] for each in pages} == {200}
        (by_api, said), (by_form, shown) = map(answer, too_late)

    refusal = json.loads(said)["error"]
    assert (by_api, by_form) == (409, 409) and refusal["message"].split(".")[0] in shown
    told = re.search(r"arrived at (\S+ \S+) UTC", refusal["message"])[1]
    assert closing < datetime.fromisoformat(f"{told}Z") < last_byte + timedelta(seconds=2)
    status = Path(f"/proc/{server.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) << 10
    assert peak - memory < 100 << 20 < sum(sizes)


def test_an_upload_passes_the_pages_that_wait():
    served = []

    async def app(scope, receive, send):
        served.append(scope["method"])
        if scope["method"] == "GET":
            await asyncio.Event().wait()

    async def body():
        return {"type": "http.request", "body": b"code"}

    async def rush():
        intake = Intake(app)
        intake.page_lane = Lane(6, seconds=3600)
        get = {"type": "http", "method": "GET", "path": "/"}
        pages = [asyncio.create_task(intake(get, body, None)) for _ in range(CLASS)]
        post = {"type": "http", "method": "POST", "path": "/submit", "headers": []}
        await asyncio.create_task(intake(post, body, None))
        return pages

    with ThreadPoolExecutor(1) as thread:  # a browser's event loop may be running in this one
        thread.submit(asyncio.run, rush()).result()
    assert served == ["GET"] * 6 + ["POST"]
