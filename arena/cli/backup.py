"""Commands that save and restore all that an arena stores."""

import typer

app = typer.Typer()
