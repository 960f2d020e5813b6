"""Commands about participants, signing in and the arena's settings."""

import typer

app = typer.Typer()
