import re
from dataclasses import replace

import pytest

from arena.bots.allowance import Allowance
from arena.bots.contents import SizeLimits
from arena.bots.program import program_of
from arena.bots.source import open_source
from referee.links.hosted import Hosted
from tests.matches import faults, honest, play, told
from tests.referee.launch.test_sandbox import sandboxed
from tests.uploads import folder_of

pytestmark = pytest.mark.needs("g++")
MANIFEST = 'protocol = "lines"\nbuild = "g++ -pthread -o bot bot.cpp"\ncommand = "./bot"'
DIVER = """
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
long depth;
int dive(long left) {
    volatile char frame[200] = {1};
    return left ? dive(left - 1) + frame[0] : 0;
}
void* rest(void*) { pause(); return 0; }
void* dive_apart(void*) { dive(depth); return 0; }
int main(int count, char** words) {
    depth = atol(words[1]);
    pthread_t thread;
    for (int i = 0; i < 64; i++) if (pthread_create(&thread, 0, rest, 0)) return 1;
    for (char line[4096]; fgets(line, sizeof line, stdin); depth = 0) {
        if (count == 2) dive(depth);
        else pthread_create(&thread, 0, dive_apart, 0), pthread_join(thread, 0);
        puts(strtok(strstr(line, "legal=") + 6, ","));
        fflush(stdout);
    }
}"""


def diving(tmp_path, *arguments):
    launcher = sandboxed(memory_mb=200)
    folder = folder_of(tmp_path, {"bot.toml": MANIFEST, "bot.cpp": DIVER})
    with open_source(folder, SizeLimits()) as source:
        program = program_of(source, "diver", print, Allowance(launcher.sandbox))
    diver = Hosted(replace(program, command=[*program.command, *arguments]), launcher)
    return play(diver, honest(), target=1, clock=(1, 20), restarts=1)


def test_the_stack_may_use_the_bots_memory_beside_many_threads(tmp_path):
    assert not faults(diving(tmp_path, "400000"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["-1"], "stack overflowed: .* 200 MB"), (["-1", "in a thread"], "SIGSEGV.* overflow of a")],
)
def test_an_overflow_is_named(tmp_path, arguments, words):
    assert re.search(words, told(diving(tmp_path, *arguments)))
