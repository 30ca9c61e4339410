"""People's trips, walked by a real server's bots over its socket."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
from websockets.sync.client import ClientConnection, connect

from sparring import _core
from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.command.bodies import Bodies, Build
from sparring.navigation.live.match import MAX_MATCH_BOTS
from sparring.navigation.maps import Map
from sparring.navigation.maps.mesh import EYE_M
from sparring.protocol.codec import decode, pack
from sparring_models.walking.evaluation.trips import TRIP_S, Walk, at_footsteps

LONGEST_S = 4 * TRIP_S
AT_ONCE = 8 * MAX_MATCH_BOTS
_DOWN_IS_UP = np.array([1, -1])


@dataclass(frozen=True)
class Game:
    """What the bots play in."""

    top_m_s: float
    identity: str = "tactical"
    tick_rate: float = 30
    build: Build = "steady"
    seed: int = 0


def walk_served(url: str, level: Map, teams: Sequence[Sequence[Walk]], game: Game) -> list[list[Walk]]:
    """Send a bot from the start of each person's walk to its end."""
    matches: list[list[Sequence[Walk]]] = [[]]
    for team in teams:
        if sum(map(len, matches[-1])) + len(team) > MAX_MATCH_BOTS:
            matches.append([])
        matches[-1].append(team)
    together = AT_ONCE // MAX_MATCH_BOTS
    walks = iter(
        [
            walk
            for first in range(0, len(matches), together)
            for walk in _play(url, level, matches[first : first + together], game, first * MAX_MATCH_BOTS)
        ]
    )
    return [[next(walks) for _ in team] for team in teams]


def _play(url: str, level: Map, matches: list[list[Sequence[Walk]]], game: Game, first_seed: int) -> list[Walk]:
    starts = np.array([walk.poses[0] for teams in matches for team in teams for walk in team])
    bodies, tick_s = Bodies(level, starts[:, :3], game.top_m_s, game.build), 1 / game.tick_rate
    bodies.view_deg[:, 0] = starts[:, 3]
    ids = np.split(np.arange(len(starts)), np.cumsum([sum(map(len, teams)) for teams in matches])[:-1])
    poses, arrived_s, over = [], np.full(len(starts), np.nan), np.zeros(len(starts), bool)
    with ExitStack() as stack:
        sockets = [stack.enter_context(connect(url, proxy=None, compression=None, max_size=None)) for _ in matches]
        for socket, teams, bots in zip(sockets, matches, ids, strict=True):
            _begin(socket, level.name, teams, bots.tolist(), game, first_seed)
        for tick in range(int(LONGEST_S / tick_s)):
            poses.append(np.column_stack([bodies.feet, bodies.view_deg[:, 0]]))
            if tick * tick_s > TRIP_S and over.all():
                break
            playing = [
                (socket, bots)
                for socket, bots in zip(sockets, ids, strict=True)
                if tick * tick_s <= TRIP_S or not over[bots].all()
            ]
            for socket, bots in playing:
                socket.send(_tick(tick, bots, bodies))
            actions = np.column_stack(
                [np.zeros((len(starts), 2)), bodies.view_deg * _DOWN_IS_UP, np.zeros(len(starts))]
            )
            for socket, bots in playing:
                reply = _receive(socket)
                actions[bots] = np.transpose(
                    [reply[name] for name in ("move_forward", "move_right", "yaw", "pitch", "jump")]
                )
                for route in reply.get("routes", ()):
                    if route["arrived"] and np.isnan(arrived_s[route["id"]]):
                        arrived_s[route["id"]] = tick * tick_s
                    over[route["id"]] |= route["arrived"] or not route["points"]
            bodies.step(actions[:, :2], actions[:, 2:4] * _DOWN_IS_UP, actions[:, 4] > 0, tick_s)
    # A judge that looked just when each footstep began would see them more sharply than a player does.
    phases_s = np.random.default_rng([game.seed, first_seed]).uniform(0, _core.FOOTSTEP_S, len(starts))
    tracks = np.array(poses).swapaxes(0, 1)
    return [
        Walk(at_footsteps(track[: _ticks_to(end_s, tick_s)], tick_s, phase_s), end_s)
        for track, phase_s, end_s in zip(tracks, phases_s, arrived_s, strict=True)
    ]


def _ticks_to(end_s: float, tick_s: float) -> int | None:
    """One that arrives early still looks about, for as long as the person's trip lasted."""
    return None if np.isnan(end_s) else round(max(end_s, TRIP_S + _core.FOOTSTEP_S) / tick_s) + 1


def _begin(
    socket: ClientConnection, map_name: str, teams: list[Sequence[Walk]], ids: list[int], game: Game, first_seed: int
) -> None:
    goals = [(number, walk.poses[-1, :3].tolist()) for number, team in enumerate(teams) for walk in team]
    bots = [
        {"id": bot, "identity": game.identity, "seed": (game.seed * 1_000_003 + first_seed + bot) % 2**31}
        for bot in ids
    ]
    orders = [
        {"id": bot, "goal": goal, "team": team, "map": map_name, "speed": game.top_m_s}
        for bot, (team, goal) in zip(ids, goals, strict=True)
    ]
    for message in (
        {
            "type": "hello",
            "protocol": 1,
            "engine": "source",
            "units_per_metre": 1,
            "tick_rate": game.tick_rate,
            "plan_ticks": 0,
        },
        {"type": "spawn", "bots": bots},
        {"type": "navigate", "bots": orders},
    ):
        socket.send(pack(message))
        _receive(socket)


def _tick(number: int, bots: Array, bodies: Bodies) -> bytes:
    (yaw, pitch), feet = (bodies.view_deg[bots] * _DOWN_IS_UP).T.tolist(), bodies.feet[bots]
    eye, nobody = (feet + np.array([0, 0, EYE_M])).tolist(), [-1] * len(bots)
    columns = {"id": bots.tolist(), "yaw": yaw, "pitch": pitch, "eye": eye, "target_id": nobody, "target": eye}
    return pack({"type": "tick", "tick": number, "visible": [False] * len(bots)} | columns)


def _receive(socket: ClientConnection) -> dict[str, Any]:
    reply = decode(socket.recv(timeout=60))
    if fault := reply if reply["type"] == "error" else next(iter(reply.get("errors", ())), None):
        raise SparringError(f"the server refused: {fault['message']}")
    return reply
