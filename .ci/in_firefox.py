"""The part of check-desktop that drives Firefox: in_firefox.py FOLDER LINK CARDS REPLAY."""

import base64
import socket
import sys
from pathlib import Path

from marionette_driver import Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

folder, link, cards, replay = sys.argv[1:]
PASSWORD = "sota-caballo-rey"
BOT = "from arena.sdk import run\nrun(lambda turn: turn.legal_moves[0])\n"


def find(selector):
    return firefox.find_element("css selector", selector)


def wait_for(selector, text=""):
    script = "return document.querySelector(arguments[0])?.textContent.includes(arguments[1])"
    Wait(firefox, 40).until(
        lambda _: firefox.execute_script(script, [selector, text]), message=selector
    )


def photograph(name):
    Path(folder, f"{name}.png").write_bytes(base64.b64decode(firefox.screenshot()))


def hand_in(code):
    wait_for(".gutter div")
    find("#code").clear()
    find("#code").send_keys(code)
    find("button[name=source]").click()


def student():
    firefox.navigate(link)
    wait_for("#by-link[open] label[hidden]")
    for name in ("new_password", "repeated"):
        find(f"[name={name}]").send_keys(PASSWORD)
    find("#by-link button").click()
    wait_for("h1", "Begoña")
    editor = link.partition("/sign-in")[0] + "/submit"
    firefox.navigate(editor)
    hand_in("import nope\n")
    wait_for("#verdict", "No module named 'nope'")
    photograph("rejected")
    firefox.navigate(editor)
    photograph("editor")
    hand_in(BOT)
    wait_for("#verdict .badge.active")
    photograph("passed")


def single_file():
    firefox.navigate(Path(replay).as_uri())
    wait_for("#table-cards svg")
    find("body").send_keys(Keys.END)
    wait_for("#chances circle")
    find("body").send_keys(Keys.HOME, "m")
    wait_for("#why", ".")
    photograph("replay")


def print_cards():
    firefox.navigate(Path(cards).as_uri())
    printed = firefox._send_message("WebDriver:Print", {}, key="value")
    Path(folder, "cards.pdf").write_bytes(base64.b64decode(printed))


with socket.create_server(("127.0.0.1", 0)) as free:
    port = free.getsockname()[1]
firefox = Marionette(bin="/usr/bin/firefox-esr", port=port, headless=True, gecko_log="firefox.log")
try:
    firefox.start_session()
    firefox.set_window_rect(width=1280, height=900)
    student()
    single_file()
    print_cards()
finally:
    photograph("last")
    firefox.cleanup()
    firefox = None  # it cannot clear its profile away while Python is exiting
