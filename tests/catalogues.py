"""Finds all text in the source. `python -m tests.catalogues` brings the .po files in line with it.

It adds what is new, with no Spanish yet; removes what is unused; and sorts. The Spanish of a
reworded message is kept, and marked fuzzy until someone has checked it.
"""

import ast
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import escape, read_po
from typer.main import get_command

from arena.cli.help import help_texts
from arena.cli.main import app
from arena.i18n.catalogues import FOLDER
from arena.i18n.stored import SENTENCES
from arena.kit.new import MAIN_FILES
from arena.kit.new import templates as starter_templates
from arena.kit.prose import prose_in
from arena.server.core.config.schemas import Config

ROOT = Path(__file__).parents[1]


class Text(NamedTuple):
    context: str
    english: tuple[str, ...]
    """With its plural, if it has one."""


@cache
def modules():
    packages = ("arena", "referee", "workers")
    paths = sorted(path for package in packages for path in (ROOT / package).rglob("*.py"))
    return {path.relative_to(ROOT): ast.parse(path.read_text("utf-8")) for path in paths}


def called(node):
    """The name of the function, if this is a call."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", None) or getattr(function, "attr", "")


def is_message(node):
    return called(node) == "Message" or called(node).endswith("Error")


def texts_of(node):
    """What a call puts in the catalogue."""
    name, args = called(node), getattr(node, "args", [])
    if not (is_message(node) or name in ("_", "ngettext", "pgettext", "terms")):
        return []
    if name == "terms":  # long lists are packed, as `*("a", "b")`
        args = [inner for each in args for inner in ast.walk(each)]
    strings = [each.value for each in args if isinstance(getattr(each, "value", None), str)]
    if name in ("_", "ngettext"):
        return [Text("", tuple(strings))] if strings else []
    if name in ("pgettext", "terms"):
        return [Text(strings[0], (each,)) for each in strings[1:]]
    return [Text(strings[0], tuple(strings[1:]))] if len(args) == len(strings) > 1 else []


@cache
def used():
    """Each text, with the catalogues that could hold it: one for each feature or package."""
    found = defaultdict(set)
    for path, tree in modules().items():
        for node in ast.walk(tree):
            for text in texts_of(node):
                found[text].add(_part(path))
    templates = [("**/templates/**.html", "jinja2")]
    for file, _, english, _, context in extract_from_dir(ROOT / "arena", templates):
        found[Text(context or "", _forms(english))].add(_part(Path("arena", file)))
    for _, name, english in help_texts(get_command(app)):
        found[Text("metavar" if name == "metavar" else "", (english,))].add("help")
    for field in Config.model_fields.values():
        found[Text("", (field.description,))].add("help")
    for language in MAIN_FILES:
        for file, text in starter_templates(language).items():
            for english in prose_in(file, text):
                found[Text("starter", (english,))].add("kit")
    for sentence in SENTENCES:
        found[Text("sentence", (sentence,))].add("i18n")
    return found


def translated():
    """Each entry of the Spanish: its catalogue, text, forms and whether it is fuzzy."""
    for file in sorted((FOLDER / "es").glob("*.po")):
        with file.open("rb") as source:
            for entry in read_po(source, abort_invalid=True):
                if entry.id:
                    text = Text(entry.context or "", _forms(entry.id))
                    yield file.stem, text, _forms(entry.string), entry.fuzzy


def update(known):
    """Write the catalogues anew from these entries."""
    same = {text: (part, forms, fuzzy) for part, text, forms, fuzzy in known if all(forms)}
    reworded = {text.context: same[text][1] for text in same.keys() - used().keys()}
    contexts = [text.context for text in used()]
    files = defaultdict(list)
    for text, parts in sorted(used().items()):
        part, forms, fuzzy = same.get(text, (None, (), False))
        if not forms and contexts.count(text.context) == 1 and text.context in reworded:
            forms, fuzzy = reworded[text.context], True
        part = part if part in parts else min(parts)
        files[part].append(_entry(text, forms, fuzzy))
        if fuzzy or not forms:
            print(f"{part}.po: {'check' if fuzzy else 'translate'} {escape(text.english[0])}")
    for file in (FOLDER / "es").glob("*.po"):
        file.unlink()
    for part, entries in files.items():
        (FOLDER / "es" / f"{part}.po").write_text("\n".join(entries), "utf-8")


def _entry(text, forms, fuzzy):
    """With no wrapping and no line numbers, which would make edits conflict."""
    first, second = (*forms, "", "")[:2]
    rows = {"msgctxt": text.context} if text.context else {}
    rows["msgid"] = text.english[0]
    if len(text.english) == 1:
        rows["msgstr"] = first
    else:
        rows |= {"msgid_plural": text.english[1], "msgstr[0]": first, "msgstr[1]": second}
    return "#, fuzzy\n" * fuzzy + "".join(f"{key} {escape(row)}\n" for key, row in rows.items())


def _forms(text):
    return (text,) if isinstance(text, str) else tuple(each for each in text if each is not None)


def _part(path):
    """The feature, or else the package."""
    folders = path.parent.parts
    return next((each for each in folders if each not in ("arena", "server")), folders[-1])


if __name__ == "__main__":
    update(list(translated()))
