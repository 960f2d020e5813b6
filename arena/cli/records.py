"""Commands that read game records: verify, replay."""

import typer

app = typer.Typer()
