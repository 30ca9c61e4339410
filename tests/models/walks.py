"""A studio's small map, and people who cross it by the longer of its two doorways."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np

from sparring.arrays import wrap_deg
from sparring.navigation.live.match import MAX_MATCH_BOTS
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode
from sparring_models.recordings.table import CELLS
from tests.support.seeds import shifted
from tests.support.walking import ENGINES, EYE_M, FLOOR_M, Game, room_at, write_map
from tests.support.wire import match

HALLS = {"West": (0, 0, 10, 16), "Near": (10, 4, 32, 8), "Far": (10, 12, 32, 16), "East": (32, 0, 42, 16)}
"""From (2, 6) to (40, 6), the way by Far is a tenth longer than the straight one by Near."""
RATE, WALK_M_S, WALK_S = 20, 3.3, 14
FIXTURES = Path(__file__).parents[1] / "fixtures"
UNTHROTTLED = "--max-message-rate=1e6"


def unpacked(name, folder):
    """A copy of one of the stored fixtures."""
    shutil.unpack_archive(FIXTURES / f"{name}.zip", folder / name)
    return folder / name


def edit_json(path, **fields):
    """A field of None is taken out."""
    edited = json.loads(path.read_text()) | fields
    path.write_text(json.dumps({name: value for name, value in edited.items() if value is not None}))


def write_halls(folder, engine="source", name="halls", east_m=0):
    """Returns the value for --map."""
    rooms = {room: (west + east_m, south, east + east_m, north) for room, (west, south, east, north) in HALLS.items()}
    return write_map(folder, engine, rooms, name)


def crossing(player, seed, split="train", door="Far", east_m=0):
    """From one hall to the other, between places that face the near doorway. Odd seeds go west."""
    rng = np.random.default_rng(shifted(seed))
    door_y = np.mean(HALLS[door][1::2]) + rng.uniform(-1, 1)
    corners = np.array([(2, 6), (10, door_y), (32, door_y), (40, 6)])[:: -1 if seed % 2 else 1]
    corners[[0, -1]] += rng.uniform((-1, -3), (1, 3), (2, 2))
    along_m = np.append(0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T)))
    time_s = np.arange(WALK_S * RATE) / RATE
    (x, y), ahead = (np.array([np.interp(time_s * WALK_M_S + m, along_m, a) for a in corners.T]) for m in (0, 2))
    east, north = ahead - (x, y) + (corners[-1] - corners[-2])[:, None] * 1e-3
    states = c.blank_states(len(time_s))
    states[:, c.EYE] = np.column_stack([x + east_m, y, np.full_like(x, FLOOR_M + EYE_M)])
    states[:, c.YAW] = wrap_deg(np.degrees(np.arctan2(north, east)) + 8 * np.sin(time_s * 2 + rng.uniform(0, 6)))
    states[:, c.PITCH], states[:, c.VISIBLE], states[:, c.TARGET_ID], states[:, c.TARGET] = 0, 0, -1, 0
    return Episode(f"walk-{seed}", player, split, time_s, states, np.full(len(time_s), -1))


def crossings(player, count, first_seed=0, **options):
    return [crossing(player, seed, **options) for seed in range(first_seed, first_seed + count)]


def write_csv(path, episodes):
    cells = {name: cell for name, cell in CELLS.items() if not np.isnan(episodes[0].states[:, cell]).all()}
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["player", "episode", "split", "time", *cells])
        for each in episodes:
            for time_s, row in zip(each.time_s, each.states[:, list(cells.values())], strict=True):
                writer.writerow([each.player, each.name, each.split, *(f"{value:g}" for value in (time_s, *row))])


def record(url, engine, episodes):
    """Play them to a server that records, in the engine's own axes and units."""
    (axes, angles), ids = ENGINES[engine], list(range(len(episodes)))
    with match(url, engine=engine, tick_rate=RATE) as wire:
        wire.spawn(*({"id": index, "player": each.player} for index, each in enumerate(episodes)))
        for number, rows in enumerate(np.array([each.states for each in episodes]).swapaxes(0, 1)):
            eye, (yaw, pitch) = (rows[:, c.EYE] @ axes).tolist(), (rows[:, c.VIEW] * angles).T.tolist()
            nobody = {"target_id": [-1] * len(ids), "target": eye, "visible": [False] * len(ids)}
            reply = wire.ask(
                {"type": "tick", "tick": number, "id": ids, "yaw": yaw, "pitch": pitch, "eye": eye} | nobody
            )
            assert reply["errors"] == []


def far_share(url, map_name, engine="source", bots=MAX_MATCH_BOTS, matches=1):
    """Of served bots that each cross the map alone, the share that take the far doorway. All must arrive."""
    doors = [_doors_taken(url, map_name, engine, range(n * bots, (n + 1) * bots)) for n in range(matches)]
    return (np.array(doors) == "Far").mean()


def _doors_taken(url, map_name, engine, seeds):
    with match(url, engine=engine, plan_ticks=0) as wire:
        game, doors = Game(wire, engine, [(2, 6)] * len(seeds), HALLS), {}
        assert wire.ask({"type": "despawn", "ids": game.ids})["errors"] == []
        assert wire.spawn(*({"id": bot, "seed": shifted(seed)} for bot, seed in enumerate(seeds)))["ids"] == game.ids
        for bot in game.ids:
            assert game.navigate(game.to_game([40, 6, FLOOR_M]), [bot], map=map_name, team=bot)["errors"] == []

        def arrived():
            doors.update({bot: room_at(foot, rooms=HALLS) for bot, foot in enumerate(game.feet) if 20 < foot[0] < 22})
            return game.arrived()

        game.until(arrived)
    return [doors[bot] for bot in game.ids]
