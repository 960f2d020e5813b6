"""The packages that hosting needs, which an author's install leaves out."""

import shlex
import sys
from importlib.metadata import Distribution, distribution, distributions
from importlib.util import find_spec

from packaging.requirements import Requirement

from arena.words.errors import ArenaError


def require_server() -> None:
    """Raises, with the line that installs them, unless all are here."""
    installed = distribution("escoba-arena")
    if all(any(distributions(name=name)) for name in packages_of(installed, "server")):
        return
    installer = "pip" if find_spec("pip") else "uv pip"  # what uv made has no pip
    # This very copy has that version, so only the extra's packages come from an index.
    wanted = f"escoba-arena[server]=={installed.version}"
    raise ArenaError(
        "server_not_installed",
        "Hosting an arena needs the server's packages. This installs them:\n  {line}",
        line=f"{shlex.quote(sys.executable)} -m {installer} install {shlex.quote(wanted)}",
    )


def packages_of(installed: Distribution, extra: str) -> list[str]:
    """The names of those that an extra adds on this machine."""
    return [
        each.name
        for each in map(Requirement, installed.requires or ())
        if each.marker
        and each.marker.evaluate({"extra": extra})
        and not each.marker.evaluate({"extra": ""})
    ]
