"""A server in a child process, for the doctor, demos and benchmarks; and reading any server's metrics."""

import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from prometheus_client.parser import text_string_to_metric_families

from sparring.errors import SparringError


@contextmanager
def local_server(*options: str, python: str = sys.executable) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """Run `sparring serve` on a free loopback port. Yields its websocket URL and its process.

    `python` may be that of another installation.
    """
    command = [python, "-m", "sparring", "serve", "--host", "127.0.0.1", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        relay = threading.Thread(target=sys.stderr.writelines, args=[process.stderr])
        try:
            said = ""
            while not (url := re.search(r"wss?://\S+", said)):
                if not (line := process.stderr.readline()):
                    raise SparringError(f"the server did not start: {said.strip()}")
                said += line
            relay.start()
            yield url[0], process
        finally:
            process.terminate()
            if relay.is_alive():
                relay.join()


def http_get(play_url: str, path: str) -> str:
    """The body of a route on the server behind a websocket URL."""
    parts = urlsplit(play_url)
    url = parts._replace(scheme=parts.scheme.replace("ws", "http"), path=path).geturl()
    with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
        return str(response.read().decode())


def read_metrics(play_url: str) -> dict[str, float]:
    """The server's samples that have no labels."""
    families = text_string_to_metric_families(http_get(play_url, "/metrics"))
    return {sample.name: sample.value for family in families for sample in family.samples if not sample.labels}
