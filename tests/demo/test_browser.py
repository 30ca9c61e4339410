"""`sparring demo` as a real process, and its page in real Chromium."""

import io
import json
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from sparring.aim.bundle import BUNDLED
from sparring.local import http_get
from sparring.navigation.maps import load_map
from sparring.protocol import columns as c
from sparring_demo.arena import MAP_SETTINGS, arena_obj
from sparring_demo.browser import page_address
from sparring_models.recordings.load import load_recordings
from tests.support.browser import FOLLOWING, chromium, demo, next_messages, until, visit
from tests.support.command import sparring
from tests.support.wire import match


@pytest.fixture(scope="module")
def address():
    with demo() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def renamed_model(folder, name, identities):
    """The bundled model under another name, with `identities` mapping old names to new."""
    bundle = shutil.copytree(BUNDLED / "compact", folder / name)
    manifest = json.loads((bundle / "manifest.json").read_text()) | {"name": name}
    for identity in manifest["identities"]:
        identity["name"] = identities.get(identity["name"], identity["name"])
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    return bundle


def take_the_mouse(page):
    page.click("#resume")
    expect(page.locator("#resume")).to_be_hidden()


def free_the_mouse(page):
    page.keyboard.press("Escape")
    until(page, "document.pointerLockElement === null")


def test_the_arena_is_drawn_with_the_blue_bot_in_it(browser, address):
    with visit(browser, address, webgl=True) as page:
        expect(page.locator("#link")).to_have_text(FOLLOWING)
        expect(page.locator("#no-webgl")).to_be_hidden()
        below_the_score = {"x": 0, "y": 110, "width": 480, "height": 240}
        pixels = imread(io.BytesIO(page.screenshot(clip=below_the_score)))[..., :3].reshape(-1, 3)
    red, green, blue = pixels.T
    assert len(np.unique((pixels * 16).astype(int), axis=0)) > 50
    assert ((green > red + 0.25) & (blue > red + 0.25)).sum() > 25


def test_two_bots_meet_and_land_a_hit_and_the_panel_changes_one_of_them(browser, address):
    with visit(browser, address) as page:
        expect(page.locator("#no-webgl")).to_contain_text("cannot be drawn without WebGL")
        until(page, "wire.some((message) => message.hurt_by)")
        expect(page.locator("#plots output")).to_have_text([re.compile(r"^[\d.]+°")] * 4)
        ticks = page.evaluate("wire.filter(({ type }) => type === 'tick')")
        assert {tuple(tick["id"]) for tick in ticks} == {(0, 1)}
        assert ticks[0]["sees"] == [[], []]
        assert not any("target" in tick for tick in ticks)
        hurt = next(tick for tick in ticks if "hurt_by" in tick)
        victim = int(hurt["hurt_by"][1] == 0)
        assert (hurt["hears"][victim], hurt["health"][victim] < 1) == ([1 - victim], True)
        chosen = page.evaluate("wire.filter(({ type }) => type === 'actions').map((reply) => reply.target_id)")
        assert chosen[0] == [-1, -1]
        assert victim in {targets[1 - victim] for targets in chosen}
        assert not page.evaluate("wire.some((message) => message.type === 'error' || message.errors?.length)")

        page.select_option("#identity-1", "high")
        page.fill("#skill-1", "0.9")
        page.select_option("#identity-0", "random")
        changes = "wire.filter(({ type, bots }) => type === 'configure' && bots[0].identity).map(({ bots }) => bots[0])"
        assert until(page, f"{changes}.length === 3 && {changes}") == [
            {"id": 1, "identity": "high", "skill": None, "kill_share": None},
            {"id": 1, "identity": "high", "skill": 0.9, "kill_share": None},
            {"id": 0, "identity": "random", "skill": None, "kill_share": None},
        ]
        next_messages(page, "actions", 5)
        expect(page.locator("#notice")).to_be_hidden()
        expect(page.locator("#name-1")).to_have_text("high")


def test_a_bot_hunts_down_a_recorded_person_and_a_fair_match_then_lowers_its_skill(browser, tmp_path):
    with demo("--record", tmp_path) as address, visit(browser, address) as page:
        expect(page.locator("#link")).to_have_text(FOLLOWING)
        page.click("#play")
        page.fill("#skill-1", "0.9")
        page.check("#fair")
        page.check("#record")
        expect(page.locator("#recording")).to_have_text("Recording")
        page.click("#resume")
        expect(page.locator("#steered-skill")).to_have_text("Its skill is now 0.90")
        expect(page.locator("#kills-1")).not_to_have_text("0")
        expect(page.locator("#steered-skill")).to_have_text(re.compile(r"Its skill is now 0\.8\d"))
    (lost,) = (episode.states for episode in load_recordings([tmp_path]) if episode.states[-1, c.DIED])
    assert (lost[0, c.TARGET_ID], lost[-2, c.TARGET_ID]) == (-1, 1)


