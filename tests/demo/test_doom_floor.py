import numpy as np

from sparring_demo.doom.floor import Floor, Room

NOTHING = np.empty((0, 2))


def room(west, south, east, north, floor=0, ceiling=256):
    corners = np.array([[west, south], [east, south], [east, north], [west, north]], float)
    return Room(floor, ceiling, np.stack([corners, np.roll(corners, 1, axis=0)], axis=1))


def test_a_route_goes_round_a_corner_and_keeps_off_the_walls():
    route = Floor([room(0, 0, 512, 96), room(416, 96, 512, 512)], NOTHING).route(
        np.array([40, 40]), np.array([470, 470])
    )
    assert np.abs(route[[0, -1]] - [[40, 40], [470, 470]]).max() <= 8
    assert np.abs(np.diff(route, axis=0)).max() == 16
    assert ((route[:, 1] <= 80) | (route[:, 0] >= 432)).all()


def test_a_route_goes_round_a_barrel():
    barrel = np.array([[256, 128]])
    route = Floor([room(0, 0, 512, 256)], barrel).route(np.array([40, 128]), np.array([470, 128]))
    assert len(route) > 20
    assert np.hypot(*(route - barrel).T).min() > 32


def test_a_step_is_climbed_but_a_high_ledge_is_not():
    low, high = np.array([40, 40]), np.array([470, 40])
    step, ledge = (Floor([room(0, 0, 256, 96), room(256, 0, 512, 96, floor=rise)], NOTHING) for rise in (24, 25))
    assert len(step.route(low, high)) > 20
    assert len(ledge.route(low, high)) == 0
