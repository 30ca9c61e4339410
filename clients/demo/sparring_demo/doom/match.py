"""The game loop: Doom's state to the server, and the server's actions to Doom."""

from collections.abc import Iterator

import numpy as np

from sparring.errors import SparringError
from sparring_client import BotState, Client, Controls
from sparring_demo.doom.game import PLAYER_HEIGHT, Deathmatch, Inputs
from sparring_demo.doom.tactics import Tactics

BOT = 0


def play(game: Deathmatch, client: Client, controls: Controls, seed: int, ticks: int) -> Iterator[int]:
    """Yields each tick's number once it is played. Every tick waits for its reply, so that a seed repeats its match."""
    rng = np.random.default_rng(seed)
    tactics = None
    for tick in range(ticks):
        if game.dead:
            tactics = None
            game.wait_for_respawn()
            yield tick
            continue
        sight = game.look()
        if tactics is None:
            tactics = Tactics(game.floor, game.ammunition, rng)
            client.spawn(BOT, seed=int(rng.integers(2**31)), **controls)
            applied, rockets = Inputs(sight.yaw, sight.pitch), sight.rockets
        order = tactics.order(sight)
        state = BotState(
            BOT,
            sight.yaw,
            sight.pitch,
            sight.eye.tolist(),
            target_id=order.target.id,
            target=order.target.centre.tolist(),
            visible=order.visible,
            velocity=sight.velocity.tolist(),
            target_velocity=order.target.velocity.tolist(),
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
        move = order.move or (action.move_forward, action.move_right)
        applied, rockets = Inputs(action.yaw, action.pitch, *move, action.fire), sight.rockets
        game.play(applied)
        yield tick