def test_lag_ages_the_replies_and_total_loss_hands_the_bots_to_the_game(browser, address):
    with visit(browser, address) as page:
        expect(page.locator("#link")).to_have_text(FOLLOWING)
        page.fill("#lag", "200")
        until(page, "wire.slice(-30).filter((sent) => sent.tick - sent.applied_tick > 4).length > 8")
        page.fill("#lag", "0")
        page.fill("#loss", "50")
        numbers = [tick["tick"] for tick in next_messages(page, "tick", 40)]
        assert (np.diff(numbers) > 1).sum() >= 5
        page.fill("#loss", "100")
        expect(page.locator("#link")).to_have_text("No word from the server, so the bot stands still")
        page.fill("#loss", "0")
        expect(page.locator("#link")).to_have_text(FOLLOWING)


def test_loss_drops_none_of_a_persons_recorded_ticks(browser, tmp_path):
    with demo("--record", tmp_path) as address, visit(browser, address) as page:
        expect(page.locator("#link")).to_have_text(FOLLOWING)
        page.click("#play")
        page.fill("#loss", "100")
        page.fill("#player", "Zoë")
        page.check("#record")
        expect(page.locator("#recording")).to_have_text("Recording")
        page.mouse.click(200, 200)
        expect(page.locator("#resume")).to_be_hidden()
        next_messages(page, "tick", 5)
        page.mouse.move(400, 150, steps=5)
        page.mouse.down()
        page.keyboard.down("KeyW")
        next_messages(page, "tick", 40)
        free_the_mouse(page)
        expect(page.locator("#resume")).to_be_visible()
        until(page, "wire.at(-1).type === 'actions'")
    (episode,) = load_recordings([tmp_path])
    first, last = episode.states[[0, -1]]
    assert episode.player == "Zoë"
    assert np.diff(episode.time_s) == pytest.approx(1 / 60)
    # The mouse went 200 counts right and 50 up, at 0.0016 radians a count.
    assert (last - first)[c.VIEW] == pytest.approx([-18.3, 4.6], abs=0.1)
    assert (first[c.INPUTS][:3].tolist(), last[c.INPUTS][:3].tolist()) == ([0, 0, 0], [1, 0, 1])
    assert np.linalg.norm((last - first)[c.EYE]) > 1
    assert set(np.diff(np.flatnonzero(episode.states[:, c.FIRED]))) == {6}
    assert not np.isnan(episode.states[:, c.EVENTS]).any()


def test_a_token_is_asked_for_and_markup_from_the_server_stays_text(browser, tmp_path):
    markup = "<b id=injected>x</b>"
    bundle = renamed_model(tmp_path, "marked", {"tactical": markup})
    with demo("--token", "open", "--model", bundle) as address, visit(browser, address) as page:
        expect(page.locator("#token")).to_be_focused()
        expect(page.locator("#link")).to_have_text("Waiting for the token")
        expect(page.locator("#token-error")).to_be_hidden()
        page.keyboard.type("shut")
        page.click("#token-form button")
        expect(page.locator("#token-error")).to_have_text("That token is wrong. Try again.")
        expect(page.locator("#token")).to_be_focused()
        assert page.text_content("#notice") == ""
        page.keyboard.type("open\n")
        expect(page.locator("#token-form")).to_be_hidden()
        expect(page.locator("#link")).to_have_text(FOLLOWING)
        page.select_option("#identity-1", markup)
        expect(page.locator("#name-1")).to_have_text(markup)
        assert page.locator("#injected").count() == 0
        page.click("#play")
        expect(page.locator("#record")).to_be_disabled()
        expect(page.locator("#record-hint")).to_be_visible()


