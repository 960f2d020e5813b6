"""Commands for writing a bot: new, play."""

import typer

app = typer.Typer()
