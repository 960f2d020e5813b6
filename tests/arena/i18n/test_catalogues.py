import ast
import re
from collections import Counter
from pathlib import Path

import pytest
from typer.main import get_command

from arena.cli.help import help_texts
from arena.cli.main import app
from arena.i18n.catalogues import english_of
from tests.catalogues import called, is_message, modules, texts_of, translated, used

MEND = "Run `python -m tests.catalogues`, and write the Spanish that it asks for."
MARK = re.compile(r"%\(\w+\)s|\{\w+(?::[^}]*)?\}|<(?:command|page)[^>]*>")


def marks(text):
    return set(MARK.findall(text))


def names(*texts):
    return set(re.findall(r"\{(\w+)[:}]", " ".join(texts)))


def test_every_text_has_its_spanish_and_no_entry_is_left_over():
    entries = list(translated())
    assert sorted(text for _, text, _, _ in entries) == sorted(used()), MEND
    for _, text, forms, fuzzy in entries:
        assert all(forms) and not fuzzy, f"{text}: {MEND}"
        assert list(map(marks, forms)) == list(map(marks, text.english)), text


def calls():
    for path, tree in modules().items():
        for node in ast.walk(tree):
            if called(node):
                yield f"{path}:{node.lineno}", node


def test_a_code_has_one_english_and_each_placeholder_its_argument():
    messages = set()
    for place, node in calls():
        is_machinery = place.startswith(("referee/messages", "arena/i18n"))
        if called(node) in ("Message", "_", "ngettext") and not is_machinery:
            assert texts_of(node), f"{place}: spell the text out"
        if is_message(node):
            messages.update(texts_of(node))
        given = {keyword.arg for keyword in node.keywords}
        if texts_of(node) and given and None not in given:  # with none, they are given later
            assert names(*texts_of(node)[0].english) <= given, place
    contexts = Counter(text.context for text in used())
    assert [text for text in messages if contexts[text.context] > 1] == []


def test_what_a_release_stored_keeps_its_code_and_its_placeholders():
    """Move a message that nothing makes any more to `arena.i18n.stored.RETIRED`."""
    for line in Path(__file__).with_name("stored_codes.txt").read_text().splitlines()[1:]:
        code, *arguments = line.split()
        assert english_of(code) and names(*english_of(code)) >= set(arguments), code


def test_no_throwaway_variable_hides_gettext():
    for path, tree in modules().items():
        imports = [each.name for each in ast.walk(tree) if isinstance(each, ast.alias)]
        for function in ast.walk(tree) if "_" in imports else ():
            if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
                uses = [each for each in ast.walk(function) if getattr(each, "id", "") == "_"]
                assert len({type(each.ctx) for each in uses}) < 2, f"{path}: {function.name}"


PRINTING = {"say", "note", "print", "input", "prompt", "confirm", "getpass", "show_table"}
DECLARING = {"Option", "Argument", "Typer", "command", "callback", "add_typer", "_format", "_port"}
"""Their text is help, which `used` reads from the commands themselves."""
ONLY_PRINTS = ("arena/cli/", "arena/kit/play.py", "arena/replay/terminal.py")
NO_COMMANDS = ("arena/sdk/", "arena/bots/lines/", "arena/coach/train.py", "arena/cli/help.py")
NOT_PROSE = re.compile(
    r"Bearer|Accept-Language|Authorization|Content-Type|Ctrl-C|Demo|greedy|escoba-arena|`?arena .*"
)


def bare_english(node, everywhere, is_printed=False):
    """Any word that is printed as it stands; and `everywhere`, any string that reads as prose."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        text = re.sub(r"\S*[=_./]\w\S*|\S+=", "", node.value).strip()  # variables and files
        is_word = is_printed and re.search(r"[a-z]{2}", text)
        is_prose = everywhere and re.search(r"\b[A-Z][a-z]+\b|[a-z]{2},? [a-z]{2}", text)
        if (is_word or is_prose) and not NOT_PROSE.fullmatch(text):
            yield node.lineno, node.value
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or called(node) in (*DECLARING, "TypeVar"):
        return
    if isinstance(node, ast.Call | ast.Compare):
        is_method = isinstance(getattr(node, "func", None), ast.Attribute)
        is_printed = called(node) in PRINTING and not (is_method and called(node) == "note")
    for field, children in ast.iter_fields(node):
        if field in ("annotation", "returns", "slice") or (field == "args" and texts_of(node)):
            continue
        for child in children if isinstance(children, list) else [children]:
            if isinstance(child, ast.AST) and getattr(child, "arg", "") != "style":
                yield from bare_english(child, everywhere, is_printed)


def test_no_command_prints_bare_english():
    helps = {english for _, name, english in help_texts(get_command(app)) if name != "metavar"}
    commands = set(get_command(app).commands)
    found = [
        f"{path}:{line}: {text}"
        for path, tree in modules().items()
        if not path.as_posix().startswith(NO_COMMANDS)
        for line, text in bare_english(tree, path.as_posix().startswith(ONLY_PRINTS))
        if not any(text == each or (len(text) > 20 and text in each) for each in helps)
        and not (len(text.split()) > 1 and set(text.split()) <= commands)
    ]
    assert found == []


@pytest.mark.parametrize(
    ("source", "is_bare"),
    [
        ('say(f"{count} games")', True),
        ('console.print("done" if ready else "")', True),
        ('headers = ["Owner"]', True),
        ('say(_("{state}.", state="not yet"))', True),
        ('say(_("{count} games", count=row["games"]))', False),
        ('raise UsageError("no_bot", "There is no bot.")', False),
    ],
)
def test_bare_english_is_found(source, is_bare):
    assert bool(list(bare_english(ast.parse(source), everywhere=True))) == is_bare
