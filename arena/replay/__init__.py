"""Shows a recorded game, in a terminal or a browser.

`frames` turns a record into pictures of the table, and `narration` puts each into words. `terminal`
prints them; `page` hands them to the viewer in `static/`, which knows no rules. `cards` is the art.
"""
