"""Spot the bot's page, in real Chromium."""

import io
import re

import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from sparring_demo.spot.guesses import read_questions
from tests.support.browser import chromium, demo, visit
from tests.support.spot import write_journal


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.slow
def test_a_viewer_takes_a_round_by_touch_and_keys_through_a_reload_and_a_lost_request(browser, tmp_path):
    name, file = "<b id=injected>Zoë</b>", tmp_path / "guesses.jsonl"
    options = write_journal(tmp_path / "ana.msgpack", range(4), 2), "--seconds", 1, "--guesses", file

    def sign_in():
        page.fill("#token", "open")
        page.keyboard.press("Enter")
        expect(page.locator("#name")).to_be_focused()
        page.keyboard.type(f"{name}\n")

    def watch(number):
        expect(page.locator("#count")).to_have_text(f"Replay {number} of 4")
        expect(page.locator("#bot")).to_be_enabled()

    with (
        demo("spot", *options, "--token", "open") as address,
        visit(browser, address, webgl=True, is_mobile=True, has_touch=True) as page,
    ):
        page.set_viewport_size({"width": 320, "height": 560})
        sign_in()
        watch(1)
        red, green, blue = imread(io.BytesIO(page.locator("#view").screenshot()))[..., :3].reshape(-1, 3).T
        assert ((red > green + 0.25) & (green > blue + 0.1)).any(), "no orange opponent"
        expect(page.locator("#watch-again")).to_be_in_viewport(ratio=1)
        page.tap("#bot")
        expect(page.locator("#count")).to_have_text("Replay 2 of 4")

        page.reload()
        sign_in()
        watch(2)
        page.route("**/guess", lambda route: (route.fetch(), route.abort()), times=1)
        page.keyboard.press("p")
        expect(page.locator("#trouble")).to_contain_text("cannot be reached")
        page.tap("#retry")
        for number, key in (3, "ArrowRight"), (4, "P"):
            watch(number)
            page.keyboard.press(key)

        expect(page.locator("#own-score h3")).to_have_text(f"All your guesses, {name}")
        saved = read_questions(file)
        assert [each.guess for each in saved] == ["bot", "person", "bot", "person"]
        expect(page.locator("#answers li")).to_have_text([re.compile(each.shown, re.I) for each in saved])
        right = sum(each.guess == each.shown for each in saved)
        expect(page.locator("#own-score .figures")).to_contain_text(f"{right} of 4 right")
        assert page.locator("#injected").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 320

        page.tap("#hand-over")
        page.tap("#start")
        expect(page.locator("#count")).to_have_text("Replay 1 of 4")
    assert re.fullmatch("anonymous [0-9a-f]{8}", read_questions(file)[-1].viewer)


def test_the_duel_leads_to_it_and_it_says_how_to_get_fights_until_rounds_have_been_recorded(browser, tmp_path):
    duels = """async () => {
      const { SparringClient } = await import("/client/index.js");
      const { Duel } = await import("/page/game/duel.js");
      const recorder = await new Promise((resolve) => {
        const options = { engine: "godot", tick_rate: 60, onReady: () => resolve(client) };
        const client = new SparringClient(`ws://${location.host}/v1/play`, options);
      });
      const order = { yaw: 0, pitch: 0.2, move_forward: 0, move_right: 0, fire: true, jump: false, target_id: 0 };
      const client = { spawn() {}, step: () => new Map([[1, { ...order, fire: false }]]) };
      for (let round = 0; round < 4; round++) {
        const duel = new Duel(client, [{}, {}], { face() {}, read: () => order });
        duel.tick = 300 * round;
        [duel.fighters[0].feet, duel.fighters[1].feet] = [[3, 0, 5], [3, 0, -5]];
        duel.record(recorder, "me");
        for (let tick = 0; tick < 240; tick++) duel.step();
      }
      await recorder.close();
    }"""
    with demo("--record", tmp_path, "--guesses", tmp_path / "guesses") as address, visit(browser, address) as page:
        page.click("#spot")
        expect(page.locator("#so-far")).to_have_text("The test needs 4 recorded fights, and this server has none.")
        expect(page.locator("#duel-more")).to_be_visible()
        expect(page.locator("#no-webgl")).to_be_visible()
        page.evaluate(duels)
        while page.request.post(f"{address}spot/about", data="{}").json()["fights"] < 4:
            page.wait_for_timeout(200)
        page.reload()
        expect(page.locator("#sign-in")).to_be_visible()
        replay = page.request.post(f"{address}spot/start", data={"viewer": "me"}).json()["replay"]
    assert (replay["in_arena"], len(replay["eye_mm"]), replay["eye_mm"][0]) == (True, 181, [-5000, -3000, 1610])
