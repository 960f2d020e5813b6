"""The name of `arena up --domain`: how it is read, who can vouch for it, and where it leads."""

import re
import socket
from contextlib import suppress
from ipaddress import ip_address

import httpx

from arena.machine import ports
from arena.words.errors import ArenaError, UsageError

_NAME = re.compile(r"([a-z0-9-]{1,63}\.)*(?!\d+$)[a-z0-9-]{1,63}")
# No public authority signs a name that ends in one of these.
_PRIVATE = {"arpa", "corp", "example", "home", "internal", "intranet", "invalid", "lan", "local"}
_PRIVATE |= {"localdomain", "localhost", "private", "test"}


def read_domain(text: str) -> str:
    """One spelling of a name or an IP address, which may have been copied from a browser."""
    text = text.strip()
    with suppress(ValueError):
        if not ip_address(text).is_unspecified:
            return str(ip_address(text))
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(text if "://" in text else f"https://{text}")
        name = url.raw_host.decode().removesuffix(".")
        is_host = (
            not ip_address(name).is_unspecified if _is_address(name) else _NAME.fullmatch(name)
        )
        if is_host and not (url.port or url.userinfo) and url.raw_path == b"/":
            return name
    raise UsageError(
        "not_a_domain",
        "--domain takes the name or the IP address at which people reach this machine, such as "
        "arena.example.org, and {text} is neither. A port goes in --port.",
        text=repr(text),
    )


def is_public(domain: str) -> bool:
    return "." in domain and not _is_address(domain) and domain.rpartition(".")[2] not in _PRIVATE


def host_for(domain: str, must_be_here: bool) -> str:
    """Where to listen, so that the name leads to the arena.

    A cloud's machine seldom has its public address itself, so only an ACME server can judge that.
    """
    if ports.is_loopback(domain):
        return domain if _is_address(domain) else "127.0.0.1"
    own = ports.outside_addresses() or ["127.0.0.1"]
    try:
        found = sorted({str(each[4][0]) for each in socket.getaddrinfo(domain, None)})
    except OSError:
        raise ArenaError(
            "domain_unknown",
            "The name {domain} does not lead here: it has no address. Give it a DNS record that "
            "points to this machine, or use an address instead: --domain {address}",
            domain=domain,
            address=own[0],
        ) from None
    if must_be_here and not any(map(is_own, found)):
        raise ArenaError(
            "domain_elsewhere",
            "{domain} does not lead here: it is {found}, and this machine is {own}. Correct it, or "
            "use --domain {address}. If a router passes it on to this machine, add --host 0.0.0.0.",
            domain=domain,
            found=found,
            own=own,
            address=own[0],
        )
    return "::" if any(":" in each for each in found) else "0.0.0.0"


def _is_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return True


def is_own(address: str) -> bool:
    try:
        ports.listen(address, 0, "--port").close()
    except ArenaError:
        return False
    return True
