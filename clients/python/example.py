"""Bots that track a target circling them. Usage: python example.py [URL [SECONDS [BOTS]]]"""

import math
import os
import sys
import time

from sparring_client import BotState, Client, ClientError

TICK_RATE = 60


def play(url: str = "ws://127.0.0.1:8765/v1/play", seconds: str = "10", count: str = "3") -> None:
    bots = [BotState(id, yaw=0, pitch=0, eye=(0, 0, 160), target_id=0, visible=True) for id in range(int(count))]
    with Client(url, engine="unreal", tick_rate=TICK_RATE, token=os.environ.get("SPARRING_TOKEN")) as client:
        for bot in bots:
            client.spawn(bot.id, seed=bot.id)
        for tick in range(int(seconds) * TICK_RATE):
            bearing = 1 + 0.3 * tick / TICK_RATE
            for bot in bots:
                bot.target = 1200 * math.cos(bearing), 1200 * math.sin(bearing), 160

            actions = client.step(tick, bots)
            for bot in bots:
                # With no action, a game would release the bot's buttons and run its own behaviour tree.
                if action := actions.get(bot.id):
                    bot.yaw, bot.pitch = action.yaw, action.pitch

            for fault in client.take_faults():
                print(f"{fault.code}: {fault.message}", flush=True)
            if client.status == "refused":
                sys.exit(1)
            if tick % 30 == 0:
                errors = [math.hypot(math.remainder(math.degrees(bearing) - bot.yaw, 360), bot.pitch) for bot in bots]
                mean = sum(errors) / len(bots)
                print(f"{len(actions)} of {len(bots)} bots served, {mean:.1f} degrees off", flush=True)
            time.sleep(1 / TICK_RATE)


if __name__ == "__main__":
    try:
        play(*sys.argv[1:])
    except ClientError as error:
        sys.exit(str(error))
