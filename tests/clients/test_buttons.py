"""A game's own buttons, through each SDK and a real server, in both directions."""

import random
from contextlib import contextmanager
from types import SimpleNamespace

import msgpack
import pytest

from sparring.local import local_server
from sparring.protocol.buttons import check_button_name
from sparring.protocol.columns import BUTTONS, COLUMNS
from sparring_client import BotState, Client
from tests.clients import golden
from tests.clients.processes import GAME, run, run_javascript, running
from tests.clients.python_driver import Driver
from tests.clients.test_engine_sdks import outcomes
from tests.clients.test_javascript import GOLDEN
from tests.support.bundles import with_buttons

pytestmark = pytest.mark.timeout(600)  # the first test to need an SDK builds it

OPTIONS = {"engine": "unreal", "tick_rate": 30}
WELCOME = {"do": "receive", "message": golden.WELCOME | {"features": ["buttons"]}}
PERSON = {"do": "spawn", "bot": {"id": 9, "player": "ada"}}


@contextmanager
def recording_server(folder):
    with local_server("--model", str(with_buttons(folder / "bundle")), "--record", str(folder)) as (url, _):
        yield url


def recorded(folder):
    """The buttons that the one person held at each tick."""
    [journal] = folder.glob("*.msgpack")
    with journal.open("rb") as file:
        _, *entries = msgpack.Unpacker(file)
    return [more.get("people", [{}])[0].get("buttons", []) for *_, more in entries]


def play(request, sdk, events):
    case = {"options": OPTIONS, "events": [{"do": "open"}, *events]}
    if sdk == "python":
        return [*map(Driver(OPTIONS).play, case["events"])]
    if sdk == "javascript":
        return run_javascript(GOLDEN, [case])[0]
    return [*outcomes(case, iter(request.getfixturevalue(sdk).replay([case])))]


def holding(buttons):
    return {"do": "step", "tick": 0, "states": [{"id": 9, "yaw": 0, "pitch": 0, "eye": [0, 0, 0], "buttons": buttons}]}


def server_takes(name):
    try:
        return check_button_name(name) not in BUTTONS
    except ValueError:
        return False


def test_python_and_c_record_a_persons_buttons_and_give_the_same_bots_the_same_presses(c, tmp_path):
    states, lines = [BotState(id, 0, 0, (0, 0, 0)) for id in (1, 2, 0)], []
    with recording_server(tmp_path) as url, Client(url, **GAME | {"engine": "source"}) as client:
        client.spawn(1, seed=1)
        client.spawn(2, seed=2)
        client.spawn_player(0, "ada")
        for tick in range(600):
            states[2].buttons = ["reload", "Dash"] if tick % 2 else None
            for action in client.step_and_wait(tick, states).values():
                asked = [int(action.holds(name)) for name in (*BUTTONS, "reload", "dash", "yaw", "")]
                lines.append(" ".join([*action.buttons, "".join(map(str, asked))]))
        assert run(c.scenes, url, "buttons").decode().splitlines() == [*lines, "fault unrecorded_button 0 -1"]
    assert [(fault.code, fault.id) for fault in client.take_faults()] == [("unrecorded_button", 0)]
    assert all(0 < sum(name in line for line in lines) < len(lines) for name in ("reload", "dash"))
    assert recorded(tmp_path) == [[], ["reload"]] * 600


@pytest.mark.parametrize("sdk", ["cpp", "csharp", "godot", "godot4", "javascript"])
def test_every_other_sdk_records_a_persons_button_and_gives_a_bots_press_and_release(request, sdk, tmp_path):
    record = request.getfixturevalue(sdk).record
    game = SimpleNamespace(example=lambda url: record(url, __file__, "20", "1", "60", "reload"))
    with recording_server(tmp_path) as url, running(game, url) as playing:
        assert playing.says("^closed with (.+)")[1] == "0"
    assert recorded(tmp_path)[:20] == [[], ["reload"]] * 10


@pytest.mark.parametrize("sdk", ["python", "javascript", "cpp", "csharp", "godot", "godot4"])
def test_it_sends_just_the_names_that_the_server_takes(request, sdk):
    draw = random.Random(0)
    messages = [each for case in golden.CASES for event in case["events"] for each in (event, *event.get("sends", ()))]
    keys = {key for each in messages for key in each.get("message", each)}
    odd = ["", "a" * 32, "a" * 33, "dash\n", "a b", "eye feet", "%s", "constructor", "__proto__", "plan", "targe"]
    drawn = ["".join(draw.choices("abz_09 A-é", k=draw.randint(1, 3))) for _ in range(100)]
    names = sorted({*keys, *COLUMNS, *odd, *drawn})
    batches = [names[first : first + 16] for first in range(0, len(names), 16)]
    played = play(request, sdk, [PERSON, *(event for batch in batches for event in (WELCOME, holding(batch)))])
    for batch, outcome in zip(batches, played[3::2], strict=True):
        [sent] = outcome["sends"][0].get("buttons", [[]])
        assert sent == [*filter(server_takes, batch)]
        assert [fault["code"] for fault in outcome["faults"]] == ["unrecorded_button"] * (len(batch) - len(sent))


@pytest.mark.parametrize("sdk", ["python", "javascript", "godot4"])
def test_buttons_that_are_not_a_list_are_refused_and_not_taken_apart(request, sdk):
    for outcome in play(request, sdk, [PERSON, WELCOME, *map(holding, ("dash", {"dash": False}, True))])[3:]:
        assert (outcome["sends"], outcome["rejection"]) == ([], "buttons must be a list of the names that are held")