def test_the_page_keeps_up_with_a_server_that_fills_its_folder_forgets_its_bots_and_restarts(browser, tmp_path):
    full, later = tmp_path / "full", tmp_path / "later"
    with ExitStack() as server:
        address = server.enter_context(demo("--record", full, "--record-max-mb", 0.0001, "--idle-seconds", 0.5))

        def restart(*options):
            server.close()
            expect(page.locator("#link")).to_have_text("Lost the server. Trying again")
            assert page.text_content("#recording") != "Recording"
            assert "ws://" not in page.inner_text("footer")
            server.enter_context(demo(*options, port=urlsplit(address).port))

        with visit(browser, address) as page:
            expect(page.locator("#link")).to_have_text(FOLLOWING)
            page.click("#play")
            page.check("#record")
            page.fill("#loss", "100")  # the bot is in no tick, as in a hidden tab
            take_the_mouse(page)
            expect(page.locator("#recording")).to_contain_text("Not recording: the server's folder is full")
            until(
                page, r"fetch('metrics').then((r) => r.text()).then((text) => /expired_bots_total\S* [1-9]/.test(text))"
            )
            free_the_mouse(page)
            page.fill("#loss", "0")
            take_the_mouse(page)
            until(page, "wire.some(({ id, errors }) => id && errors?.some((e) => e.code === 'expired' && e.id === 1))")
            assert "spawn it again" not in page.inner_text("footer")
            expect(page.locator("#link")).to_have_text(FOLLOWING)

            restart()
            expect(page.locator("#record")).not_to_be_checked()
            expect(page.locator("#recording")).to_be_hidden()
            until(page, "sockets.filter((socket) => socket.readyState === WebSocket.OPEN).length === 1")

            restart("--record", later, "--model", renamed_model(tmp_path, "other", {"low": "novice"}))
            expect(page.locator("#model")).to_have_value("other")
            expect(page.locator("#link")).to_have_text(FOLLOWING)
            expect(page.locator("#name-1")).to_have_text("high")
            expect(page.locator("#record")).to_be_enabled()
            next_messages(page, "actions", 10)
            assert not page.is_checked("#record")
    assert list(later.iterdir()) == []


def test_a_round_against_a_frozen_bot_is_neither_scored_nor_recorded_as_a_win(browser, tmp_path):
    script = """async () => {
      const { SparringClient } = await import("/client/index.js");
      const { Duel } = await import("/page/game/duel.js");
      const { impairedWebSocket } = await import("/page/game/network.js");
      const connect = (WebSocket) => new Promise((resolve) => {
        const options = { engine: "godot", tick_rate: 60, WebSocket, onReady: () => resolve(client) };
        const client = new SparringClient(`ws://${location.host}/v1/play`, options);
      });
      const [client, recorder] = [await connect(impairedWebSocket({ loss: 1, lagMs: 0 })), await connect(WebSocket)];
      const order = { yaw: 0, pitch: 0, move_forward: 0, move_right: 0, fire: false, jump: false };
      const duel = new Duel(client, [{}, {}], { face() {}, read: () => order });
      const [you, bot] = duel.fighters;
      duel.record(recorder, "me");
      [you.feet, bot.feet] = [[3, 0, 5], [3, 0, -5]];
      while (duel.fighting && duel.tick < 1000) {
        order.fire = duel.tick >= 20;
        duel.step();
      }
      await Promise.all([client.close(), recorder.close()]);
      return { botAlive: bot.alive, kills: you.kills };
    }"""
    with demo("--record", tmp_path) as address, visit(browser, address + "healthz") as page:
        assert page.evaluate(script) == {"botAlive": False, "kills": 0}
    (episode,) = load_recordings([tmp_path])
    assert len(episode.states) == 20
    assert not episode.states[:, c.EVENTS].any()


def test_a_changed_bot_starts_from_no_score_and_its_slider_knows_its_own_skill(browser, address):
    with visit(browser, address) as page:
        slider, label = page.locator("#skill-1"), page.locator("#skill-1-value")
        expect(label).to_have_text("0.30, its own")
        expect(slider).to_have_value("0.3")
        expect(page.locator("#score")).to_contain_text("% hit")
        page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")  # pauses the duel
        page.select_option("#identity-1", "high")
        expect(page.locator("#score small")).to_have_text(["no shots yet"] * 2)
        expect(slider).to_have_value("0.75")
        slider.fill("0.1")
        expect(label).to_have_text("0.10")
        page.click("#skill-1-reset")
        expect(label).to_have_text("0.75, its own")
        expect(slider).to_have_value("0.75")
        skills = "wire.filter(({ type }) => type === 'configure').map(({ bots }) => bots[0].skill)"
        assert page.evaluate(skills)[-2:] == [0.1, None]
        page.select_option("#identity-1", "random")
        expect(label).to_have_text("new each round")


def test_a_phone_is_offered_no_duel_and_no_caption_is_cut_off_at_any_width(browser, address):
    cut_off = """() => {
      for (const output of document.querySelectorAll("output")) output.textContent = "188°/s";
      for (const small of document.querySelectorAll("#score small")) small.textContent = "100% hit, 120 of 120";
      for (const name of document.querySelectorAll("#score strong")) name.textContent = "tactical";
      return [...document.querySelectorAll("figcaption, figcaption *, .fighter strong")]
        .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent);
    }"""
    with visit(browser, address, is_mobile=True, has_touch=True) as page:
        expect(page.locator("#play")).to_be_disabled()
        expect(page.locator("#play-hint")).to_have_text("A duel needs a mouse and a keyboard.")
        expect(page.locator("#link")).to_have_text(FOLLOWING)
        for width in (320, 719, 720, 768, 834, 900, 1024, 1140):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate(cut_off) == [], width


