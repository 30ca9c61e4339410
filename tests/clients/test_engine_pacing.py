"""The C# and Godot SDKs over slow transports."""

import pytest

from tests.clients import golden, slow_transport
from tests.clients.test_engine_sdks import outcomes

pytestmark = pytest.mark.timeout(600)  # the first test to need an SDK builds it


def test_they_pace_as_the_golden_messages_do_and_serve_bots_at_one_message_a_wake(url, csharp, godot, godot4):
    cases = [*golden.PACING, slow_transport.play(url, slow_transport.Schedule(60))]
    for sdk in csharp, godot, godot4:
        records = iter(sdk.replay(cases))
        for case in cases:
            golden.check(case, outcomes(case, records))
