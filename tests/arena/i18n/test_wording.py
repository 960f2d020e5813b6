import os
import pickle
import subprocess
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from arena.i18n import link_of, word
from arena.i18n.catalogues import english_of
from referee.messages import Message, lines, sentences, verbatim


def stored(code, **arguments):
    return Message.from_json({"code": code, "arguments": arguments})


def made(code, **arguments):
    return Message(code, *english_of(code), **arguments)


NO_BOT = made("no_such_bot", name="{b} <page>", near=None)
CLOSED = made("submissions_closed", at=datetime(2030, 6, 1, 18, tzinfo=ZoneInfo("Europe/Madrid")))
FIRST_RELEASE = (
    "It forfeited a trial game (crash).\nHand: 5e 10o. Table: empty. Legal moves: 5e 10o.\n"
    "It ended with status 1 before it joined the referee. Its last output:\nKeyError: {0}"
)


@pytest.mark.parametrize(
    ("message", "language", "edge", "text"),
    [
        (NO_BOT, "en", "command", "No bot is named {b} <page>. `arena bots` lists them."),
        (NO_BOT, "es", "page", "Ningún bot se llama {b} <page>."),
        (
            CLOSED,
            "es",
            "page",
            "Las entregas se cerraron el 2030-06-01 18:00 CEST. "
            "Solo la organización puede darte más tiempo.",
        ),
        (made("these_can_play", bots=["a", "b"]), "en", "page", "These can play: a, b."),
        (
            made("pace_before", count=3, seconds=0.1),
            "es",
            "page",
            "Tardó 0,1 s por jugada en las 3 anteriores.",
        ),
        (made("pace_before", count=1, seconds=2), "en", "page", "It took 2 s for the move before."),
        (
            lines(verbatim("x"), None, sentences(verbatim("y"), verbatim("z"))),
            "es",
            "page",
            "x\ny z",
        ),
        (stored("of_a_later_release", count=2), "es", "page", "of_a_later_release count=2"),
        (Message.from_json(FIRST_RELEASE), "en", "page", FIRST_RELEASE),
        (
            Message.from_json(FIRST_RELEASE),
            "es",
            "page",
            "Perdió por falta una partida de prueba (crash).\n"
            "Mano: 5e 10o. Mesa: vacía. Jugadas legales: 5e 10o.\n"
            "Su proceso terminó con el código 1 antes de conectar con el árbitro. "
            "Lo último que escribió:\nKeyError: {0}",
        ),
    ],
)
def test_a_message_is_worded_for_its_reader_even_after_it_was_stored(message, language, edge, text):
    kept = Message.from_json(message.as_json())
    for each in (message, kept, pickle.loads(pickle.dumps(message))):
        assert word(each, language, edge) == text


def test_a_stored_message_reads_in_todays_words():
    kept = Message.from_json(Message("stream_ended", "As it was once worded.").as_json())
    assert [word(kept, "en"), word(kept, "es")] == ["Its stream ended.", "Su conexión terminó."]


def test_on_a_page_the_way_out_is_a_link():
    assert link_of(lines(verbatim("x"), NO_BOT), "es") == ("/bots", "Ver los bots")
    own = Message("example", "No. <command>Run it. <page /bots/{bot}>See {bot}", bot="a/ñ")
    assert link_of(own, "en") == ("/bots/a%2F%C3%B1", "See a/ñ")
    assert link_of(verbatim("x"), "es") is None


def run(language, *arguments):
    variables = os.environ | {"ARENA_LANGUAGE": language, "COLUMNS": "200"}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=variables, capture_output=True, encoding="utf-8")
    return done.stdout + done.stderr


def test_english_reads_no_catalogue():
    said = run("en", "-X", "importtime", "-m", "arena", "replay")
    assert "arena.i18n" in said and "babel" not in said


@pytest.mark.parametrize(
    ("arguments", "parts"),
    [
        (
            "match -h",
            ["Uso:", "Argumentos", "Reglas", "[por defecto: 200]", "Ejemplo: arena match"],
        ),
        ("matc", ["No existe la orden 'matc'. ¿Querías decir 'match'?"]),
        ("--gmes", ["No existe la opción --gmes"]),
        ("match a b --jobs 0", ["Valor no válido para '--jobs': Debe ser como mínimo 1"]),
        ("match greedy random --games 2 --no-sandbox", ["Victorias", ",0%", "Rango: los puestos"]),
    ],
)
def test_the_commands_speak_spanish(arguments, parts):
    said = run("es", "-m", "arena", *arguments.split())
    assert [part for part in parts if part not in said] == [], said
