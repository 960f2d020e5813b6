"""The `arena` command. Each module holds a few related commands in a Typer `app`.

A command imports what it needs inside its function, so that `arena --help` stays quick and an
author's commands never load the servers' POSIX-only code.
"""