def test_cover_stops_shots_and_bodies_and_a_kill_starts_the_next_round(browser, address):
    """The rules alone, with a scripted person and a bot whose plan is to stand still."""
    script = """async () => {
      const { Duel } = await import("/page/game/duel.js");
      const calls = [];
      const still = { yaw: 0, pitch: 0, move_forward: 0, move_right: 0, fire: false, jump: false, target_id: 0 };
      const client = { spawn: (id) => calls.push(id), configure() {}, step: () => new Map([[1, still]]) };
      const order = { yaw: 0, pitch: 0, move_forward: 0, move_right: 0, fire: true, jump: false };
      const duel = new Duel(client, [{}, {}], { face() {}, read: () => order });
      const [you, bot] = duel.fighters;
      const rows = [];
      duel.record({ spawnPlayer: (id, name) => calls.push(name), step: (tick, [row]) => rows.push(row) }, "me");
      const play = (ticks) => Array.from({ length: ticks }, () => duel.step());

      [you.feet, bot.feet, order.move_forward] = [[0, 0, 5], [0, 0, -5], 1];
      play(120);
      const behindCover = { sees: you.sees(bot), shots: you.shots, hits: you.hits, z: you.feet[2] };
      [you.feet, bot.feet, order.move_forward] = [[3, 0, 5], [3, 0, -5], 0];
      while (duel.fighting && duel.tick < 1000) play(1);
      const kill = { hits: you.hits, kills: you.kills, event: rows.at(-1).kill, botShots: bot.shots };
      play(90);
      const next = [duel.round, bot.shield, bot.health];
      bot.shield = 10;
      duel.configure(1, { skill: 1 });
      return { behindCover, kill, next, changed: [you.kills, you.shots, bot.shield], calls };
    }"""
    with visit(browser, address + "healthz") as page:
        result = page.evaluate(script)
    assert result["behindCover"] == {"sees": False, "shots": 20, "hits": 0, "z": pytest.approx(1.4, abs=0.1)}
    assert result["kill"] == {"hits": 7, "kills": 1, "event": True, "botShots": 0}
    assert result["next"] == [2, 100, 100]
    assert result["changed"] == [0, 0, 100]
    assert result["calls"] == [1, "me"] * 3


def test_the_mesh_has_floor_just_where_the_page_lets_a_body_stand(browser, address, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "arena.obj").write_text(arena_obj())
    level = load_map(f"{tmp_path}/arena.obj?{MAP_SETTINGS}")
    x, z = np.mgrid[-16.75:17:0.5, -16.75:17:0.5].reshape(2, -1)
    script = """async (places) => {
      const { blocked } = await import("/page/game/arena.js");
      return places.map(([x, z]) => !blocked(x, z, 0));
    }"""
    with visit(browser, address + "healthz") as page:
        free = page.evaluate(script, np.column_stack([x, z]).tolist())
    row, _, height_m = level.mesh.floors(level.frame.canonical(np.column_stack([x, 0 * x, z]))[:, :2])
    assert set(row[height_m < 0.1]) == set(np.flatnonzero(free))


def test_a_users_own_map_stays_the_default(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "arena.obj").write_text("v 100 0 0\nv 104 0 0\nv 104 4 0\nv 100 4 0\nf 1 2 3 4\n")
    with demo("--map", tmp_path / "arena.obj?engine=source&units_per_metre=1") as at, visit(browser, at) as page:
        route = until(page, "wire.find((message) => message.routes)?.routes[0]")
        maps = page.evaluate("wire.find(({ type }) => type === 'welcome').maps")
    assert [each["name"] for each in maps] == ["arena", "sparring-duel"]
    assert "error" not in route


def test_other_games_can_use_the_demos_server(address):
    url = address.replace("http", "ws") + "v1/play"
    with match(url) as wire:
        assert wire.spawn(7)["ids"] == [7]
    assert "sparring_bots" in http_get(url, "/metrics")


@pytest.mark.parametrize(("host", "shown"), [("0.0.0.0", "127.0.0.1"), ("::", "[::1]"), ("localhost", "localhost")])
def test_the_printed_address_is_one_that_a_browser_opens(host, shown):
    assert page_address(host, 8765) == f"http://{shown}:8765/"


def test_a_taken_port_and_a_misplaced_option_are_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = subprocess.run([sys.executable, "-m", "sparring", "demo", "--port", str(port)], capture_output=True)
    assert done.returncode == 1
    assert f"Error: cannot listen on 127.0.0.1 port {port}" in done.stderr.decode()
    assert "put options after `doom`" in sparring("demo", "--model", "compact", "doom", fails=True)
