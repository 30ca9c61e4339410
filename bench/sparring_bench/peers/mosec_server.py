"""Mosec, with a worker and a route for each setting. Those that are not in use sleep."""

import os
import sys
from typing import Any

from mosec import Server, Worker

from sparring_bench.links import MATCH_KEY_BYTES
from sparring_bench.peers.adapter import Games


class Play(Worker):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self._games = Games(os.environ["PEER_MODEL"])

    def deserialize(self, data: bytes) -> tuple[bytes, bytes]:
        return bytes(data[:MATCH_KEY_BYTES]), bytes(data[MATCH_KEY_BYTES:])

    def forward(self, data: Any) -> Any:
        """Mosec passes a list only where the batch may exceed one."""
        return self._games.answer(data) if isinstance(data, list) else self._games.answer([data])[0]

    def serialize(self, data: bytes) -> bytes:
        return data


def main(model: str, port: str, *routes: str) -> None:
    """A route is /play/BATCH/WAIT_MS."""
    # Mosec reads its options from the command line.
    sys.argv[1:] = ["--address", "127.0.0.1", "--port", port, "--timeout", "30000", "--log-level", "error"]
    server = Server()
    for route in routes:
        batch, wait_ms = map(int, route.split("/")[2:])
        server.append_worker(
            Play, max_batch_size=batch, max_wait_time=wait_ms, env=[{"PEER_MODEL": model}], route=route
        )
    server.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
