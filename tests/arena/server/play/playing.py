"""Plays a friendly in a browser, as a person would."""

from playwright.sync_api import expect

SETTLED = "#friendly:is([data-state=your_turn], [data-state=scored], [data-state=over])"


def state(page):
    """Wait until the person has something to do, and say what."""
    return page.locator(SETTLED).get_attribute("data-state")


def as_the_api_has_it(page):
    origin, _, path = page.url.partition("?")[0].rpartition("/play/")
    return page.request.get(f"{origin}/play/{path}/state?since=999999").json()["game"]


def pick(page, move, press="dispatch"):
    """`press` may be click or tap; dispatching costs far less."""
    for card in move.replace(":", "+").split("+"):
        button = page.locator(f".pick[value='{card}']")
        if button.get_attribute("aria-pressed") == "false":
            button.dispatch_event("click") if press == "dispatch" else getattr(button, press)()


def play_to_the_end(page):
    """Always the first legal move. Returns the scores that the page shows."""
    page.check("#hurry")
    while (now := state(page)) != "over":
        if now == "your_turn":
            pick(page, as_the_api_has_it(page)["legal_moves"][0])
        page.dispatch_event("#send" if now == "your_turn" else "#go-on", "click")
    expect(page.locator("#review")).to_be_visible()
    return [int(score) for score in page.locator("#scores td").all_inner_texts()]
