"""Long work gives way to ticks that are behind, and is never starved by them."""

import asyncio
from functools import partial
from time import perf_counter

from sparring.serving.net.line import LEAST_SHARE, TURN_S, Line


def test_while_ticks_are_behind_each_round_must_first_be_earned():
    async def take_turns(count):
        line, started_s = Line(ticks_are_behind=lambda: True), perf_counter()
        for _ in range(count):
            await line.wait_turn()
        return perf_counter() - started_s

    assert asyncio.run(take_turns(5)) >= 5 * TURN_S / LEAST_SHARE


def test_turns_come_in_order_and_one_that_fails_does_not_end_the_line():
    served, failures = [], []

    async def queue():
        asyncio.get_running_loop().set_exception_handler(lambda _, context: failures.append(context["exception"]))
        line = Line(ticks_are_behind=lambda: False)
        for turn in partial(served.append, 1), lambda: 1 / 0, partial(served.append, 2):
            line.join(turn)
        await line.wait_turn()

    asyncio.run(queue())
    assert served == [1, 2]
    assert [type(failure) for failure in failures] == [ZeroDivisionError]
