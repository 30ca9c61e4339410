"""Write the frozen matches' ticks, a few to a file, into a folder as the first inputs of fuzz_ticks.cpp."""

import struct
import sys
from pathlib import Path

import msgpack

from tests.release.frozen import MATCHES
from tests.support.wire import tick, with_world

if __name__ == "__main__":
    ticks = [each["message"] for match in MATCHES.values() for each in match["exchanges"] if "tick" in each["message"]]
    ticks += [with_world(tick(number, range(7))) for number in range(140)]
    ticks += [tick(number, range(3), buttons=[["reload"], [], ["dash", "reload"]]) for number in range(40)]
    for start in range(0, len(ticks), 20):
        messages = enumerate(map(msgpack.packb, ticks[start : start + 1 + start % 7]))
        body = b"".join(struct.pack(">BH", number % 3, len(message)) + message for number, message in messages)
        Path(sys.argv[1], f"seed-{start}").write_bytes(bytes([start % 50, start % 33]) + body)
