"""The soak's other clients: matches that come and go, and clients that misbehave."""

import os
import socket
import struct
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache
from random import Random

import msgpack

from sparring.errors import SparringError
from sparring.serving.server import allow_many_sockets
from sparring_bench.links import open_link, open_websocket
from sparring_bench.load import Schedule, joined
from sparring_bench.match import Match, Tally
from sparring_bench.script import Load
from sparring_bench.stalls import Sender
from sparring_bench.worst import MAX_BYTES, Case, case_builders, churn

FLOOD_TICKS = 10_000
OVERSIZE_BYTES = 2 << 20
CROWD, CROWD_A_SECOND = 1200, 200
"""More strangers than a worker has room for, and how fast they come."""
WORST_EVERY_S = 1.0
LONGEST_S = 30.0
"""The most that a client stays, or stays away. It is longer than the soaked server waits for a hello or a tick."""


def never_reads(match: Match, stay_s: float, load: Load) -> None:
    match.link.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
    match.link.socket.setblocking(False)
    for _ in range(1 + int(stay_s * load.tick_rate)):
        match.link.send(match.script.next_tick())
        time.sleep(1 / load.tick_rate)


def floods(match: Match, stay_s: float, load: Load) -> None:
    link, until_s = match.link, time.monotonic() + stay_s
    link.socket.setblocking(False)
    link.unsent = b"".join(link.frame(match.script.next_tick()) for _ in range(FLOOD_TICKS))
    while time.monotonic() < until_s:
        link.flush()
        link.receive()
        time.sleep(0.01)


def freezes(match: Match, stay_s: float, load: Load) -> None:
    match.link.send(match.script.next_tick())
    match.link.socket.sendall(match.link.frame(match.script.next_tick())[:-20])
    time.sleep(stay_s)


def sends_garbage(match: Match, stay_s: float, load: Load) -> None:
    rng = match.rng
    for _ in range(50):
        tick = bytearray(match.script.next_tick())
        tick[rng.randrange(len(tick))] = rng.randrange(256)
        match.link.send(rng.choice([bytes(tick), rng.randbytes(rng.randrange(200))]))
        time.sleep(stay_s / 500)
    match.link.socket.sendall(rng.randbytes(200))


def sends_too_much(match: Match, stay_s: float, load: Load) -> None:
    match.ask(bytes(OVERSIZE_BYTES))


def says_no_hello(match: Match, stay_s: float, load: Load) -> None:
    time.sleep(stay_s)


def sends_the_worst(match: Match, stay_s: float, load: Load) -> None:
    for _ in range(1 + int(stay_s / WORST_EVERY_S)):
        _send(match, match.rng.choice(_worst())())
        time.sleep(min(stay_s, WORST_EVERY_S))


def churns_its_bots(match: Match, stay_s: float, load: Load) -> None:
    _send(match, churn(rounds=1 + int(stay_s)))


def brings_a_crowd(match: Match, stay_s: float, load: Load) -> None:
    """Strangers who say nothing, half a request, junk or most of a long message, and stay."""
    address, unfinished = match.link.socket.getpeername(), match.link.frame(bytes(MAX_BYTES))[:-1]
    with ExitStack() as stack:
        for _ in range(min(CROWD, 1 + int(stay_s * CROWD_A_SECOND))):
            said = match.rng.choice([b"", b"GET /healthz HTTP/1.1\r\nHo", b"\x16\x03 junk\r\n\r\n", None])
            stranger = open_link(_url(match)).socket if said is None else socket.create_connection(address)
            stack.enter_context(stranger).setblocking(False)
            with suppress(OSError):
                stranger.send(match.rng.choice([b"", unfinished]) if said is None else said)
            time.sleep(1 / CROWD_A_SECOND)
        time.sleep(max(0, stay_s - CROWD / CROWD_A_SECOND))


