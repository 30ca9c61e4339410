"""Ray Serve: one replica that takes the websockets itself, and batches their messages with `@serve.batch`."""

import contextlib
import os
import signal
import socket
import sys
from typing import Any
from unittest.mock import patch

from fastapi import FastAPI, WebSocket, WebSocketDisconnect

from sparring_bench.peers.adapter import Games

MAX_ONGOING_REQUESTS = 1024
"""An open websocket is one ongoing request, so any fewer than the matches would refuse some and gain nothing."""
_ENVIRONMENT = {
    "RAY_SERVE_THROUGHPUT_OPTIMIZED": "1",
    # Ray's own services share the replica's core, and should take as little of it as they can.
    "RAY_SERVE_CONTROL_LOOP_INTERVAL_S": "0.5",
    "RAY_worker_niceness": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this is what keeps Ray on loopback on any system, and from looking for a route outward.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


def main(model: str, port: str, *routes: str) -> None:
    """A route is /play/BATCH/WAIT_MS, and a match that joins by it sets both."""
    os.environ.update(_ENVIRONMENT, RAY_SERVE_DIRECT_INGRESS_MIN_HTTP_PORT=port)
    os.environ["RAY_SERVE_DIRECT_INGRESS_MAX_HTTP_PORT"] = str(int(port) + 1)
    import ray  # it reads the environment as it is imported
    from ray import serve

    # Even with the dashboard and usage statistics off, Ray's API server asks cloud metadata addresses where it is
    # running. Serve has no need of it. With no TPU, nothing else asks.
    with patch("ray._private.node.Node.start_api_server"):
        ray.init(
            "local", num_cpus=1, num_gpus=0, resources={"TPU": 0}, object_store_memory=100 << 20,
            include_dashboard=False, log_to_driver=False, _node_ip_address="127.0.0.1",
            _system_config={"enable_metrics_collection": False},
        )  # fmt: skip
    with socket.create_server(("127.0.0.1", 0)) as spare:
        proxy_port = spare.getsockname()[1]
    serve.start(http_options={"host": "127.0.0.1", "port": proxy_port})
    serve.run(_deployment(serve).bind(model))
    signal.pause()


def _deployment(serve: Any) -> Any:
    app = FastAPI()

    class Play:
        def __init__(self, model: str) -> None:
            self._games = Games(model)
            _keep_grpc_on_loopback()

        @serve.batch  # type: ignore[untyped-decorator]
        async def answer(self, messages: list[tuple[object, bytes]]) -> list[bytes]:
            return self._games.answer(messages)

        @app.websocket("/play/{batch}/{wait_ms}")
        async def play(self, socket: WebSocket, batch: int, wait_ms: int) -> None:
            self.answer.set_max_batch_size(batch)
            self.answer.set_batch_wait_timeout_s(wait_ms / 1000)
            await socket.accept()
            key = object()
            with contextlib.suppress(WebSocketDisconnect):
                while True:
                    await socket.send_bytes(await self.answer((key, await socket.receive_bytes())))

    quiet = {"enable_access_log": False, "log_level": "WARNING"}
    return serve.deployment(serve.ingress(app)(Play), max_ongoing_requests=MAX_ONGOING_REQUESTS, logging_config=quiet)


def _keep_grpc_on_loopback() -> None:
    """A replica would take calls from other deployments on every interface, and Ray has no setting for it."""
    name = "ray.serve._private.replica.add_port_to_grpc_server"
    patch(name, lambda server, address: server.add_insecure_port("127.0.0.1:0")).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
