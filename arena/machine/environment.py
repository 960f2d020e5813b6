"""The `ARENA_*` variables, which the servers read. docs/deploy.md describes each."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena.machine.folders import cache_folder, home_folder
from arena.machine.home import Home
from arena.words.errors import ArenaError, UsageError, without_prefix
from referee.messages import verbatim

_Absolute = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


def _starts_with(variable: str, *schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        if not url.startswith(schemes):
            raise UsageError(
                "variable_scheme",
                "{variable} is wrong: it must begin with one of {schemes}",
                variable=variable,
                schemes=schemes,
            )
        return url

    return AfterValidator(check)


_DatabaseUrl = Annotated[str, _starts_with("ARENA_DATABASE_URL", "postgresql://", "postgres://")]
_RedisUrl = Annotated[str, _starts_with("ARENA_REDIS_URL", "redis://", "rediss://", "unix://")]


class Environment(BaseSettings):
    """Each instance reads the environment anew. An empty variable counts as unset."""

    model_config = SettingsConfigDict(env_prefix="ARENA_", env_ignore_empty=True, frozen=True)

    home: _Absolute = Field(default_factory=home_folder)
    cache: _Absolute = Field(default_factory=cache_folder)
    conda_channel: str = "conda-forge"

    database_url: _DatabaseUrl | None = None
    redis_url: _RedisUrl | None = None

    lease_seconds: float = Field(default=15, gt=0, allow_inf_nan=False)
    reconnect_grace: float = Field(default=30, gt=0, allow_inf_nan=False)

    trusted_proxies: str = "127.0.0.1,::1"
    referee_address: str | None = None
    referee_certificate: _Absolute | None = None
    referee_key: _Absolute | None = None
    acme_url: Annotated[str, _starts_with("ARENA_ACME_URL", "https://")] | None = None
    authority: _Absolute | None = None

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]  # without its value, which may hold a password
            variable = f"ARENA_{str(first['loc'][0]).upper()}"
            if first["type"] in ("float_parsing", "greater_than", "finite_number"):
                raise UsageError(
                    "variable_not_seconds",
                    "{variable} is wrong: it must be a number of seconds above 0, such as 15 or "
                    "2.5.",
                    variable=variable,
                ) from None
            cause = verbatim(without_prefix(first["msg"]))
            raise UsageError(
                "variable_wrong", "{variable} is wrong: {cause}.", variable=variable, cause=cause
            ) from None

    def referee_tls(self) -> tuple[bytes, bytes] | None:
        """The public referee's certificate and key, in PEM; None if it serves without TLS."""
        if self.referee_certificate is None and self.referee_key is None:
            return None
        if self.referee_certificate is None or self.referee_key is None:
            raise UsageError(
                "tls_half_set", "For TLS, set both ARENA_REFEREE_CERTIFICATE and ARENA_REFEREE_KEY."
            )
        import ssl

        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.referee_certificate, self.referee_key, password="")
        except OSError as error:
            files = [str(self.referee_certificate), str(self.referee_key)]
            raise ArenaError(
                "tls_unusable",
                "Cannot use {files} for TLS: {cause}.\nARENA_REFEREE_CERTIFICATE and "
                "ARENA_REFEREE_KEY must name a certificate and its key, in PEM and with no "
                "passphrase.",
                files=files,
                cause=error.strerror,
            ) from None
        return self.referee_certificate.read_bytes(), self.referee_key.read_bytes()

    def variables(self) -> dict[str, str]:
        """These values as variables for a child process, which may start in another folder."""
        values = self.model_dump(exclude_none=True)
        return {f"ARENA_{name.upper()}": str(value) for name, value in values.items()}


def server_urls() -> tuple[str, str]:
    """The URLs of PostgreSQL and Redis: those that are set, else those of the running arena."""
    environment = Environment()
    database_url, redis_url = environment.database_url, environment.redis_url
    home = Home(environment.home)
    if not (database_url and redis_url) and (running := home.running() or home.unsupervised()):
        database_url = database_url or running.database_url
        redis_url = redis_url or running.redis_url
    if not (database_url and redis_url):
        raise ArenaError(
            "no_servers",
            "No arena is running in {home}. "
            "<command>Start it with `arena up`, or set both ARENA_DATABASE_URL and "
            "ARENA_REDIS_URL to join one elsewhere.",
            home=str(environment.home),
        )
    return database_url, redis_url
