"""How a server is set up."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8765
    models: tuple[str, ...] = ("compact",)
    max_bots: int = 2048
    threads: int = 1
    token: str | None = None
    record: Path | None = None
    record_max_mb: float = 4096
    max_message_bytes: int = 1 << 20
    max_connection_bots: int = 2048
    hello_timeout_s: float = 10
