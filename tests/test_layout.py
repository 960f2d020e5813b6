"""What import-linter cannot hold of the server's layout."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import arena.server

SERVER = Path(arena.server.__file__).parent


def test_no_file_of_the_server_is_in_a_cycle():
    graph = grimp.build_graph("arena", "workers", cache_dir=None)
    own = [name for name in graph.modules if name.startswith(("arena.server", "workers"))]
    imports = {name: graph.find_modules_directly_imported_by(name) for name in own}
    assert "arena.server.core.database" in imports["arena.server.core.locks"]
    TopologicalSorter(imports).prepare()  # raises with the cycle


def test_only_queries_and_the_core_send_sql():
    sends = re.compile(r"\.(execute|cursor)\(")
    files = [file for file in SERVER.rglob("*.py") if sends.search(file.read_text("utf-8"))]
    places = [file.relative_to(SERVER).with_suffix("").parts for file in files]
    outside = {place[0] for place in places if "queries" not in place}
    assert outside == {"core"}
