"""The matches that check-image plays inside the image: `check_match.py aim|walk URL`."""

import math
import sys

from sparring_client import BotState, Client

TICK_RATE = 30
RUN_M_S = 6


def aim(url: str) -> None:
    with Client(url, engine="unreal", tick_rate=TICK_RATE) as client:
        client.spawn(1, seed=1)
        bot = BotState(1, yaw=0, pitch=0, eye=(0, 0, 160), target_id=2, target=(0, 1200, 160), visible=True)
        for tick in range(3 * TICK_RATE):
            action = client.step_and_wait(tick, [bot])[1]
            bot.yaw, bot.pitch = action.yaw, action.pitch
            if abs(bot.yaw - 90) < 5:
                return
    sys.exit(f"the bot looks at yaw {bot.yaw:.0f}, and its target is at 90")


def walk(url: str) -> None:
    x, z, goal = 3.0, -3.0, (16.0, 0.0, -16.0)
    with Client(url, engine="godot", tick_rate=TICK_RATE) as client:
        client.spawn(1, seed=1)
        client.navigate(1, goal, speed=RUN_M_S)
        bot = BotState(1, yaw=0, pitch=0, eye=(x, 1.6, z))
        for tick in range(60 * TICK_RATE):
            action = client.step_and_wait(tick, [bot])[1]
            sin, cos = math.sin(action.yaw), math.cos(action.yaw)
            x += (action.move_right * cos - action.move_forward * sin) * RUN_M_S / TICK_RATE
            z -= (action.move_right * sin + action.move_forward * cos) * RUN_M_S / TICK_RATE
            bot.yaw, bot.pitch, bot.eye = action.yaw, action.pitch, (x, 1.6, z)
            if math.dist((x, 0, z), goal) < 2:
                return
        sys.exit(f"the bot is at {bot.eye}, and its goal is {goal}; faults: {client.take_faults()}")


if __name__ == "__main__":
    {"aim": aim, "walk": walk}[sys.argv[1]](sys.argv[2])
