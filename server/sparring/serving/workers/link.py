"""What passes between a supervisor and a worker. Neither side ever waits for the other, which may be frozen."""

import contextlib
import pickle
import socket
import struct
from enum import Enum, auto
from typing import NamedTuple

from sparring.aim.bundle import Bundle

_SIZE = struct.Struct("!Q")
_READ_BYTES = 256 << 10


class Report(Enum):
    """A worker also sends bundles that it has reloaded, or the SparringError that keeps it from starting."""

    STARTED = auto()
    RELOAD_ENDED = auto()
    """Its answer to SIGHUP, once the log says how that went."""


class Generation(NamedTuple):
    """A supervisor sends these, and signals."""

    number: int
    bundles: list[Bundle]


class Channel:
    """One end of a stream of pickled messages. Call `flush` when it is writable, for as long as it has `unsent`."""

    def __init__(self, end: socket.socket) -> None:
        end.setblocking(False)
        self.socket, self.unsent, self._unread = end, bytearray(), bytearray()

    def send(self, message: object) -> None:
        pickled = pickle.dumps(message)
        self.unsent += _SIZE.pack(len(pickled))
        self.unsent += pickled
        self.flush()

    def flush(self) -> None:
        try:
            del self.unsent[: self.socket.send(self.unsent)]
        except BlockingIOError:
            pass
        except OSError:  # the other side has ended, which `receive` finds
            self.unsent.clear()

    def receive(self) -> list[object]:
        """The messages that one read completes. Raises EOFError once the other side has ended."""
        try:
            data = self.socket.recv(_READ_BYTES)
        except BlockingIOError:
            return []
        except OSError as error:
            raise EOFError from error
        if not data:
            raise EOFError
        unread, messages = self._unread, []
        unread += data
        while len(unread) >= _SIZE.size and len(unread) >= (end := _SIZE.size + _SIZE.unpack_from(unread)[0]):
            messages.append(pickle.loads(unread[_SIZE.size : end]))
            del unread[:end]
        return messages


class SocketQueue:
    """Accepted sockets on their way to a worker. The supervisor keeps both ends, so that it can take them back."""

    def __init__(self) -> None:
        self.entry, self.exit = socket.socketpair()
        self.entry.setblocking(False)
        self.exit.setblocking(False)

    def put(self, accepted: socket.socket) -> bool:
        """False if there is no room. Otherwise the socket is the queue's."""
        try:
            socket.send_fds(self.entry, [b"s"], [accepted.fileno()])
        except OSError:
            return False
        accepted.close()
        return True

    def take(self) -> socket.socket | None:
        with contextlib.suppress(BlockingIOError):
            for handle in socket.recv_fds(self.exit, 1, 1)[1]:
                return socket.socket(fileno=handle)
        return None

    def close(self) -> None:
        self.entry.close()
        self.exit.close()
