"""How long people wait for a quick bot's reply, when a class plays at once."""

import random
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from arena.cli.client import Client, read_reply
from arena.server.play.schemas import Friendly
from benchmarks.scratch import scratch_arena

_PEOPLE = 30
_RIVALS = 10
_SECONDS = 20
_THINKING = (0.5, 2.0)  # seconds for each move, which is quicker than anyone plays


def _replies(client: Client, bot: str, seed: int, until: float) -> list[float]:
    """Seconds from sending each move to having the next turn."""
    rng, waits = random.Random(seed), []
    game, since = client.post(Friendly, "/play", {"bot": bot}), 0
    while game.state != "over" and time.monotonic() < until:
        time.sleep(rng.uniform(*_THINKING))
        path, since, sent = f"/play/{game.id}", since + len(game.frames), time.perf_counter()
        move = {"move": rng.choice(game.legal_moves)}
        answer = client.request("POST", f"{path}/moves", params={"since": since}, json=move)
        game = read_reply(Friendly, answer)
        while game.state == "waiting":
            game = client.get(Friendly, path, since=since)
        waits.append(time.perf_counter() - sent)
    return waits


def play() -> Iterator[str]:
    """Every reply counts, also those for which a bot's process had to start."""
    with scratch_arena() as arena, ThreadPoolExecutor(_PEOPLE) as people:
        arena.client.request("PATCH", "/config", json={"friendlies_per_visitor": _PEOPLE})
        bots, until = arena.add_bots("trivial", _RIVALS), time.monotonic() + _SECONDS
        games = [
            people.submit(_replies, arena.client, bots[each % _RIVALS], each, until)
            for each in range(_PEOPLE)
        ]
        waits = [1000 * wait for game in games for wait in game.result()]
    median, slow = (statistics.quantiles(waits, n=100)[share - 1] for share in (50, 95))
    yield (
        f"{_PEOPLE} people against {_RIVALS} quick bots, {len(waits)} replies: median {median:.0f} "
        f"ms, 95th percentile {slow:.0f} ms, slowest {max(waits):.0f} ms"
    )
