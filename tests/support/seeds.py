"""SPARRING_TEST_SEED plays the suite with other bots, scenarios and generated examples.

Closed-loop play is chaotic, so another processor's rounding is in effect another seed. A test of it must pass under
any: give it enough bots that its mean lies at least four standard errors from its limit.
"""

import os

SEED = int(os.environ.get("SPARRING_TEST_SEED") or 0)


def shifted(seed):
    """Far enough that two runs share no bot's seed, and within what the protocol allows."""
    return (seed + 10_000 * SEED) % 2**31
