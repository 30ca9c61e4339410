"""A bare websocket client, so that the server is tested against the contract and not against our own client."""

import json
import socket
import time
from contextlib import contextmanager

import msgpack
from websockets.client import ClientProtocol
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect
from websockets.uri import parse_uri

from tests.support.seeds import shifted

HELLO = {"type": "hello", "protocol": 1, "engine": "unreal", "tick_rate": 30}


class Wire:
    def __init__(self, socket, text=False):
        self.socket, self.text = socket, text

    def send(self, message):
        self.socket.send(json.dumps(message) if self.text else msgpack.packb(message))

    def receive(self):
        frame = self.socket.recv(timeout=30)
        return json.loads(frame) if isinstance(frame, str) else msgpack.unpackb(frame)

    def ask(self, message):
        self.send(message)
        return self.receive()

    def spawn(self, *bots):
        """Each bot is a map, or an id that also gives its seed."""
        entries = [bot if isinstance(bot, dict) else {"id": bot, "seed": shifted(bot)} for bot in bots]
        return self.ask({"type": "spawn", "bots": entries})


@contextmanager
def socket_to(url, text=False, **options):
    with connect(url, proxy=None, max_size=None, max_queue=None, **options) as websocket:
        yield Wire(websocket, text)


@contextmanager
def match(url, text=False, **hello):
    with socket_to(url, text) as wire:
        wire.welcome = wire.ask(HELLO | hello)
        assert wire.welcome["type"] == "welcome", wire.welcome
        yield wire


def tick(number, ids, **columns):
    """A valid tick in Unreal's convention, with a visible target 12 m away and 37 degrees to the right."""
    row = {"yaw": 0.0, "pitch": 0.0, "eye": [0, 0, 160], "target_id": 1, "target": [960, 720, 100], "visible": True}
    return {"type": "tick", "tick": number, "id": list(ids)} | {k: [v] * len(ids) for k, v in row.items()} | columns


def with_world(message):
    """The same tick with an enemy and a friend in place of its targets, for bots that are hurt."""
    row = {"sees": [100, 101], "hears": [100], "hurt_by": 100, "health": 0.2, "walls": [300] * 8, "target_id": -1}
    actors = {"id": [100, 101], "team": [1, 0], "position": [[960, 200, 100], [300, -200, 100]]}
    return message | {"actors": actors} | {name: [value] * len(message["id"]) for name, value in row.items()}


def eventually(condition, timeout_s=60):
    """Wait for something that the server does in its own time."""
    give_up = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.02)


def close_code(wire):
    """Read on until the server closes."""
    try:
        while True:
            wire.receive()
    except ConnectionClosed as closed:
        return closed.rcvd and closed.rcvd.code


def refusal(url, message=HELLO):
    with socket_to(url) as wire:
        code = wire.ask(message)["code"]
        assert close_code(wire) == 1008
    return code


def frame(message, opcode=Opcode.BINARY):
    """A client's frame as it goes on the wire."""
    return Frame(opcode, message if isinstance(message, bytes) else msgpack.packb(message)).serialize(mask=True)


@contextmanager
def deaf_match(url, bots, **hello):
    """A plain socket on which a match has begun. Nothing reads it, so it can misbehave as no library would."""
    protocol = ClientProtocol(parse_uri(url))
    protocol.send_request(protocol.connect())
    with socket.socket() as plain:
        plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        plain.settimeout(30)
        plain.connect((protocol.uri.host, protocol.uri.port))
        plain.sendall(b"".join(protocol.data_to_send()))
        assert plain.recv(4096).startswith(b"HTTP/1.1 101")
        plain.sendall(frame(HELLO | hello) + frame({"type": "spawn", "bots": [{"id": bot} for bot in range(bots)]}))
        yield plain
