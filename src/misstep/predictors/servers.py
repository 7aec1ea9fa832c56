"""Which server a chat model is reached at, and which key that server may be sent."""

import ipaddress
import os
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from misstep.core.errors import BadInput
from misstep.predictors.prices import Price, Tariff

OTHER_SERVER_KEY = "MISSTEP_API_KEY"


class Vendor(NamedTuple):
    url: str
    key_variable: str
    url_variable: str


OPENAI = Vendor("https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL")
ANTHROPIC = Vendor("https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
PROVIDERS = {"anthropic": ANTHROPIC, "openai": OPENAI, "openai-responses": OPENAI}

_SHORTEST_REAL_KEY = 16


@dataclass(frozen=True)
class Server:
    url: str
    is_vendor: bool
    key_variable: str
    key: str = field(repr=False)

    def redact(self, text: str, *, however_short: bool = False) -> str:
        """A placeholder key such as "x" is left in a reply, which it would otherwise spoil."""
        secret = len(self.key) >= (4 if however_short else _SHORTEST_REAL_KEY)
        return text.replace(self.key, "[key]") if secret else text


@dataclass(frozen=True)
class Endpoint:
    """One model on one server."""

    provider: str
    model: str
    server: Server
    own_price: Price | None = None

    @property
    def is_anthropic(self) -> bool:
        return self.provider == "anthropic"

    @property
    def base_url(self) -> str | None:
        return None if self.server.is_vendor else self.server.url

    @property
    def tariff(self) -> Tariff:
        return Tariff(self.model, "anthropic" if self.is_anthropic else "openai", self.server.url, self.own_price)


def keys_in_use() -> list[str]:
    """The API keys that this process was given, placeholders apart."""
    variables = OPENAI.key_variable, ANTHROPIC.key_variable, OTHER_SERVER_KEY
    return [key for name in variables if len(key := os.environ.get(name, "").strip()) >= _SHORTEST_REAL_KEY]


def without_keys(text: str) -> str:
    for key in keys_in_use():
        text = text.replace(key, "[key]")
    return text


def find_server(provider: str, base_url: str | None) -> Server:
    """A vendor's key goes only to the vendor, to this machine, or where the vendor's own variable points."""
    vendor = PROVIDERS[provider]
    usual = (os.environ.get(vendor.url_variable) or vendor.url).strip().rstrip("/")
    url = (base_url or usual).strip().rstrip("/")
    host = _host(url)
    if provider == "anthropic":
        url = url.removesuffix("/v1")  # Its client adds that itself.
    is_vendor = url.startswith("https://") and host == _host(vendor.url)
    has_own_key = not is_vendor and bool(os.environ.get(OTHER_SERVER_KEY))
    trusted = is_vendor or url == usual or _is_loopback(host)
    variable = vendor.key_variable if trusted and not has_own_key else OTHER_SERVER_KEY
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{variable} holds characters that no API key has. Set it again.")
    return Server(url, is_vendor, variable, key)


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        host = parts.hostname if parts.scheme in ("http", "https") and parts.port != 0 else None
    except ValueError:
        host = None
    if not host:
        raise BadInput("--base-url must be a web address, such as http://localhost:8080/v1.")
    if parts.username or parts.password or parts.query or without_keys(url) != url:
        raise BadInput(f"--base-url is saved with the run, so it cannot hold a key or query. Use {OTHER_SERVER_KEY}.")
    return host


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
