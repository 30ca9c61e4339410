"""A client's socket with as little work a message as there can be: a websocket, or keep-alive HTTP for Mosec.

A client library costs as much a message as the server does, and the generator would then be what is measured.
"""

import os
import re
import socket
import ssl
import struct
from abc import ABC, abstractmethod
from random import randbytes
from urllib.parse import urlsplit

from websockets.client import ClientProtocol
from websockets.frames import apply_mask  # type: ignore[attr-defined]
from websockets.protocol import State
from websockets.uri import parse_uri

TIMEOUT_S = 30.0
MATCH_KEY_BYTES = 8
_READ_BYTES = 1 << 16
_FINAL, _MASKED = 0x80, 0x80
_TEXT, _BINARY, _CLOSE, _PING, _PONG = 1, 2, 8, 9, 10
_NOT_NOW = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
_CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


class Link(ABC):
    """Works on a blocking socket and on one that is not. Raises OSError once the server has gone."""

    def __init__(self, connected: socket.socket) -> None:
        self.socket = connected
        self.unsent = self._unread = b""

    @abstractmethod
    def frame(self, message: bytes) -> bytes:
        """The message as it goes on the wire."""

    @abstractmethod
    def _split(self) -> list[bytes]:
        """Take the whole messages from the front of what has been read."""

    def send(self, message: bytes) -> None:
        """What the socket has no room for stays in `unsent`, for `flush`."""
        self.unsent += self.frame(message)
        self.flush()

    def flush(self) -> None:
        try:
            while self.unsent:
                self.unsent = self.unsent[self.socket.send(self.unsent) :]
        except _NOT_NOW:
            pass

    def receive(self) -> list[bytes]:
        """The messages that one read completes."""
        try:
            data = self.socket.recv(_READ_BYTES)
        except _NOT_NOW:
            return []
        if not data:
            raise ConnectionError("the server closed the connection")
        self._unread += data
        return self._split()


class WebSocketLink(Link):
    _fragments = b""

    def shake_hands(self, url: str) -> None:
        protocol = ClientProtocol(parse_uri(url))
        protocol.send_request(protocol.connect())
        self.socket.sendall(b"".join(protocol.data_to_send()))
        while protocol.state is not State.OPEN:
            if data := self.socket.recv(_READ_BYTES):
                protocol.receive_data(data)
            else:
                protocol.receive_eof()
            if protocol.handshake_exc:
                raise ConnectionError(protocol.handshake_exc)

    def frame(self, message: bytes | str, opcode: int = _BINARY) -> bytes:
        if isinstance(message, str):
            message, opcode = message.encode(), _TEXT
        size, mask = len(message), randbytes(4)
        if size < 126:
            head = struct.pack("!BB", _FINAL | opcode, _MASKED | size)
        elif size < 1 << 16:
            head = struct.pack("!BBH", _FINAL | opcode, _MASKED | 126, size)
        else:
            head = struct.pack("!BBQ", _FINAL | opcode, _MASKED | 127, size)
        return head + mask + apply_mask(message, mask)

    def say_goodbye(self) -> None:
        self.unsent += self.frame((1000).to_bytes(2), _CLOSE)
        self.flush()

    def _split(self) -> list[bytes]:
        messages: list[bytes] = []
        data, at = self._unread, 0
        while len(data) >= at + 2:
            size, start = data[at + 1], at + 2
            if size >= 126:
                start += 2 if size == 126 else 8
                size = int.from_bytes(data[at + 2 : start])
            if len(data) < start + size:
                break
            first, payload, at = data[at], data[start : start + size], start + size
            if first == _FINAL | _PING:
                self.unsent += self.frame(payload, _PONG)
                self.flush()
            elif first == _FINAL | _CLOSE:
                if messages:  # a refusal comes before its close, and says more
                    break
                code, reason = int.from_bytes(payload[:2]), payload[2:].decode(errors="replace")
                raise ConnectionError(f"the server closed the connection: {code} {reason}")
            elif not first & _FINAL:
                self._fragments += payload
            elif first != _FINAL | _PONG:
                messages.append(self._fragments + payload)
                self._fragments = b""
        self._unread = data[at:]
        return messages


class HttpLink(Link):
    """Each message is a POST whose body starts with the match's key, since a Mosec worker sees only bodies."""

    def __init__(self, connected: socket.socket, url: str) -> None:
        super().__init__(connected)
        parts = urlsplit(url)
        self._head = f"POST {parts.path} HTTP/1.1\r\nHost: {parts.netloc}\r\nContent-Length: ".encode()
        self._key = os.urandom(MATCH_KEY_BYTES)

    def frame(self, message: bytes) -> bytes:
        return b"%b%d\r\n\r\n%b%b" % (self._head, MATCH_KEY_BYTES + len(message), self._key, message)

    def _split(self) -> list[bytes]:
        messages: list[bytes] = []
        while True:
            head, whole, rest = self._unread.partition(b"\r\n\r\n")
            if not whole:
                return messages
            length = _CONTENT_LENGTH.search(head)
            if not length or not head.startswith(b"HTTP/1.1 200"):
                raise ConnectionError(f"the server answered {head.splitlines()[0]!r}: {rest[:200]!r}")
            size = int(length[1])
            if len(rest) < size:
                return messages
            messages.append(rest[:size])
            self._unread = rest[size:]


def open_link(url: str) -> Link:
    """A blocking link to a ws://, wss:// or http:// URL. TLS trusts the system's authorities, or SSL_CERT_FILE."""
    parts = urlsplit(url)
    if parts.scheme not in ("ws", "wss", "http") or not parts.hostname:
        raise ValueError("not a URL of the form ws://HOST:PORT/v1/play or wss://HOST:PORT/v1/play")
    secure = parts.scheme == "wss"
    connected = socket.create_connection((parts.hostname, parts.port or (443 if secure else 80)), TIMEOUT_S)
    try:
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if secure:
            connected = ssl.create_default_context().wrap_socket(connected, server_hostname=parts.hostname)
        if parts.scheme == "http":
            return HttpLink(connected, url)
        link = WebSocketLink(connected)
        link.shake_hands(url)
    except BaseException:
        connected.close()
        raise
    return link


def open_websocket(url: str) -> WebSocketLink:
    link = open_link(url)
    assert isinstance(link, WebSocketLink), "only Mosec has another kind"
    return link
