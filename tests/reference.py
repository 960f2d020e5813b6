"""`python -m tests.reference` writes docs/reference.md from the commands' help and the settings."""

import json
from pathlib import Path

import typer

from arena.cli.main import app
from arena.server.core.config.schemas import Config, Terms

PAGE = Path(__file__).parents[1] / "docs/reference.md"
_TERMS = [f"--{name.replace('_', '-')}" for name in Terms.model_fields]
_TEXT = """\
# Commands and settings

`python -m tests.reference` writes this page from the code.

## Commands

`arena COMMAND --help` explains each option, with an example. Most take [`--json`](api.md).
`TERMS` stands for the [rule options](rules.md#options), `--move-time` and `--bank`.
`arena --install-completion` sets up your shell.

| Command | Does |
| --- | --- |
{commands}

## Settings

Change one with `arena config KEY VALUE`, or under **Organiser → Settings**. The rules and the clock
are those of trials, the ladder and new tournaments.

| Setting | Default | Meaning |
| --- | --- | --- |
{settings}
"""


def leaves(group=None, path=()):
    """Every command that can be run, with the words that name it."""
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from leaves(command, (*path, name))
        else:
            yield (*path, name), command


def _row(*cells):
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def _command(path, command):
    arguments, options = [], []
    for each in command.params:
        if each.param_type_name == "argument":
            word = (each.metavar or each.name.upper()) + ("..." if each.nargs == -1 else "")
            arguments.append(word if each.required else f"[{word}]")
        elif not each.hidden and each.opts != ["--json"]:
            options.append("/".join([each.opts[0], *each.secondary_opts]))
    if set(_TERMS) <= set(options):
        options = [*(each for each in options if each not in _TERMS), "TERMS"]
    usage = f"`{' '.join([*path, *arguments])}`" + (f" `{' '.join(options)}`" if options else "")
    return _row(usage, command.help.split("\n\n")[0])


def _setting(name, field):
    default = "none" if field.default in (None, "") else json.dumps(field.default).strip('"')
    return _row(f"`{name}`", default, field.description)


def page():
    return _TEXT.format(
        commands="\n".join(_command(*each) for each in sorted(leaves())),
        settings="\n".join(_setting(*each) for each in Config.model_fields.items()),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
