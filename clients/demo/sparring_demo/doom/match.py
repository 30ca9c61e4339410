"""The game loop: Doom's state to the server, and the server's actions to Doom."""

import time
from collections.abc import Iterator

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring_client import BotState, Client, Controls
from sparring_demo.doom.floor import MAP_NAME
from sparring_demo.doom.game import PLAYER_HEIGHT, RUN_SPEED, TICK_RATE, Deathmatch, Inputs
from sparring_demo.doom.tactics import Tactics

BOT = 0
ROUTE_DUE_TICKS = 6
"""A route comes every 100 ms of game time, if the server's planner keeps up."""


def play(
    game: Deathmatch, ammunition: Array, client: Client, controls: Controls, seed: int, ticks: int
) -> Iterator[int]:
    """Yields each tick's number once it is played. Every tick waits for its reply, but routes come when they can."""
    rng = np.random.default_rng(seed)
    tactics, route, route_tick = None, None, 0
    for tick in range(ticks):
        if game.dead:
            tactics = None
            game.wait_for_respawn()
            yield tick
            continue
        sight = game.look()
        if tactics is None:
            tactics = Tactics(ammunition, rng)
            client.spawn(BOT, seed=int(rng.integers(2**31)), **controls)
            applied, rockets = Inputs(sight.yaw, sight.pitch), sight.rockets
        target, fighting = tactics.target(sight)
        if (newest := client.route(BOT)) is not route:
            route, route_tick = newest, tick
        elif tick - route_tick > ROUTE_DUE_TICKS:
            time.sleep(1 / TICK_RATE)  # a headless match would outrun the planner, which no real game does
        if (goal := tactics.new_goal(sight, arrived=route is not None and route.arrived)) is not None:
            client.navigate(BOT, goal.tolist(), map=MAP_NAME, speed=RUN_SPEED)
        state = BotState(
            BOT,
            sight.yaw,
            sight.pitch,
            sight.eye.tolist(),
            target_id=target.id,
            target=target.centre.tolist(),
            visible=fighting,
            velocity=sight.velocity.tolist(),
            target_velocity=target.velocity.tolist(),
            target_height=PLAYER_HEIGHT,
            projectile=True,  # the map's only weapon is the rocket launcher
            fired=sight.rockets < rockets,
            move_forward=applied.move_forward,
            move_right=applied.move_right,
            fire=applied.fire,
            jump=False,
        )
        action = client.step_and_wait(tick, [state]).get(BOT)
        if action is None:
            raise SparringError(f"the server refused the bot: {client.take_faults()[0].message}")
        applied = Inputs(action.yaw, action.pitch, action.move_forward, action.move_right, action.fire)
        rockets = sight.rockets
        game.play(applied)
        yield tick
