"""A plain FastAPI websocket server, one bot an ONNX call: with the KV cache, or recomputing a given window graph."""

import contextlib
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI, WebSocket, WebSocketDisconnect

from sparring_bench.peers.adapter import Games


def main(model: str, port: str, window_graph: str = "") -> None:
    games = Games(model, one_bot_a_call=True, window_graph=Path(window_graph) if window_graph else None)
    app = FastAPI()

    @app.websocket("/play")
    async def play(socket: WebSocket) -> None:
        await socket.accept()
        key = object()
        with contextlib.suppress(WebSocketDisconnect):
            while True:
                # On one core, handing the call to a thread would only add to its cost.
                await socket.send_bytes(games.answer([(key, await socket.receive_bytes())])[0])

    uvicorn.run(app, port=int(port), ws="websockets-sansio", ws_per_message_deflate=False, log_level="warning")


if __name__ == "__main__":
    main(*sys.argv[1:])
