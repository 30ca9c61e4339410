"""For a client that waits, a bot's actions depend only on its own seed, identity and ticks."""

import math

import pytest

from tests.support.seeds import shifted
from tests.support.wire import match, tick

FIELDS = ("yaw", "pitch", "plan_yaw", "plan_pitch", "move_forward", "move_right", "fire", "jump")


def follow(wire, bot, ids, ticks=160, first_tick=0, poisoned=None):
    """One bot's actions, with every bot following its own."""
    views, actions = dict.fromkeys(ids, (0.0, 0.0)), []
    for number in range(ticks):
        ids = ids[1:] + ids[:1]
        yaws = [math.nan if each == poisoned else views[each][0] for each in ids]
        targets = [[960, 720 * math.cos(number / 20) * (1 if each == bot else -each % 3), 100] for each in ids]
        reply = wire.ask(
            tick(first_tick + number, ids, yaw=yaws, pitch=[views[each][1] for each in ids], target=targets)
        )
        views |= zip(reply["id"], zip(reply["yaw"], reply["pitch"], strict=True), strict=True)
        actions.append([reply[field][reply["id"].index(bot)] for field in FIELDS])
    return actions


def alone(url, model="compact", ticks=160, **bot):
    with match(url, model=model, tick_rate=60) as wire:
        wire.spawn({"id": 0, "seed": shifted(5), "identity": "qw04", **bot})
        return follow(wire, 0, [0], ticks)


@pytest.mark.parametrize("model", ["compact", "paper"])
def test_a_seeded_bot_acts_the_same_alone_as_in_a_reused_slot_among_forty(url, model):
    with match(url, model=model, tick_rate=60) as wire:
        identities, crowd = wire.welcome["model"]["identities"], list(range(100, 141))
        wire.spawn(*({"id": bot, "identity": identities[bot % len(identities)], "skill": 0.1} for bot in crowd))
        follow(wire, 120, crowd, ticks=71, poisoned=101)
        wire.ask({"type": "despawn", "ids": [120]})
        wire.spawn({"id": 999, "seed": shifted(5), "identity": "qw04"})
        among = follow(wire, 999, [999 if bot == 120 else bot for bot in crowd], first_tick=71, poisoned=119)
    assert among == alone(url, model)


def test_a_respawn_and_a_gap_longer_than_the_window_both_start_afresh(url):
    with match(url, tick_rate=60) as wire:
        wire.spawn(5)
        first = follow(wire, 5, [5], 40)
        assert follow(wire, 5, [5], 40, first_tick=200) == first
        assert follow(wire, 5, [5], 40, first_tick=260) != first
        wire.spawn(5)
        assert follow(wire, 5, [5], 40, first_tick=300) == first


def test_two_seeds_take_different_paths(url):
    assert len({tuple(action[0] for action in alone(url, ticks=30, seed=shifted(seed))) for seed in range(10)}) == 10


@pytest.mark.parametrize("model", ["compact", "paper"])
def test_identity_still_matters_long_after_the_window_has_rolled(url, model):
    with match(url, model=model) as wire:
        wire.spawn(
            *(
                {"id": bot, "seed": shifted(1), "skill": 0.5, "identity": name}
                for bot, name in enumerate(["qw04", "qw04", "qw14"])
            )
        )
        applied = dict.fromkeys(["move_forward", "move_right", "fire", "jump"], (0, 0, 0))
        late = [wire.ask(tick(number, range(3), yaw=[number % 40] * 3, **applied))["yaw"] for number in range(400)][
            300:
        ]
    same, twin, other = zip(*late, strict=True)
    assert same == twin
    assert same != other
