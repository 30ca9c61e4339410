"""Stand-ins for a game's players. They obey movement axes with momentum, slide along walls, and ride links."""

from typing import Literal

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.maps import Map
from sparring.protocol.navigation import LINK_KINDS

Build = Literal["steady", "easing", "source"]
"""How a body gains speed: at a steady rate, by a share of what it lacks, or by Counter-Strike's rules."""

_ACCELERATION_M_S2, _EASING_S = 25.0, 0.12
_SOURCE_ACCELERATION, _SOURCE_FRICTION, _SOURCE_STOP_M_S = 5.5, 5.2, 2.03
_SLIDES = np.radians([sign * angle for angle in (4, 10, 20, 35, 55, 75) for sign in (1, -1)])
_LINK_REACH_M, _LINK_HEIGHT_M, _CLIMBING_DEG = 0.6, 1.5, 30
_LINK_M_S = {"ladder": 3.0, "jump": 6.0, "drop": 7.0, "jump_pad": 12.0, "teleporter": 1e6, "lift": 2.5}
_LINK_SPEEDS_M_S = np.array([_LINK_M_S[kind] for kind in LINK_KINDS])


class Bodies:
    def __init__(self, level: Map, feet: Array, top_m_s: Array | float, build: Build = "steady") -> None:
        self._level, self._build, self._top_m_s = level, build, np.broadcast_to(top_m_s, len(feet))[:, None]
        self._area, self.feet, _ = level.locate(feet)
        self.view_deg, self._velocity = np.zeros((len(feet), 2)), np.zeros((len(feet), 2))
        self._link = np.full(len(feet), -1)

    def step(self, axes: Array, view_deg: Array, jumping: Array, step_s: float) -> None:
        """`axes` (n, 2) are forward and right of the new view."""
        self.view_deg = view_deg
        keys = (axes[:, 0] - 1j * axes[:, 1]) * np.exp(1j * np.radians(view_deg[:, 0]))
        keys = keys / np.maximum(np.abs(keys), 1)
        wanted = np.column_stack([keys.real, keys.imag]) * self._top_m_s
        before = self.feet
        self._move(self._accelerated(wanted, step_s) * step_s * (self._link < 0)[:, None])
        self._velocity = (self.feet - before)[:, :2] / step_s
        if len(self._level.links.kind):
            self._carry(before, step_s)
            self._board(wanted, jumping)

    def _accelerated(self, wanted: Array, step_s: float) -> Array:
        velocity, change = self._velocity, wanted - self._velocity
        if self._build == "steady":
            velocity = velocity + change * np.minimum(_ACCELERATION_M_S2 * step_s / _size(change), 1)
        elif self._build == "easing":
            velocity = velocity - change * np.expm1(-step_s / _EASING_S)
        else:
            lost = np.maximum(_size(velocity), _SOURCE_STOP_M_S) * _SOURCE_FRICTION * step_s
            velocity, way = velocity * np.maximum(1 - lost / _size(velocity), 0), wanted / _size(wanted)
            lacking = _size(wanted) - (velocity * way).sum(axis=1, keepdims=True)
            velocity = velocity + way * np.clip(lacking, 0, _SOURCE_ACCELERATION * self._top_m_s * step_s)
            velocity = velocity * np.minimum(self._top_m_s / _size(velocity), 1)
        return velocity

    def _move(self, ways: Array) -> None:
        """Take all of each way (n, 2), or else the part of it along a wall that gets furthest."""
        mesh, starts = self._level.mesh, self.feet[:, :2]
        area, share, _ = mesh.trace(self._area, starts, starts + ways)
        ends = starts + ways * share[:, None]
        if len(stopped := np.flatnonzero(share < 1)):
            x, y, cos, sin = ways[stopped, :1], ways[stopped, 1:], np.cos(_SLIDES), np.sin(_SLIDES)
            slides = (np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1) * cos[:, None]).reshape(-1, 2)
            rows = stopped.repeat(len(_SLIDES))
            slid = mesh.trace(self._area[rows], starts[rows], starts[rows] + slides)
            gains = slid.share.reshape(len(stopped), -1) * cos**2
            better = gains.max(axis=1) > share[stopped]
            best = (gains.argmax(axis=1) + np.arange(len(stopped)) * len(_SLIDES))[better]
            area[rows[best]], ends[rows[best]] = (
                slid.area[best],
                starts[rows[best]] + slides[best] * slid.share[best, None],
            )
        self._area, self.feet = area, mesh.on_floor(area, ends)

    def _board(self, wanted: Array, jumping: Array) -> None:
        links = self._level.links
        offsets = self.feet[:, None] - links.start
        near = (length(offsets[..., :2]) < _LINK_REACH_M) & (np.abs(offsets[..., 2]) < _LINK_HEIGHT_M)
        for body, link in np.argwhere(near & (self._link < 0)[:, None]):
            way, kind = links.end[link] - links.start[link], LINK_KINDS[links.kind[link]]
            heads_there = wanted[body] @ way[:2] > 0.95 * length(wanted[body]) * length(way[:2])
            takes = {
                "ladder": wanted[body].any() and self.view_deg[body, 1] * np.sign(way[2]) > _CLIMBING_DEG,
                "jump": heads_there and jumping[body],
                "drop": heads_there,
                "lift": not wanted[body].any(),
            }
            if takes.get(kind, True):
                self._link[body] = link

    def _carry(self, before: Array, step_s: float) -> None:
        links, riders = self._level.links, np.flatnonzero(self._link >= 0)
        if not len(riders):
            return
        left = links.end[self._link[riders]] - before[riders]
        share = np.minimum(_LINK_SPEEDS_M_S[links.kind[self._link[riders]], None] * step_s / _size(left), 1)
        self.feet[riders], self._velocity[riders] = before[riders] + left * share, 0
        if len(landed := riders[share[:, 0] == 1]):
            self._area[landed], self.feet[landed], _ = self._level.locate(self.feet[landed])
            self._link[landed] = -1


def _size(vectors: Array) -> Array:
    return np.maximum(length(vectors), 1e-9)[:, None]
