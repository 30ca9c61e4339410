"""A fighting bot keeps off walls and ledges, and keeps moving."""

import numpy as np
import pytest

from sparring.local import local_server
from sparring.navigation.maps import load_map
from tests.fighting.levels import SLANT_DEG
from tests.support.data import data_folder
from tests.support.seeds import shifted
from tests.support.skirmish import NOBODY, at, named, skirmish


def room_on_bridge_m(feet, slant_deg=0):
    along = (feet[..., 0] + 1j * feet[..., 1]) * np.exp(-1j * np.radians(slant_deg))
    return np.minimum(15 - np.abs(along.real), 1.5 - np.abs(along.imag))


def assert_moves_like_a_person(played):
    keys = np.sign(played.moves)
    assert keys.any(axis=-1).mean() > 0.4
    assert 2 < np.diff(keys, axis=0).any(axis=-1).mean() * played.rate < 9


def all_round(game):
    return named(at(20, np.linspace(0, 360, game.bots)))


def test_without_a_map_bots_fall_off_the_bridge(map_url):
    played = skirmish(map_url, 30, 5, all_round, bots=24, speed_m_s=6)
    assert (room_on_bridge_m(played.feet) < 0).any(axis=0).mean() > 0.75


@pytest.mark.parametrize(
    ("level", "speed_m_s", "grip_s"),
    [("bridge", 6, 0.12), ("bridge", 6, 0.001), ("slanted bridge", 10, 0.25), ("bridge over a floor", 6, 0.12)],
)
def test_with_a_map_nobody_falls_off_the_bridge(map_url, rate, level, speed_m_s, grip_s):
    played = skirmish(map_url, rate, 6, all_round, bots=24, speed_m_s=speed_m_s, grip_s=grip_s, map=level)
    assert room_on_bridge_m(played.feet, SLANT_DEG * (level == "slanted bridge")).min() > 0
    assert_moves_like_a_person(played)


def test_late_replies_are_allowed_for(map_url, rate):
    played = skirmish(map_url, rate, 6, all_round, bots=24, speed_m_s=6, late=rate // 15, map="bridge")
    assert room_on_bridge_m(played.feet).min() > 0


def test_an_idle_bot_stays_on_the_map_too(map_url, rate):
    played = skirmish(map_url, rate, 6, lambda game: NOBODY, bots=24, speed_m_s=6, map="bridge")
    assert room_on_bridge_m(played.feet).min() > 0


def test_feet_stand_for_the_body_when_the_eye_is_a_camera(map_url, rate):
    def script(game):
        return all_round(game) | {"feet": game.feet, "eye": game.feet + np.array([-1, 3, 3])}

    played = skirmish(map_url, rate, 6, script, bots=24, speed_m_s=6, map="bridge")
    assert room_on_bridge_m(played.feet).min() > 0


def test_a_navigate_order_sets_the_map(map_url, rate):
    def script(game):
        if game.number == 0:
            game.tell("navigate", goal=game.in_game(np.array([14.0, 0, 0])), map="bridge")
        return all_round(game)

    played = skirmish(map_url, rate, 5, script, bots=12, speed_m_s=6)
    assert room_on_bridge_m(played.feet).min() > 0


def test_a_few_wall_distances_do_in_place_of_a_map(url, rate):
    def script(game):
        yaws = np.radians(game.view[:, :1] - 45 * np.arange(8)) + 1e-9
        ways = np.stack([np.cos(yaws), np.sin(yaws)], axis=-1)
        to_edge_m = ((np.sign(ways) * (15, 1.5) - game.feet[:, None, :2]) / ways).min(axis=-1)
        return all_round(game) | {"walls": to_edge_m.clip(0, 8)}

    played = skirmish(url, rate, 6, script, bots=24, speed_m_s=6)
    assert room_on_bridge_m(played.feet).min() > 0
    assert_moves_like_a_person(played)


def test_a_bot_that_has_closed_in_does_not_push_at_the_wall(map_url, rate):
    def share_at_walls(**controls):
        def script(game):
            game.feet = game.feet.clip(-2.7, 2.7)
            return all_round(game)

        played = skirmish(map_url, rate, 5, script, bots=24, speed_m_s=6, **controls)
        return (np.abs(played.feet) > 2.7).any(axis=-1).mean()

    assert share_at_walls(map="cell", stance="push") < 0.01 < 0.15 < share_at_walls()


def test_splash_is_not_fired_into_a_wall_but_is_fired_across_a_drop(map_url, rate):
    def play(level, feet, enemy):
        def script(game):
            game.feet[:] = feet
            game.view[:, 0] += 40 * (game.number == 2 * rate)
            return named(np.add(enemy, feet))

        return skirmish(map_url, rate, 3, script, map=level, weapon={"splash_radius": 4}, thresholds={"fire": 0})

    beside_pillar = play("hall", (-4, 0.5, 0), at(14))
    at_pillar = (beside_pillar.view[..., 0] > 30) & (beside_pillar.view[..., 0] < 60)
    assert beside_pillar.since(1, 2).fire.mean() > 0.9
    assert beside_pillar.fire[at_pillar].mean() < 0.1
    assert play("bridge", (0, 0, 0), at(14, 70)).since(1.5, 2).fire.mean() > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("health", [1, 0.2])
def test_on_a_real_map_bots_keep_to_the_floor(health, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.parent))
    spec = str(data_folder("nav", "the real maps") / "de_dust2.nav")
    level, rng, bots = load_map(spec), np.random.default_rng(shifted(0)), 60
    cells = rng.choice(np.flatnonzero(level.cells.clearance_m > 0.3), bots)
    area, feet, stopped = level.cells.area[cells], level.cells.points[cells], []
    enemies = feet + at(12, rng.uniform(-60, 60, bots))

    def script(game):
        if game.number:
            trace = level.mesh.trace(area, feet, game.feet)
            free = (trace.share == 1) & (trace.toll_m == 0)
            area[free], feet[free] = trace.area[free], level.mesh.on_floor(trace.area[free], game.feet[free])
            game.velocity[~free] = 0
            stopped.append(~free)
        game.feet = feet.copy()
        return named(enemies) | {"health": health}

    with local_server("--map", spec) as (url, _):
        played = skirmish(url, 30, 8, script, bots=bots, speed_m_s=6, map="de_dust2")
    assert np.mean(stopped) < 0.02  # with no map, 0.19
    assert_moves_like_a_person(played)
