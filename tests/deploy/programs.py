"""Running the programs that read what is in deploy/."""

import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.tools import program

DEPLOY = Path(__file__).parents[2] / "deploy"


def run(name, *arguments, fails=False, env=None):
    """What the program printed: its complaint, if it is meant to fail."""
    command = [program(name), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), timeout=120)
    assert bool(result.returncode) == fails, result.stdout + result.stderr
    return result.stderr if fails else result.stdout


@contextmanager
def haproxy(replica_urls):
    """HAProxy before two replicas, configured as in Compose. Yields its websocket URL."""
    command = [program("haproxy"), "-db", "-f", DEPLOY / "compose" / "haproxy.cfg"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        env = {f"REPLICA_{name}": urlsplit(url).netloc for name, url in zip("AB", replica_urls, strict=True)}
        env["LISTEN"] = f"fd@{listener.fileno()}"
        with subprocess.Popen(command, env=env, pass_fds=[listener.fileno()]) as process:
            try:
                yield f"ws://127.0.0.1:{listener.getsockname()[1]}/v1/play"
            finally:
                process.terminate()