def is_recorded_badly(match: Match, stay_s: float, load: Load) -> None:
    """People, one of whose ticks in ten has what a recording could not hold."""
    people = [{"id": bot, "player": f"player {bot}" if bot else "\0"} for bot in range(load.bots)]
    match.link.send(msgpack.packb({"type": "spawn", "bots": people}))
    match.link.socket.setblocking(False)
    for number in range(1 + int(stay_s * load.tick_rate)):
        tick = msgpack.unpackb(match.script.next_tick()) | {"time": 1000 + number / load.tick_rate}
        if number % 10 == 9:
            tick |= match.rng.choice([{"time": None}, {"target_height": [1e-8] * load.bots}])
        match.link.send(msgpack.packb(tick))
        match.link.receive()
        time.sleep(1 / load.tick_rate)


@cache
def _worst() -> list[Callable[[], Case]]:
    return [cache(build) for build in case_builders(seed=0)]


def _url(match: Match) -> str:
    return "ws://{}:{}/v1/play".format(*match.link.socket.getpeername())


def _send(match: Match, case: Case) -> None:
    """On a connection of its own."""
    link = open_websocket(_url(match))
    with link.socket:
        sender = Sender(link, case)
        sender.start()
        while not sender.has_finished():
            time.sleep(0.005)


Misdeed = Callable[[Match, float, Load], None]
MISDEEDS: tuple[Misdeed, ...] = (
    *(never_reads, floods, freezes, sends_garbage, sends_too_much, says_no_hello),
    *(sends_the_worst, churns_its_bots, brings_a_crowd, is_recorded_badly),
)


def make_mischief(url: str, load: Load) -> Counter[str]:
    """For `load.seconds`, keep `load.matches` matches churning and one client at each misdeed. Counts what they did.

    Raises SparringError if one of them cannot join, or a churning match is dropped.
    """
    allow_many_sockets()
    os.nice(10)  # the steady matches share this core, and their ticks must leave on time
    until_s = time.monotonic() + load.seconds
    with ThreadPoolExecutor(load.matches + len(MISDEEDS)) as threads:
        clients = [threads.submit(_churn, url, load, Random(number), until_s) for number in range(load.matches)]
        clients += [threads.submit(_misbehave, url, load, misdeed, until_s) for misdeed in MISDEEDS]
        return sum((client.result() for client in clients), Counter())


def _churn(url: str, load: Load, rng: Random, until_s: float) -> Counter[str]:
    done, tally = Counter[str](), Tally()
    while time.monotonic() < until_s:
        with joined(url, replace(load, matches=1, seed=rng.randrange(2**31)), None, tally) as ([match], _):
            for between in ([match.script.spawn()], [match.script.despawn(), match.script.spawn()], []):
                ticks = 1 + int(_span_s(rng, load, until_s) / 10 * load.tick_rate)
                with closing(Schedule([match], load.tick_rate, 0, ticks, 0)) as schedule:
                    schedule.play()
                for message in between:
                    match.ask(message)
                done["respawns"] += bool(between)
            # The last tick is still owed its reply, so leaving races a batch.
            abruptly = rng.random() < 0.5
            if abruptly:
                match.link.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                match.link.socket.close()
            done["resets" if abruptly else "departures"] += 1
    done["churn_errors"] = tally.errors
    return done


def _misbehave(url: str, load: Load, misdeed: Misdeed, until_s: float) -> Counter[str]:
    rng, times = Random(misdeed.__name__), 0
    while not times or time.monotonic() < until_s:
        try:
            with closing(Match(open_link(url), load, times, Tally())) as match:
                if misdeed is not says_no_hello:
                    match.join(None)
                with suppress(OSError, SparringError):  # the server may well refuse or drop it
                    misdeed(match, _span_s(rng, load, until_s), load)
                match.link.socket.close()
        except OSError as error:
            raise SparringError(f"a client could not join: {error}") from error
        times += 1
        time.sleep(_span_s(rng, load, until_s))
    return Counter({misdeed.__name__: times})


def _span_s(rng: Random, load: Load, until_s: float) -> float:
    return max(0, min(rng.random() * min(LONGEST_S, load.seconds / 2), until_s - time.monotonic()))
