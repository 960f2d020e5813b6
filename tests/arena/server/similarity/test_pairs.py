"""What makes two bots a pair, from their files and their answers."""

import io
import zipfile
from functools import partial
from importlib.resources import files
from random import Random

import numpy as np
import pytest

from arena.bots.samples import SAMPLE_FOLDER
from arena.kit.new import PYTHON_STARTER
from arena.server.similarity import shipped
from arena.server.similarity.code import read_code
from arena.server.similarity.pairs import Comparison, Work
from arena.server.similarity.positions import NO_ANSWER, POSITIONS, positions
from arena.server.similarity.sources import earlier_work
from referee.messages import MessageError
from referee.rules import Rules

RULES = Rules()
STARTER = PYTHON_STARTER.read_text()
OWN = """
def risk(turn, move):
    left = [card for card in turn.table if card not in move.takes]
    need = 15 - sum(card.value for card in left)
    if not left or need > 10:
        return 0.5
    counts = {value: 0 for value in range(1, 11)}
    for card in turn.unseen:
        counts[card.value] += 1
    return counts.get(need, 0) / max(len(turn.unseen), 1) * (2 if "oros" in str(left) else 1)
"""
DISGUISED = '# mine\n"""Mine."""\n' + OWN.replace("left", "mesa").replace("0.5", "0.7")
OTHER = """
class Memory(dict):
    def __missing__(self, key):
        while len(self) >= 100:
            del self[next(iter(self))]
        try:
            self[key] = sorted(key, reverse=True)[::2]
        except TypeError as error:
            raise KeyError(f"{key}") from error
        return self[key] or [None, *key]
"""


def work(name, code="", answers=b"", authors=None, **data):
    contents = {"bot.py": code.encode(), **{k.replace("_", "."): v for k, v in data.items()}}
    found = {key: (len(each), partial(io.BytesIO, each)) for key, each in contents.items()}
    return Work(name, read_code(found), answers, authors or [name])


def flagged(*bots):
    compared = Comparison(bots, [], RULES)
    pairs = (compared.pair(*at) for at in compared.pairs())
    return {(pair.a, pair.b) for pair in pairs if pair.flagged}


def whims(seed):
    rng = Random(seed)
    return bytes(rng.randrange(len(each.outcomes)) for each in positions(RULES))


def test_a_copy_is_found_under_new_names_numbers_and_padding_and_its_lines_are_marked():
    bots = work("a", STARTER + OWN), work("b", OTHER + DISGUISED), work("c", STARTER)
    assert flagged(*bots) == {("a", "b")}
    [shown] = Comparison(bots, [], RULES).evidence(0, 1).b_files
    marked = [line for line, is_shared in shown.lines() if is_shared]
    assert marked == DISGUISED.splitlines()[3:]


def test_what_the_starter_a_sample_or_much_of_the_class_has_is_no_evidence():
    assert not flagged(work("a", STARTER), work("b", STARTER), work("c", STARTER + OTHER))
    assert not flagged(*(work(name, OWN + f"# {name}") for name in "abcdef"))
    sample = (SAMPLE_FOLDER / "search" / "bot.py").read_text()
    assert flagged(work("a", sample), work("b", sample)) == {("a", "search"), ("b", "search")}


def test_bots_with_an_author_in_common_are_no_pair():
    assert not flagged(work("a", OWN, authors=["Ana", "Bo"]), work("b", OWN, authors=["Bo"]))


def test_data_is_known_under_any_name_and_so_are_the_shipped_networks_saved_again():
    table = Random(1).randbytes(2000)
    with np.load(files("arena.coach") / "weights.npz") as networks:
        np.savez(saved := io.BytesIO(), *networks.values())
    bots = [work("a", q_bin=table), work("b", mine_dat=table), work("c", w_npz=saved.getvalue())]
    bots += [work(name, LICENSE=table) for name in "de"]
    assert flagged(*bots) == {("a", "b"), ("c", "learned")}


def test_play_finds_a_copy_with_no_code_in_common_even_if_it_thinks_long_or_faults():
    slow = whims(1)[:150] + bytes([NO_ANSWER] * 50)
    bots = [work(str(seed), answers=whims(seed)) for seed in range(1, 9)]
    bots.append(work("copy", answers=slow))
    assert flagged(*bots) == {("1", "copy")}
    shown = Comparison(bots, [], RULES).evidence(0, 8)
    assert (shown.play, shown.agreed, shown.answered) == (1, 150, 150)
    assert shown.rare_moves[0].others == 0
    assert all(each.move.split(":")[0] in each.hand.split() for each in shown.rare_moves)


def test_to_play_as_a_starter_or_as_many_others_is_no_evidence():
    starter = shipped.answers_of("starter", RULES)
    assert not flagged(work("a", answers=starter), work("b", answers=starter))
    assert not flagged(*(work(name, answers=bytes(POSITIONS)) for name in "abcdef"))
    sample = shipped.answers_of("heuristic", RULES)
    assert flagged(*(work(n, answers=sample) for n in "ab")) == {(n, "heuristic") for n in "ab"}


def test_one_move_changed_is_not_the_same_play():
    *first, last = shipped.answers_of("starter", RULES)
    assert list(shipped.playing_like(bytes([*first, last]), RULES)) == ["starter"]
    assert list(shipped.playing_like(bytes([*first, not last]), RULES)) == []


def zipped(*names):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, OWN.replace("\n", "\r\n").encode("utf-16"))
    return content.getvalue()


@pytest.mark.parametrize("top", ["", "2029/"])
def test_earlier_work_is_each_folder_or_lone_file(top):
    found = earlier_work(zipped(f"{top}ana/src/bot.py", f"{top}bo.py", "__MACOSX/._bo.py"))
    assert {name: code.texts for name, code in found.items()} == {
        "ana": {"src/bot.py": OWN},
        "bo.py": {"bo.py": OWN},
    }


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "earlier_work_unreadable"),
        (zipped("a/notes.txt"), "earlier_work_empty"),
        (zipped("ana/bot.py", "bo/bot.zip"), "earlier_work_packed"),
    ],
    ids=["empty", "no code", "packed"],
)
def test_earlier_work_that_cannot_be_compared_is_refused(content, code):
    with pytest.raises(MessageError) as refusal:
        earlier_work(content)
    assert refusal.value.message.code == code
