"""The networks, which forecast a round's points from a row of features."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from os import environ
from pathlib import Path
from typing import TypeAlias
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from arena.coach import features
from arena.coach.position import Position
from arena.words.errors import ArenaError
from referee.rules import Rules, round_points

Floats: TypeAlias = NDArray[np.float32]
Rows: TypeAlias = NDArray[np.uint8]
Forecasts: TypeAlias = NDArray[np.float32]
"""The points expected at the round's end, by [move, side, kind]. Side 0 is the mover's."""

KINDS = ("escobas", "siete_de_oros", "sevens", "oros", "cards")
INPUTS = features.ESCOBAS  # escobas already made are added to the forecast, not learned
NETWORKS = ("usual", "general")
SHIPPED = Path(__file__).with_name("weights.npz")


class Network:
    """Layers of rectified units. It gives escobas still to come, and the chance of each prize."""

    def __init__(self, weights: Sequence[Floats], biases: Sequence[Floats]) -> None:
        self.weights = list(weights)
        self.biases = list(biases)

    def activations(self, rows: Rows) -> list[Floats]:
        """The inputs, each hidden layer, and the outputs."""
        layers = [np.multiply(rows[:, :INPUTS], np.float32(1 / features.ONE), dtype=np.float32)]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            layer = layers[-1] @ weights
            layer += biases
            layers.append(layer if weights is self.weights[-1] else np.maximum(layer, 0, out=layer))
        raw = layers[-1]
        layers[-1] = 0.5 + 0.5 * np.tanh(0.5 * raw)  # the logistic function, with no overflow
        layers[-1][:, :: len(KINDS)] = raw[:, :: len(KINDS)]
        return layers

    def forecast(self, rows: Rows, sides: int) -> Forecasts:
        """For rows that describe the position after each move."""
        outputs = self.activations(rows)[-1]
        forecasts = outputs.reshape(len(rows), -1, len(KINDS))[:, :sides]
        forecasts[:, :, 0] += escobas_in(rows, sides)
        return forecasts


def rows_of(positions: list[Position]) -> Rows:
    """The features of positions, each as the seat that has just moved sees it."""
    return np.frombuffer(features.rows(positions), np.uint8).reshape(-1, features.WIDTH)


def escobas_in(rows: Rows, sides: int) -> Rows:
    """The escobas already made, by [row, side]."""
    return rows[:, features.ESCOBAS : features.ESCOBAS + sides] // features.ESCOBA


def final_points(endings: Sequence[Position], side: int) -> Forecasts:
    """The points of rounds that are over, with sides counted from `side`."""
    rules = endings[0].variant.rules
    by_side = chain.from_iterable(round_points(e.final_piles(), e.escobas, rules) for e in endings)
    points = np.fromiter(chain.from_iterable(by_side), np.float32)
    return np.roll(points.reshape(len(endings), rules.sides, -1)[:, :, :-1], -side, axis=1)


def leads(forecasts: Forecasts) -> Floats:
    """The mover's points less the mean of its rivals'."""
    lead: Floats = forecasts.reshape(len(forecasts), -1) @ _lead_weights(forecasts.shape[1])
    return lead


@cache
def _lead_weights(sides: int) -> Floats:
    return np.repeat(np.array([1] + [-1 / (sides - 1)] * (sides - 1), np.float32), len(KINDS))


def network_name(rules: Rules) -> str:
    """The usual game has a network to itself, and all the others share one."""
    usual = (rules.players, rules.capture, rules.sevens) == (2, "hand", "most")
    return "usual" if usual else "general"


def network_for(rules: Rules) -> Network:
    """The shipped network for these rules, or the one in the file that ARENA_WEIGHTS names."""
    return load(environ.get("ARENA_WEIGHTS") or SHIPPED, network_name(rules))


@cache
def load(path: Path | str, name: str) -> Network:
    """One network of a file that `save` wrote."""
    try:
        with np.load(path) as file:
            layers = range(sum(key.startswith(f"{name}.weights") for key in file))
            weights = [file[f"{name}.weights{layer}"].astype(np.float32) for layer in layers]
            biases = [file[f"{name}.biases{layer}"].astype(np.float32) for layer in layers]
    except PermissionError:  # a sandbox withholds it, and the referee knows these words
        raise
    except (OSError, EOFError, ValueError, TypeError, KeyError, BadZipFile):
        weights = []
    if not weights or len(weights[0]) != INPUTS:
        raise ArenaError(
            "not_coach_weights",
            "{file} cannot be read as the coach's weights. Unset ARENA_WEIGHTS, or train them "
            "with: python -m arena.coach.train FILE",
            file=str(path),
        )
    return Network(weights, biases)


def save(path: Path, networks: dict[str, Network]) -> None:
    """At half precision, which plays the same."""
    arrays = {
        f"{name}.{part}{layer}": array.astype(np.float16)
        for name, network in networks.items()
        for part, layers in (("weights", network.weights), ("biases", network.biases))
        for layer, array in enumerate(layers)
    }
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
