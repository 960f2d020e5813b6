"""Caddy, which gets and renews the certificate of `arena up --domain`, and serves the site with it.

The referee reads that certificate and speaks TLS itself. It tells a dropped connection from a slow
bot by its pings, which a proxy would answer in the bot's place.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from arena.i18n import _
from arena.machine import ports
from arena.machine.fetch import Tell
from arena.machine.home import Home, Tls
from arena.stack.domain import host_for, is_own, is_public
from arena.stack.part import Part
from arena.stack.programs import caddy_program
from arena.words.errors import ArenaError

_HTTPS_PORT = 443
_PORT_WITHOUT_ROOT = 8443


class Caddy(Part):
    def __init__(self, home: Home, domain: str, acme_url: str | None = None) -> None:
        super().__init__(home, "caddy")
        self.domain, self._acme_url = domain, acme_url
        self.host, self.port = "", 0
        self._by_acme = bool(acme_url) or is_public(domain)
        # A folder for each issuer, so that a name has one certificate in it.
        issuer = hashlib.sha256(acme_url.encode()).hexdigest()[:12] if acme_url else "public"
        self.folder = home.path / "tls" / (issuer if self._by_acme else "own")
        own_folders = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(self.folder))
        self.environment = {**self.environment, **own_folders}

    @property
    def url(self) -> str:
        return "https://" + ports.address(self.domain, self.port).removesuffix(f":{_HTTPS_PORT}")

    def choose_address(self, host: str | None, port: int | None) -> None:
        """A port that is taken does not give way, since the address is printed on cards."""
        try:
            found = host_for(self.domain, must_be_here=not (self._by_acme or host))
        except ArenaError as error:
            if error.message.code != "domain_unknown" or not self._certificate():
                raise
            # It has served here before, and at boot DNS may not be ready.
            found = "::" if is_own("::1") else "0.0.0.0"
        self.host = host or found
        try:
            self.port = self._free(_HTTPS_PORT if port is None else port)
        except ArenaError as error:
            if port is None and not self._by_acme and error.message.code == "port_needs_root":
                self.port = self._free(_PORT_WITHOUT_ROOT)
            elif self._by_acme and port in (None, _HTTPS_PORT):
                raise _port_needed(error) from None
            else:
                raise

    def prepare(self, tell: Tell, web_port: int) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = self.folder / "caddy.json"
        self.home.write(file, json.dumps(self.config(web_port), indent=2))
        self.command = [caddy_program(tell), "run", "--config", file]
        if self._by_acme and not self._certificate():
            tell(_("Asking for a certificate for {domain}.", domain=self.domain))

    def config(self, web_port: int) -> dict[str, object]:
        """As https://caddyserver.com/docs/json/ describes it, for Caddy 2.6 and later."""
        # For a year, and not Caddy's 12 hours: a browser that was told to accept it asks again.
        issuer: dict[str, object] = {
            "module": "internal",
            "lifetime": "365d",
            "sign_with_root": True,
        }
        if self._by_acme:
            # The challenge comes to the site's own port, so port 80 stays shut.
            challenges = {"http": {"disabled": True}, "tls-alpn": {"alternate_port": self.port}}
            issuer = {"module": "acme", "challenges": challenges}
            issuer |= {"ca": self._acme_url} if self._acme_url else {}
        proxy = {
            "handler": "reverse_proxy",
            "upstreams": [{"dial": f"127.0.0.1:{web_port}"}],
            # Sooner than the web server, which might hang up just as an upload is sent to it.
            "transport": {"protocol": "http", "keep_alive": {"idle_timeout": "15s"}},
        }
        site = {
            "listen": [ports.address(self.host, self.port)],
            "protocols": ["h1", "h2"],
            "automatic_https": {"disable": True},  # it would listen on port 80
            "tls_connection_policies": [{"default_sni": self.domain}],  # an IP address sends none
            "routes": [{"handle": [proxy]}],
        }
        apps: dict[str, object] = {
            "http": {"https_port": self.port, "grace_period": "2s", "servers": {"site": site}},
            "tls": {
                "certificates": {"automate": [self.domain]},
                "automation": {"policies": [{"issuers": [issuer]}]},
            },
        }
        # Even beside ACME, Caddy may make an authority, and have this whole machine trust it.
        authority = {"name": "Escoba Arena", "install_trust": False}
        apps["pki"] = {"certificate_authorities": {"local": authority}}
        return {
            "admin": {"disabled": True, "config": {"persist": False}},
            "storage": {"module": "file_system", "root": str(self.folder)},
            "apps": apps,
        }

    def tls(self) -> Tls | None:
        """None until there is a certificate."""
        if not (certificate := self._certificate()):
            return None
        authority = None if self._by_acme else str(self.folder / "pki/authorities/local/root.crt")
        return Tls(self.domain, self.host, self.port, str(certificate), authority)

    def is_ready(self) -> bool:
        """Raises if the certificate was refused. Caddy itself would keep asking for a month."""
        if (tls := self.tls()) and tls.life_left():
            return True
        for line in self.said():
            with suppress(ValueError, LookupError, TypeError):
                entry = json.loads(line)
                if entry["msg"] == "challenge failed":  # Caddy 2.6 gives only the `error`
                    raise self._not_reached(entry.get("error") or entry["problem"]["detail"])
                if entry["msg"] == "could not get certificate from issuer":
                    raise self._refused(entry["error"])
        return False

    def _certificate(self) -> Path | None:
        name = self.domain.replace(":", "-")
        return next(self.folder.glob(f"certificates/*/{name}/{name}.crt"), None)

    def _free(self, port: int) -> int:
        with ports.listen(self.host, port, "--port") as trial:
            return int(trial.getsockname()[1])

    def _not_reached(self, cause: str) -> ArenaError:
        return ArenaError(
            "domain_not_reached",
            "The name {domain} does not lead here, so it got no certificate. Point its DNS "
            "record to this machine, and let port 443 through to port {port} here. If only "
            "your own network can reach this machine, give --domain its IP address.\n"
            "The authority said: {cause}",
            domain=self.domain,
            port=self.port,
            cause=cause,
        )

    def _refused(self, cause: str) -> ArenaError:
        return ArenaError(
            "no_certificate",
            "{domain} got no certificate: {cause}\nCheck that this machine can reach the "
            "authority, and try again; {log} has more. With this machine's IP address as "
            "--domain, the arena is its own authority.",
            domain=self.domain,
            cause=cause,
            log=str(self.log),
        )


def _port_needed(error: ArenaError) -> ArenaError:
    """Another port is no way out: a public authority checks the name on this one."""
    if error.message.code == "port_in_use":
        return ArenaError(
            "https_port_in_use",
            "Port 443 is already in use, and a public name needs it. Stop the program that has "
            "it, which `sudo ss -ltnp` names. If that is your own web server, leave out --domain "
            "and put the arena behind it, as docs/deploy.md says.",
        )
    if error.message.code == "port_needs_root":
        return ArenaError(
            "https_port_needs_root",
            "A public name needs port 443, which only root may use here. Allow it, and start "
            "again:\n  sudo sysctl net.ipv4.ip_unprivileged_port_start=443\n"
            "To keep that after a reboot, put the same setting in /etc/sysctl.d/arena.conf.",
        )
    return error
