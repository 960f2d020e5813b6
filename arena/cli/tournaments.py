"""Commands that run tournaments and read their results."""

import typer

app = typer.Typer()
