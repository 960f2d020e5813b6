"""The demo: the whole arena, end to end, in one command."""

import typer

app = typer.Typer()
