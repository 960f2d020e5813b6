"""Write has an editor and a file in one form, and Enter presses the editor's button."""

import io
import re
import zipfile
from html import unescape

import pytest

from arena.server.bots import actions as bots
from tests.arena.server.tournaments import test_results
from tests.stored import ORGANISER

site = test_results.site


@pytest.mark.parametrize(
    ("typed", "chosen", "button", "handed_in"),
    [
        ("", True, {"source": "editor"}, "# the file"),
        ("# typed", True, {"source": "editor"}, None),
        ("# typed", True, {}, "# the file"),
        ("# typed", False, {"source": "editor"}, "# typed"),
    ],
)
def test_a_chosen_file_is_never_passed_over(site, typed, chosen, button, handed_in):
    page = site.get("/submit?new=1").text
    fields = dict(re.findall(r'<input type="hidden" name="(.*?)" value="(.*?)"', page))
    starter = unescape(re.search(r"<textarea.*?>\n(.*?)</textarea>", page, re.DOTALL)[1])
    fields |= {"name": "sota", "code": (starter + typed).replace("\n", "\r\n"), **button}
    answer = site.post(
        "/submit",
        data=fields,
        files={"file": ("mine.py", b"# the file") if chosen else ("", b"")},
        headers={"Referer": "http://testserver/submit?new=1"},
    )
    if handed_in:
        stored = zipfile.ZipFile(io.BytesIO(b"".join(bots.read_code(ORGANISER, "sota", 1))))
        assert stored.read("bot.py").decode().endswith(handed_in)
    else:
        assert "You chose mine.py and also changed the code" in answer.text and typed in answer.text
        assert "sota" not in [bot.name for bot in bots.own_bots(ORGANISER)]
