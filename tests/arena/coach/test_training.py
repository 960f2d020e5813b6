import subprocess
import sys

import numpy as np
import pytest

from arena.coach.features import ONE, WIDTH
from arena.coach.network import INPUTS, SHIPPED, Network
from arena.coach.training import gradients, train
from arena.sdk import Game, Rules, play
from arena.words.errors import ArenaError
from sample_bots.learned import bot as learned


def test_gradients_are_those_of_the_loss():
    draws = np.random.default_rng(1)
    weights = [draws.normal(0, 0.1, shape) for shape in ((INPUTS, 6), (6, 10))]
    network = Network(weights, [draws.normal(0, 0.1, 6), np.zeros(10)])
    rows, targets = draws.integers(ONE, size=(4, WIDTH), dtype=np.uint8), draws.random((4, 10))

    def loss():
        outputs = network.activations(rows)[-1]
        losses = -np.log(np.abs(outputs)) * targets - np.log(np.abs(1 - outputs)) * (1 - targets)
        losses[:, ::5] = (outputs - targets)[:, ::5] ** 2 / 2
        return losses.sum() / len(rows)

    found = gradients(network, rows, targets)
    for parameter, gradient in zip(network.weights + network.biases, found, strict=True):
        step, before = 1e-6 * draws.normal(size=parameter.shape), loss()
        parameter += step
        assert loss() - before == pytest.approx((gradient * step).sum(), rel=0.01)


@pytest.mark.parametrize("content", [None, b"", b"text", SHIPPED.read_bytes()[:5000]], ids=range(4))
def test_weights_that_cannot_be_read_are_named(tmp_path, monkeypatch, content):
    if content is not None:
        (tmp_path / "mine.npz").write_bytes(content)
    monkeypatch.setenv("ARENA_WEIGHTS", str(tmp_path / "mine.npz"))
    with pytest.raises(ArenaError, match=r"mine\.npz cannot be read .* Unset ARENA_WEIGHTS"):
        learned.choose(Game(seed=1).turn())


def test_a_seed_repeats_the_training():
    first, second = (train("general", 128, 1, lambda rounds: None) for _ in range(2))
    assert np.array_equal(first.weights[0], second.weights[0])


@pytest.mark.slow
def test_the_command_trains_from_nothing_a_player_that_beats_chance(tmp_path, monkeypatch):
    file = tmp_path / "my weights.npz"
    command = [sys.executable, "-m", "arena.coach.train", file, "--rounds", "1000"]
    subprocess.run(command, check=True, capture_output=True)
    monkeypatch.setenv("ARENA_WEIGHTS", str(file))
    choosers = [learned.choose, lambda turn: turn.rng.choice(turn.legal_moves)]
    assert play(choosers, 60, Rules(target=5), seed=1).lead[0] > 0.7
