"""Who may play and reload: the token, and the site that a browser's page came from."""

import hashlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from sparring.errors import SparringError
from sparring.settings import Settings


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guards:
    def __init__(self, settings: Settings) -> None:
        self._token = _digest(settings.token) if settings.token else None
        self._local = is_loopback(settings.host)
        self._origins = {origin.lower().rstrip("/") for origin in settings.allowed_origins}
        for origin in self._origins - {"*", "null"}:
            scheme, _, site = origin.partition("://")
            if not scheme or not site or {*site} & {*"/* "}:
                raise SparringError(f"--allow-origin: {origin!r} is not an origin such as https://game.example:8443")

    def knows_token(self, token: str | None) -> bool:
        return self._token is None or hmac.compare_digest(_digest(token or ""), self._token)

    def allows_origin(self, origin: str | None, host: str | None) -> bool:
        """Games send no Origin, or the server's own address. A browser always sends its page's."""
        if origin is None or not self._origins.isdisjoint(("*", origin.lower())):
            return True
        page, asked = _host_name(origin), _host_name(host or "")
        if is_loopback(page) and is_loopback(asked):
            return True
        # Any site can point its own name at loopback, so there a matching name proves nothing.
        return bool(page) and page == asked and not self._local


def _digest(token: str) -> bytes:
    """Comparing digests hides the token's length too. A secret read from a file often ends in a newline."""
    return hashlib.sha256(token.rstrip("\r\n").encode(errors="surrogatepass")).digest()


def _host_name(address: str) -> str:
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""
