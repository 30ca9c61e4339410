"""A small game for navigating bots, with each engine's axes written out apart from the server's own tables."""

import math

import numpy as np

ROOMS = {"Start": (0, 0, 6, 6), "Hall": (6, 1, 22, 5), "Bend": (18, 5, 22, 14), "Site": (10, 14, 22, 20)}
"""West, south, east and north, in metres. Nothing is symmetric, so a mirrored axis walks into a wall."""
ISLAND = (30, 0, 36, 6)
FLOOR_M, EYE_M, SPEED_M_S, TICK_RATE = 3.0, 1.6, 5.5, 30
WIDTH_M = 0.8
ENGINES = {  # the game's vectors for a metre east, north and up, and its yaw and pitch for a degree left and up
    "source": (39.37 * np.eye(3), (1, -1)),
    "unreal": (np.diag([100, -100, 100]), (-1, 1)),
    "unity": (np.array([[0, 0, 1], [-1, 0, 0], [0, 1, 0]]), (-1, -1)),
    "godot": (np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]]), (math.pi / 180, math.pi / 180)),
}


def write_map(folder, engine, rooms=None, name=None):
    """Returns the value for --map. The map is named after the engine, unless it is given a name."""
    lines, path = [], folder / f"{name or engine}.obj"
    for room, (west, south, east, north) in (rooms or ROOMS | {"Island": ISLAND}).items():
        corners = np.array(
            [[west, south, FLOOR_M], [east, south, FLOOR_M], [east, north, FLOOR_M], [west, north, FLOOR_M]]
        )
        lines += [f"g {room}", *("v {} {} {}".format(*v) for v in corners @ ENGINES[engine][0]), "f -4 -3 -2 -1"]
    path.write_text("\n".join(lines))
    return f"{path}?engine={engine}"


def room_at(point, slack_m=0.0, rooms=ROOMS):
    x, y = point[:2]
    inside = (
        n for n, (w, s, e, t) in rooms.items() if w - slack_m <= x <= e + slack_m and s - slack_m <= y <= t + slack_m
    )
    return next(inside, None)


class Game:
    """Bots that obey their replies. It keeps metres and degrees, and speaks the engine's convention on the wire."""

    def __init__(self, wire, engine, feet, rooms=ROOMS):
        self.rooms, self.shut, self.solid = rooms, {}, False
        """The floor; parts of it that nobody can enter; and whether bots collide."""
        self.camera = None
        """Where the game has its `eye`, from the head."""
        self.columns = {}
        """More for each tick."""
        self.wire, (self._axes, self._angles) = wire, ENGINES[engine]
        self.feet = np.array([(*point, FLOOR_M)[:3] for point in feet], float)
        self.views = np.zeros((len(feet), 2))
        self.ids, self.tick = list(range(len(feet))), 0
        self.routes, self.log = {}, []
        """Each bot's latest `routes` entry, and every one so far."""
        assert wire.spawn(*self.ids)["ids"] == self.ids

    def to_game(self, points):
        return (np.array(points) @ self._axes).tolist()

    def to_metres(self, points):
        return np.array(points) @ np.linalg.inv(self._axes)

    def navigate(self, goal, ids=None, **options):
        orders = [{"id": bot, "goal": goal, **options} for bot in ids or self.ids]
        reply = self.wire.ask({"type": "navigate", "bots": orders})
        self.routes = {bot: route for bot, route in self.routes.items() if bot not in reply["ids"]}
        return reply

    def step(self, enemy=None, visible=True, walk=True):
        self.tick += 1
        count, (yaw, pitch) = len(self.ids), (self.views * self._angles).T.tolist()
        state = {"id": self.ids, "yaw": yaw, "pitch": pitch, "eye": self.to_game(self.feet + np.array([0, 0, EYE_M]))}
        if self.camera is not None:
            state |= {
                "eye": self.to_game(self.feet + self.camera + np.array([0, 0, EYE_M])),
                "feet": self.to_game(self.feet),
            }
        target = {
            "target_id": -1 if enemy is None else 99,
            "target": self.to_game(enemy or [0, 0, 0]),
            "visible": visible,
        }
        state |= self.columns
        reply = self.wire.ask({"type": "tick", "tick": self.tick} | state | {k: [v] * count for k, v in target.items()})
        assert reply.get("id") == self.ids, reply
        self.log += reply.get("routes", [])
        self.routes |= {route["id"]: route for route in reply.get("routes", [])}
        self.views = np.column_stack([reply["yaw"], reply["pitch"]]) / self._angles
        # As complex numbers, east + i north: turning right is a product with -i.
        axes = np.array(reply["move_forward"]) - 1j * np.array(reply["move_right"])
        self.ways = axes * np.exp(1j * np.radians(self.views[:, 0]))
        if walk:
            self.move(np.column_stack([self.ways.real, self.ways.imag]) * SPEED_M_S / TICK_RATE)
        return reply

    def move(self, ways):
        for foot, way in zip(self.feet, ways, strict=True):
            for slide in (1, 1), (1, 0), (0, 1):
                if self.is_free(foot, foot[:2] + way * slide):
                    foot[:2] += way * slide
                    break

    def is_free(self, foot, point):
        if not room_at(point, rooms=self.rooms) or room_at(point, rooms=self.shut):
            return False
        if not self.solid:
            return True
        then, now = (np.hypot(*(self.feet[:, :2] - place).T) for place in (point, foot[:2]))
        return not ((then < WIDTH_M) & (then < now)).any()

    def until(self, done, within_s=120, **step):
        """Returns the replies."""
        replies = []
        while not done():
            assert len(replies) < within_s * TICK_RATE, (self.feet, self.routes)
            replies.append(self.step(**step))
        return replies

    def next_plans(self, **step):
        """Play until every bot has had two more routes."""
        for _ in range(2):
            self.routes = {}
            self.until(lambda: len(self.routes) == len(self.ids), **step)

    def arrived(self):
        return all(self.routes.get(bot, {}).get("arrived") for bot in self.ids)
