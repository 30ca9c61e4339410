"""How a server is set up. `sparring serve --help` explains each setting."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

LogFormat = Literal["text", "json"]


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8765
    models: tuple[str, ...] = ("compact",)
    max_bots: int = 2048
    threads: int | None = None
    """None follows the usable cores."""
    token: str | None = None
    record: Path | None = None
    record_max_mb: float = 4096
    max_message_bytes: int = 1 << 20
    max_connection_bots: int = 2048
    hello_timeout_s: float = 10
    max_connections: int = 1024
    max_message_rate: float = 2000
    idle_timeout_s: float = 300
    drain_timeout_s: float = 8
    """Under the 10 s that `docker stop` allows."""
    workers: int = 1
    """0 is one for each usable core."""
    tls_cert: Path | None = None
    tls_key: Path | None = None
    allowed_origins: tuple[str, ...] = ()
    maps: tuple[str, ...] = ()
    log_format: LogFormat = "text"
    walker: Path | None = None
    """None is the bundled one."""
