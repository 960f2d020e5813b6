"""Commands that run the arena: up, down, status, and each part alone."""

import typer

app = typer.Typer()
