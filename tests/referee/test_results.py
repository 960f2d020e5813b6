from arena.i18n import word
from referee.messages import Message
from referee.results import Tally, log_of


def test_a_log_has_the_bots_words_as_they_were_and_the_referees_in_the_readers_language():
    tallies = [
        Tally(log=["one\n", Message("connection_dropped", "Its connection dropped.")]),
        Tally(log=["  two\n"]),
    ]
    assert word(log_of(tallies, 1000), "es") == "one\n[árbitro] Se cortó su conexión.\n  two"
    assert log_of([Tally()], 1000) is None


def test_a_long_log_keeps_its_start_and_its_end():
    entries = [
        "start" + "x" * 900,
        *[Message("connection_dropped", "Its connection dropped.")] * 50,
        "y" * 900 + "end",
    ]
    kept = word(log_of([Tally(log=entries)], 1000), "en")
    assert kept.startswith("start") and kept.endswith("end") and "left out" in kept
    assert 800 < len(kept) <= 1000
