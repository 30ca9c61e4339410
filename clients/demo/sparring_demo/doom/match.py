"""The game loop: Doom's state to the server, and the server's actions to Doom.

Every living enemy is an actor, but the bot sees only those drawn on its screen. ViZDoom does not say who made a noise
or did damage, so there is no `hears` or `hurt_by`, and the bot does not turn when it is hit from behind.
"""

from collections.abc import Iterator

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring_client import BotState, Client, Controls
from sparring_demo.doom.ammunition import AmmunitionSearch
from sparring_demo.doom.floor import MAP_NAME
from sparring_demo.doom.game import FIELD_OF_VIEW_DEG, ROCKET_LAUNCHER, RUN_SPEED, Deathmatch, Inputs

BOT = 2**31 - 1
"""Doom numbers its objects from 0, and the server takes an actor with a bot's id to be that bot."""
MARINE = Controls(weapon=ROCKET_LAUNCHER, field_of_view_deg=FIELD_OF_VIEW_DEG, map=MAP_NAME)


def play(
    game: Deathmatch, ammunition: Array, client: Client, controls: Controls, seed: int, ticks: int
) -> Iterator[int]:
    """Yields each tick's number once it is played. Every tick waits for its reply."""
    rng = np.random.default_rng(seed)
    search = None
    for tick in range(ticks):
        if game.dead:
            search = None
            game.wait_for_respawn()
            yield tick
            continue
        sight = game.look()
        if search is None:
            search = AmmunitionSearch(ammunition, rng)
            client.spawn(BOT, seed=int(rng.integers(2**31)), **(MARINE | controls))
            applied, rockets = Inputs(sight.yaw, sight.pitch), sight.rockets
        if bool(sight.rockets) != bool(rockets):
            # With no rockets it keeps to its route, whoever it meets.
            client.configure(BOT, stance=None if sight.rockets else "push")
        route = client.route(BOT)
        if (goal := search.new_goal(tick, sight, arrived=route is not None and route.arrived)) is not None:
            client.navigate(BOT, goal.tolist(), speed=RUN_SPEED)
        state = BotState(
            BOT,
            sight.yaw,
            sight.pitch,
            sight.eye.tolist(),
            feet=sight.feet.tolist(),
            velocity=sight.velocity.tolist(),
            health=sight.health,
            sees=sight.on_screen,
            fired=sight.rockets < rockets,
            move_forward=applied.move_forward,
            move_right=applied.move_right,
            fire=applied.fire,
            jump=False,
        )
        action = client.step_and_wait(tick, [state], actors=sight.enemies).get(BOT)
        if action is None:
            raise SparringError(f"the server refused the bot: {client.take_faults()[0].message}")
        applied = Inputs(action.yaw, action.pitch, action.move_forward, action.move_right, action.fire)
        rockets = sight.rockets
        game.play(applied)
        yield tick
