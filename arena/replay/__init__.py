"""Shows a recorded game, in a terminal or a browser.

`frames` plays a record through the rules, and `narration` puts it into words. `terminal` prints the
result; `page` hands it to the card table in `static/`, which knows no rules. `cards` draws the deck.
"""
