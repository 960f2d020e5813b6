"""Commands about submitted bots."""

import typer

app = typer.Typer()
