"""A lone file plays beside its neighbours, and is handed in without them."""

import ast
import sys
from pathlib import Path

from arena.bots.errors import BotError

_ALWAYS_THERE = sys.stdlib_module_names | {"arena", "referee", "numpy", "grpc"}


def refuse_if_it_needs_neighbours(script: Path) -> None:
    """Only imports at the top level count: one under `try` or `if` may be optional."""
    try:
        statements = ast.parse(script.read_bytes()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # its trial will show where
        return
    modules = [each.module or "" for each in statements if isinstance(each, ast.ImportFrom)]
    modules += [n.name for each in statements if isinstance(each, ast.Import) for n in each.names]
    for name in sorted({module.partition(".")[0] for module in modules} - _ALWAYS_THERE - {""}):
        beside = script.with_name(name)
        if beside.with_suffix(".py").is_file() or any(beside.glob("*.py")):
            folder = str(script.parent)
            raise BotError(
                "needs_neighbours",
                "{file} imports {module}, which lies beside it and would be left behind. Submit "
                "the whole folder, {folder}.",
                file=script.name,
                module=name,
                folder=folder,
            )
