"""Doom itself: a deathmatch in ViZDoom, seen and played in the protocol's `source` convention."""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import vizdoom
from vizdoom import Button, GameVariable

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring_client import Actor, Weapon
from sparring_demo.doom.floor import Room, floor_obj

TICK_RATE, PLAYER_HEIGHT = 35, 56
MUZZLE_HEIGHT = 32
"""Rockets leave from here, while the camera bobs somewhat higher."""
NAME = "Sparring"
RUN_FORWARD, RUN_SIDEWAYS = 50, 40
"""What Doom's keyboard gives a running player."""
RUN_SPEED = 583.0
"""Map units a second, once friction balances RUN_FORWARD."""
FIELD_OF_VIEW_DEG, FULL_HEALTH = 90, 100
ROCKET_LAUNCHER = Weapon(trigger="tap", refire_ms=20 * 1000 / TICK_RATE, speed=20 * TICK_RATE, splash_radius=128)
"""ZDoom's launcher cycles in 20 ticks, and its rocket flies 20 units a tick."""
_RULES = (
    "-host 1 -deathmatch +sv_forcerespawn 1 +sv_respawnprotect 1 +sv_spawnfarthest 1 "
    f"+sv_noautoaim 1 +sv_nocrouch 1 +sv_nojump 1 +freelook 1 +name {NAME}"
)
_BUTTONS = [
    Button.TURN_LEFT_RIGHT_DELTA,
    Button.LOOK_UP_DOWN_DELTA,
    Button.MOVE_FORWARD_BACKWARD_DELTA,
    Button.MOVE_LEFT_RIGHT_DELTA,
    Button.ATTACK,
]


@dataclass(frozen=True)
class Sight:
    """The match at one tick. Lengths are in map units, and velocities in units a second."""

    yaw: float
    pitch: float
    feet: Array
    velocity: Array
    health: float
    """From 0 to 1."""
    rockets: int
    enemies: list[Actor]
    """All the living. Each life has an id of its own."""
    on_screen: list[int]
    """The ids of those that are drawn. ViZDoom tells of no other line of sight."""

    @property
    def eye(self) -> Array:
        eye: Array = self.feet + np.array([0, 0, MUZZLE_HEIGHT])
        return eye


class Inputs(NamedTuple):
    yaw: float
    pitch: float
    move_forward: float = 0.0
    move_right: float = 0.0
    fire: bool = False


class Score(NamedTuple):
    name: str
    frags: int


class Level(NamedTuple):
    obj: str
    """The floor, as a file for the server."""
    ammunition: Array
    """(n, 3) where rockets lie when a match begins."""


class Deathmatch:
    def __init__(self, game: vizdoom.DoomGame) -> None:
        self._game = game

    @property
    def dead(self) -> bool:
        return self._game.is_player_dead()

    def look(self) -> Sight:
        state = _state(self._game)
        enemies = [
            Actor(
                each.id,
                [each.position_x, each.position_y, each.position_z + PLAYER_HEIGHT / 2],
                velocity=[speed * TICK_RATE for speed in (each.velocity_x, each.velocity_y, each.velocity_z)],
                height=PLAYER_HEIGHT,
            )
            for each in state.objects
            if each.category == "Player"
        ]
        on_screen = [seen.object_id for seen in state.labels or () if seen.object_category == "Player"]
        yaw, pitch, health, rockets = self._read("ANGLE", "PITCH", "HEALTH", "SELECTED_WEAPON_AMMO").tolist()
        feet = self._read("POSITION_X", "POSITION_Y", "POSITION_Z")
        velocity = self._read("VELOCITY_X", "VELOCITY_Y", "VELOCITY_Z") * TICK_RATE
        return Sight(yaw, pitch, feet, velocity, min(health / FULL_HEALTH, 1), int(rockets), enemies, on_screen)

    def play(self, inputs: Inputs) -> None:
        """Advance one tick."""
        yaw, pitch = self._read("ANGLE", "PITCH").tolist()
        # A positive delta lowers either angle.
        turn, look = (yaw - inputs.yaw + 180) % 360 - 180, pitch - inputs.pitch
        moves = inputs.move_forward * RUN_FORWARD, inputs.move_right * RUN_SIDEWAYS
        self._game.make_action([turn, look, *moves, inputs.fire])

    def wait_for_respawn(self) -> None:
        """Advance one tick as a corpse."""
        self._game.make_action([0] * len(_BUTTONS))

    def screen(self) -> Array:
        """(height, width, 3) RGB."""
        return _state(self._game).screen_buffer

    def scores(self) -> list[Score]:
        """The served bot's first."""
        server = self._game.get_server_state()
        players = zip(server.players_names, server.players_frags, server.players_in_game, strict=True)
        return [Score(name, frags) for name, frags, playing in players if playing]

    def _read(self, *names: str) -> Array:
        return np.array([self._game.get_game_variable(getattr(GameVariable, name)) for name in names])


def survey() -> Level:
    """Start Doom just to read its map, which a match need not then hand over at every tick."""
    game = vizdoom.DoomGame()
    game.set_window_visible(False)
    game.set_objects_info_enabled(True)
    game.set_sectors_info_enabled(True)
    with _running(game):
        state = _state(game)
    rooms = [
        Room(
            sector.floor_height,
            sector.ceiling_height,
            np.array([[[line.x1, line.y1], [line.x2, line.y2]] for line in sector.lines]),
        )
        for sector in state.sectors
    ]
    return Level(floor_obj(rooms, _places(state, "Hazard")[:, :2]), _places(state, "Ammo"))


@contextlib.contextmanager
def deathmatch(seed: int, opponents: int, window: bool) -> Iterator[Deathmatch]:
    game = vizdoom.DoomGame()
    game.set_seed(seed)
    game.set_available_buttons(_BUTTONS)
    game.set_window_visible(window)
    sizes = vizdoom.ScreenResolution
    game.set_screen_resolution(sizes.RES_800X600 if window else sizes.RES_320X240)
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    game.set_render_hud(True)
    game.set_render_crosshair(True)
    game.set_labels_buffer_enabled(True)
    game.set_objects_info_enabled(True)
    with _running(game):
        for _ in range(opponents):
            game.send_game_command("addbot")
        yield Deathmatch(game)


@contextlib.contextmanager
def _running(game: vizdoom.DoomGame) -> Iterator[None]:
    game.set_doom_scenario_path(str(Path(vizdoom.scenarios_path, "cig.wad")))
    game.set_doom_map("map01")
    game.add_game_args(_RULES)
    with tempfile.TemporaryDirectory(prefix="sparring-doom-") as scratch:
        try:
            with contextlib.chdir(scratch):  # Doom writes its settings into the folder that it starts in
                game.init()
            yield
        except vizdoom.ViZDoomUnexpectedExitException as error:
            raise SparringError("Doom was closed, or crashed, before the match's end") from error
        except vizdoom.ViZDoomErrorException as error:
            raise SparringError(f"Doom stopped: {error}") from error
        finally:
            game.close()


def _state(game: vizdoom.DoomGame) -> vizdoom.GameState:
    state = game.get_state()
    if state is None:
        raise SparringError("Doom ended the match early")
    return state


def _places(state: vizdoom.GameState, category: str) -> Array:
    things = [each for each in state.objects if each.category == category]
    return np.array([[each.position_x, each.position_y, each.position_z] for each in things])
