"""Commands that play on this machine, with no server: match, compare."""

import typer

app = typer.Typer()
