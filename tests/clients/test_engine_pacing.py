"""The C++, C# and Godot SDKs over slow transports."""

import pytest

from tests.clients import golden, slow_transport
from tests.clients.test_engine_sdks import outcomes

pytestmark = pytest.mark.timeout(600)  # the first test to need an SDK builds it


@pytest.fixture(scope="module")
def one_message_a_wake(url):
    case = slow_transport.play(url, slow_transport.Schedule(60))
    assert slow_transport.share(case, "actions") == 1
    return case


@pytest.mark.parametrize("sdk", ["cpp", "csharp", "godot", "godot4"])
def test_it_paces_as_the_golden_messages_do_and_serves_bots_at_one_message_a_wake(request, sdk, one_message_a_wake):
    cases = [*golden.PACING, one_message_a_wake]
    records = iter(request.getfixturevalue(sdk).replay(cases))
    for case in cases:
        golden.check(case, outcomes(case, records))
