import signal
import socket

import pytest

from sparring.local import local_server
from tests.clients import golden, slow_transport
from tests.clients.processes import run_javascript

GOLDEN = """
answer(given.map(({ options, events }) => {
  let socket, outcome;
  class WebSocket {
    constructor() { socket = this; }
    send(frame) { outcome.sends.push(JSON.parse(frame)); }
    close() {}
  }
  // An `open` event stands for the wait before it, so only the newest timer is kept, and run then.
  let retry, waitMs;
  globalThis.setTimeout = (callback, ms) => { [retry, waitMs] = [callback, ms]; };
  Math.random = () => 1;
  const onFault = (fault) => fault.code === "disconnected" || outcome.faults.push(fault);
  const client = new SparringClient("ws://unused", { ...options, WebSocket, onFault });
  const play = {
    open() { if (!socket.onopen) retry(); socket.onopen(); },
    close: () => socket.onclose?.({ code: 1006 }),
    finish() { client.close(); play.close(); },
    receive: ({ message }) => socket.onmessage({ data: JSON.stringify(message) }),
    spawn: ({ bot: { id, player, ...rest } }) =>
      player ? client.spawnPlayer(id, player, rest) : client.spawn(id, rest),
    configure: ({ bot: { id, ...controls } }) => client.configure(id, controls),
    navigate: ({ bot: { id, goal, ...options } }) => client.navigate(id, goal, options),
    block({ change: { id, region, box, ...options } }) {
      client.block(id, region ?? box, options);
      box?.[0].fill(0); // a game reuses its vectors
    },
    link: ({ change: { id, kind, start, end, ...options } }) => client.link(id, kind, start, end, options),
    roam: ({ bot: { id, ...options } }) => client.roam(id, options),
    place_item({ change: { id, kind, position, ...options } }) {
      client.placeItem(id, kind, position, options);
      position.fill(0);
    },
    free: ({ id }) => client.free(id),
    despawn: ({ id }) => client.despawn(id),
    step({ tick, states, time, actors }) {
      for (const [id, action] of client.step(tick, states, time, actors)) {
        const numbers = Object.entries(action).filter(([, value]) => typeof value !== "boolean");
        const held = Object.keys(action).filter((name) => action[name] === true);
        const asked = "fire aim_down_sights crouch jump sprint reload dash melee served yaw".split(" ");
        if (`${asked.filter((name) => action.holds(name))}` !== `${[...held, ...action.buttons]}`) throw Error("holds");
        outcome.actions.push({ id, held, ...Object.fromEntries(numbers) });
      }
      outcome.routes = states.filter(({ id }) => client.route(id)).map(({ id }) => ({ id, ...client.route(id) }));
    },
  };
  return events.map((event) => {
    outcome = { sends: [], faults: [], actions: [] };
    try { play[event.do](event); } catch (error) { outcome.rejection = error.message; }
    const { status, maps, unrecordedTicks } = client;
    return { ...outcome, status, maps, unrecorded_ticks: unrecordedTicks, retry_within_s: waitMs / 1000 };
  });
}));
"""


@pytest.fixture(scope="module")
def outcomes():
    cases = golden.CASES + golden.PACING
    return dict(zip((case["name"] for case in cases), run_javascript(GOLDEN, cases), strict=True))


@golden.each_case
def test_it_matches_the_golden_messages(case, outcomes):
    golden.check(case, outcomes[case["name"]])


@golden.each_pacing_case
def test_it_paces_as_the_golden_messages_do(case, outcomes):
    golden.check(case, outcomes[case["name"]])


def test_bots_are_served_at_one_message_a_wake(url):
    cases = [slow_transport.play(url, schedule) for schedule in slow_transport.UNREAL]
    for case, outcomes in zip(cases, run_javascript(GOLDEN, cases), strict=True):
        golden.check(case, outcomes)


def test_a_frozen_server_blocks_nothing_and_is_given_up_on():
    script = """
    const faults = [];
    const onFault = (fault) => faults.push(fault);
    const client = new SparringClient(given.url, { ...game, timeout_s: 2, plan_ticks: 3, onFault });
    client.spawn(7);
    let tick = 0, action;
    await until(() => (action = client.step(++tick, [state(7)]).get(7)));
    process.kill(given.pid, "SIGSTOP");
    faults.length = 0;
    const late = Array.from({ length: 5000 }, () => client.step(++tick, [state(7)]).get(7)?.late_ticks);
    await until(() => faults.length);
    const status = client.status;
    process.kill(given.pid, "SIGCONT");
    await until(() => client.step(++tick, [state(7)]).has(7));
    answer({ late: [action.late_ticks, ...late.filter(Boolean)], status, fault: faults[0] });
    client.close();
    """
    with local_server() as (url, server):
        try:
            result = run_javascript(script, {"url": url, "pid": server.pid})
        finally:
            server.send_signal(signal.SIGCONT)
    assert result["late"] == list(range(result["late"][0], 4))
    assert result["status"] == "connecting"
    assert result["fault"] == {"code": "disconnected", "message": f"{url}: the server was silent for 2 s"}


def test_one_bots_nan_spares_the_others_and_a_typo_is_named(url):
    script = """
    const faults = [];
    const client = new SparringClient(given, { ...game, onFault: (fault) => faults.push(fault) });
    for (const id of [7, 8]) client.spawn(id);
    await until(() => client.connected);
    client.step(0, [state(7, { eye: new Float32Array(3) }), state(8, { yaw: NaN })]);
    await until(() => faults.length);
    const served = [...client.step(1, [state(7, { visable: true }), state(8, { visable: true })]).keys()];
    await until(() => faults.length > 1);
    answer({ served, faults, model: client.model.name });
    client.close();
    """
    result = run_javascript(script, url)
    nan, typo = result["faults"]
    assert (result["served"], result["model"]) == ([7], "compact")
    assert (nan["id"], nan["code"], nan["message"][:4]) == (8, "invalid_value", "yaw:")
    assert "did you mean visible" in typo["message"]


def test_a_refused_client_stops_trying_and_says_why(url):
    # Node.js exits only when no timer and no socket is left.
    script = """
    const client = new SparringClient(given, { ...game, model: "nope" });
    process.on("exit", () => answer([client.status, client.refusal.code]));
    """
    assert run_javascript(script, url) == ["refused", "unknown_model"]


def test_waits_double_up_to_five_seconds_with_jitter():
    script = """
    const [waits, later] = [[], setTimeout];
    let newest;
    globalThis.setTimeout = (callback, ms) => ((newest = { callback, ms }), later(() => {}));
    const client = new SparringClient(given, { ...game, onFault() {
      if (waits.push(newest.ms / 1000) < 30) return later(newest.callback);
      client.close();
      answer(waits);
    } });
    """
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        waits = run_javascript(script, f"ws://127.0.0.1:{unheard.getsockname()[1]}/v1/play")
    shares = [wait / min(0.25 * 2**attempt, 5) for attempt, wait in enumerate(waits)]
    assert 0.5 <= min(shares) < 0.75 < max(shares) <= 1
