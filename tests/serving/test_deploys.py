"""Draining and reloading, with one worker and with several."""

import json
import signal
from contextlib import ExitStack

import pytest

from tests.support.bundles import copy_bundle, edit_manifest, replace_file
from tests.support.process import running
from tests.support.wire import close_code, eventually, match, refusal, tick

pytestmark = pytest.mark.parametrize("workers", [1, 2])


def test_sigterm_tells_matches_to_move_serves_them_meanwhile_and_exits_when_they_have(tmp_path, workers):
    with running(tmp_path, "--workers", workers, "--drain-seconds", 600) as server:
        with match(server.url) as first, match(server.url, text=True) as second:
            server.process.terminate()
            for wire in (first, second):
                assert wire.receive() == {"type": "draining", "within_s": 600}
                wire.spawn(1)
                assert wire.ask(tick(0, [1]))["id"] == [1]
            assert [server.request(path)[0] for path in ("/readyz", "/healthz")] == [503, 200]
            assert refusal(server.url) == "draining"
        assert server.process.wait(30) == 0


@pytest.mark.parametrize(("drain_s", "signals"), [(0.3, [signal.SIGTERM]), (600, [signal.SIGTERM, signal.SIGINT])])
def test_a_match_that_stays_is_closed_at_the_deadline_or_a_second_signal(tmp_path, workers, drain_s, signals):
    with running(tmp_path, "--workers", workers, "--drain-seconds", drain_s) as server, match(server.url) as wire:
        for number in signals:
            server.process.send_signal(number)
        assert (close_code(wire), server.process.wait(30)) == (1012, 0)


def versions(server, count=4):
    """Those that new matches get; so many at once reach every worker."""
    with ExitStack() as stack:
        return {stack.enter_context(match(server.url)).welcome["model"]["version"] for _ in range(count)}


def test_a_reload_reaches_new_matches_only_and_a_bad_bundle_changes_nothing(tmp_path, workers):
    bundle = copy_bundle(tmp_path / "bundle", version="one")
    sampling = json.loads((bundle / "manifest.json").read_text())["sampling"]

    def play(wire, numbers):
        return [wire.ask(tick(number, range(8)))["plan_yaw"] for number in numbers]

    with running(tmp_path, "--model", bundle, "--workers", workers) as server, match(server.url) as old:
        with match(server.url) as twin:
            twin.spawn(*range(8))
            undisturbed = play(twin, range(20))
        old.spawn(*range(8))
        before = play(old, range(10))
        edit_manifest(bundle, version="two", sampling=sampling | {"temperature": [2, 2]})
        status, models = server.reload()
        assert (status, models[0]["version"], versions(server)) == (200, "two", {"two"})
        assert before + play(old, range(10, 20)) == undisturbed
        with match(server.url) as new:
            new.spawn(*range(8))
            assert play(new, range(20)) != undisturbed

        damages = {
            "step.onnx is corrupt": lambda: (bundle / "step.onnx").write_bytes(b"half"),
            "does not run": lambda: replace_file(bundle, "step.onnx", b"not a graph"),
            "needs a newer Sparring": lambda: edit_manifest(bundle, format=99),
        }
        for cause, damage in damages.items():
            damage()
            status, body = server.reload()
            assert (status, cause in body["detail"], str(bundle) in body["detail"]) == (422, True, True)
        assert versions(server) == {"two"}
        assert server.metric("sparring_reloads_total", result="failed") == 3

        copy_bundle(bundle, version="three")
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: server.metric("sparring_reloads_total", result="ok") == 2)
        assert versions(server) == {"three"}
