"""The duel in browsers with real windows on a virtual screen, with keys and a mouse that come from the X server."""

import os
import subprocess
import time

import pytest
from playwright.sync_api import expect
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from sparring.protocol import columns as c
from sparring_demo.spot.guesses import read_questions
from sparring_models.recordings.load import load_recordings
from tests.support.browser import FOLLOWING, PATIENCE_MS, chromium, demo, visit
from tests.support.spot import write_journal
from tests.support.tools import program

LOCKED = "document.pointerLockElement !== null"
WATCH = """
window.locks = 0;
document.addEventListener("pointerlockchange", () => (locks += document.pointerLockElement !== null));
document.addEventListener("mousemove", ({ screenX, screenY }) => (window.cursor = [screenX, screenY].join()));
"""
MIDDLE = 300, 300
"""A point of the screen that is over the arena."""


@pytest.fixture(scope="module")
def screen():
    """The environment of a program that is to use it."""
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "800x700x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield os.environ | {"DISPLAY": f":{process.stdout.readline().strip()}"}
        finally:
            process.terminate()


class Desk:
    """A keyboard and a mouse before a page, whose JavaScript expressions `evaluate` gives the value of."""

    def __init__(self, screen, evaluate):
        self._screen, self._evaluate = screen, evaluate

    def do(self, *words):
        subprocess.run([program("xdotool"), *map(str, words)], env=self._screen, check=True)

    def until(self, condition):
        WebDriverWait(None, PATIENCE_MS / 1000, 0.1).until(lambda _: self._evaluate(condition), condition)

    def take_the_mouse(self):
        """For a moment after Esc a browser refuses, and the page asks for another click."""
        self.until("!document.getElementById('resume').hidden")
        while not self._evaluate(LOCKED):
            self.do("mousemove", *MIDDLE, "click", 1)
            time.sleep(0.5)
        self.until("document.getElementById('resume').hidden")

    def free_the_mouse(self):
        """Esc pauses, the cursor goes where the mouse does, and neither play's keys nor time takes it back."""
        locks = self._evaluate("locks")
        self.do("key", "Escape", "mouseup", 1, "keyup", "w")
        self.until(f"!({LOCKED}) && !document.getElementById('resume').hidden")
        self.do("key", "w", "space", "Return", "Escape", "sleep", 1.5)
        for x in 200, 250:
            self.do("mousemove", x - 1, 320, "mousemove", x, 320)
            self.until(f"cursor === '{x},320'")
        assert (self._evaluate(LOCKED), self._evaluate("locks")) == (False, locks)


def test_esc_frees_the_mouse_from_chromium_for_good_even_right_after_the_click_or_in_a_burst_of_fire(screen):
    with demo() as address, chromium(headless=False, env=screen) as browser, visit(browser, address) as page:
        desk = Desk(screen, page.evaluate)
        expect(page.locator("#link")).to_have_text(FOLLOWING)
        page.evaluate(WATCH)
        page.click("#play")
        expect(page.locator("#resume")).to_be_visible()
        desk.do("mousemove", *MIDDLE, "mousedown", 1, "mouseup", 1, "key", "Escape", "sleep", 1)
        desk.until(f"!({LOCKED})")
        desk.take_the_mouse()
        desk.free_the_mouse()
        desk.take_the_mouse()
        desk.do("keydown", "w", "mousedown", 1)
        expect(page.locator("#accuracy-0")).to_contain_text("% hit")
        desk.free_the_mouse()


@pytest.fixture
def firefox(screen):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.set_preference("webgl.force-enabled", True)
    service = webdriver.FirefoxService(program("geckodriver"), env=screen)
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_rect(0, 0, 780, 560)
        yield driver


@pytest.mark.slow
def test_firefox_draws_and_records_a_duel_frees_the_mouse_and_plays_a_replay(screen, firefox, tmp_path):
    desk = Desk(screen, lambda expression: firefox.execute_script(f"return {expression}"))

    def says(id_, text):
        desk.until(f"document.getElementById('{id_}').textContent.includes('{text}')")

    def click(id_):
        desk.until(f"(each => each.checkVisibility() && !each.disabled)(document.getElementById('{id_}'))")
        firefox.find_element("id", id_).click()

    write_journal(tmp_path / "earlier.msgpack", range(4))
    with demo("--record", tmp_path, "--guesses", tmp_path / "guesses") as address:
        firefox.get(address)
        firefox.execute_script(WATCH)
        says("link", "ms of delay")
        assert firefox.find_element("id", "no-webgl").text == ""
        click("play")
        click("record")
        says("recording", "Recording")
        desk.take_the_mouse()
        desk.do("keydown", "w", "mousedown", 1, *["mousemove_relative", 20, 0, "sleep", 0.1] * 5)
        desk.until("/of ([5-9]|\\d\\d)/.test(document.getElementById('accuracy-0').textContent)")
        desk.free_the_mouse()

        click("spot")
        click("start")
        click("bot")
        says("count", "Replay 2 of 4")
    assert read_questions(tmp_path / "guesses")[0].guess == "bot"
    (states, *_) = (episode.states for episode in load_recordings([tmp_path]) if episode.player == "player")
    assert states[:, c.INPUTS][:, :3].max(axis=0).tolist() == [1, 0, 1]
    assert states[-1, c.YAW] < states[0, c.YAW] - 1
