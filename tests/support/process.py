"""A server process seen from outside, as an operator sees it: its log, its routes and its metrics."""

import http.client
import json
import re
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.support.wire import eventually


class Server:
    def __init__(self, process, log_path):
        self.process, self._log_path = process, log_path
        eventually(lambda: "://" in self.log or process.poll() is not None, 60)
        assert process.poll() is None, self.log
        self.url = re.search(r"wss?://\S+/play", self.log)[0].replace("0.0.0.0", "127.0.0.1")
        self.port = urlsplit(self.url).port

    @property
    def log(self):
        return self._log_path.read_text()

    def request(self, path, method="GET", **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def reload(self, **headers):
        status, body = self.request("/v1/reload", "POST", **headers)
        return status, json.loads(body)

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.request("/metrics")[1])
        [value] = [s.value for family in families for s in family.samples if (s.name, s.labels) == (name, labels)]
        return value

    def wait_until_empty(self):
        eventually(lambda: self.metric("sparring_connections") == self.metric("sparring_slots") == 0)


@contextmanager
def frozen(process):
    """Whatever is sent to the process meanwhile reaches it at once, however fast it is."""
    process.send_signal(signal.SIGSTOP)
    try:
        eventually(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@contextmanager
def running(folder, *options, prefix=(), prelude=""):
    """The server must end with no traceback in its log, unless the test clears `expect_clean_log`.

    `prelude` is Python that runs in the server's process first.
    """
    log_path = folder / "server.log"
    start = ["-c", f"{prelude}\nfrom sparring.cli import main; main()"] if prelude else ["-m", "sparring"]
    command = [*prefix, sys.executable, *start, "serve", "--port", "0", *map(str, options)]
    with log_path.open("w") as log, subprocess.Popen(command, stderr=log) as process:
        try:
            server = Server(process, log_path)
            server.expect_clean_log = True
            yield server
        finally:
            process.terminate()
    assert "Traceback" not in server.log or not server.expect_clean_log, server.log
