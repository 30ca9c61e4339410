"""`sparring demo` as a real process, and its pages in a real browser."""

import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.tools import program

PATIENCE_MS = 120_000
NO_WEBGL = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind) { return kind === "2d" ? getContext.call(this, kind) : null; };
window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 80);
"""
WIRETAP = """
window.wire = [];
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    sockets.push(this);
    this.addEventListener("message", ({ data }) => wire.push(JSON.parse(data)));
  }
  send(frame) {
    wire.push(JSON.parse(frame));
    super.send(frame);
  }
};
"""
FOLLOWING = re.compile(r"Connected, with \d+ ms of delay")
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def demo(*options, port=0, prelude=""):
    """Yields the address that the command prints. Leaving waits for it to end, and so to flush its recordings.

    `prelude` is Python that runs in the server's process first.
    """
    start = f"{prelude}\nfrom sparring.cli import main; main()"
    command = [sys.executable, "-c", start, "demo", *map(str, options), "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


@contextmanager
def chromium(**options):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium"), args=["--enable-unsafe-swiftshader"], **options
        )


@contextmanager
def visit(browser, address, webgl=False, **device):
    """Drawing in software is slow, so without `webgl` frames are few too. Nothing may throw or load from elsewhere."""
    with browser.new_context(
        viewport={"width": 760, "height": 560}, device_scale_factor=0.5 if webgl else 1, **device
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(WIRETAP + ("" if webgl else NO_WEBGL))
        page, errors, hosts = context.new_page(), [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        page.goto(address)
        yield page
    assert not errors
    assert hosts == {urlsplit(address).netloc}


def until(page, condition):
    """Wait for a JavaScript expression, and return its value."""
    for _ in range(PATIENCE_MS // 100):
        if value := page.evaluate(condition):
            return value
        page.wait_for_timeout(100)
    pytest.fail(f"never true: {condition}")


def next_messages(page, kind, count=1):
    page.evaluate("wire.length = 0")
    return until(page, f"(found => found.length >= {count} && found)(wire.filter(({{ type }}) => type === '{kind}'))")
