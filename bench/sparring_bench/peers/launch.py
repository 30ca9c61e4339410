"""Start a peer, meter all its processes, and leave none behind."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from sparring.aim.bundle import load_bundle
from sparring.errors import SparringError
from sparring_bench.capacity import Target
from sparring_bench.load import joined
from sparring_bench.match import Tally
from sparring_bench.script import Load

START_S = 150.0


@dataclass(frozen=True)
class Peer:
    title: str
    module: str
    package: str
    """What must be installed."""
    scheme: str = "ws"
    settings: tuple[tuple[int, int], ...] = ()
    """The most messages in a batch, and the milliseconds to wait for them. The likeliest best is first."""
    recomputes: bool = False

    @property
    def routes(self) -> dict[str, str]:
        named = {f"batch {batch}, wait {wait_ms} ms": f"/play/{batch}/{wait_ms}" for batch, wait_ms in self.settings}
        return named or {"": "/play"}


PEERS = {
    "recompute": Peer("Window recomputed, one bot a call", "plain", "fastapi", recomputes=True),
    "fastapi": Peer("FastAPI, KV cache, one bot a call", "plain", "fastapi"),
    "ray": Peer("Ray Serve", "ray_server", "ray", settings=((128, 0), (128, 1), (128, 4), (8, 1), (1, 0))),
    "mosec": Peer("Mosec", "mosec_server", "mosec", "http", ((128, 1), (128, 4), (8, 1), (2, 1), (1, 0))),
}


@contextmanager
def peer_server(peer: Peer, model: str) -> Iterator[Target]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    urls = {setting: f"{peer.scheme}://127.0.0.1:{port}{route}" for setting, route in peer.routes.items()}
    with TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        command = [sys.executable, "-m", f"sparring_bench.peers.{peer.module}", model, str(port)]
        if peer.settings:
            command += peer.routes.values()
        if peer.recomputes:
            from sparring_bench.window import window_graph

            graph = Path(folder) / "window.onnx"
            graph.write_bytes(window_graph(load_bundle(model)))
            command.append(str(graph))
        # A session of its own keeps Ctrl-C from orphaning its children before they are found.
        environment = os.environ | {"TMPDIR": folder, "RAY_TMPDIR": folder}
        process = psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT, env=environment, start_new_session=True)
        try:
            give_up_s = time.monotonic() + START_S
            while refusal := _refusal(urls.values()):
                if process.poll() is not None or time.monotonic() > give_up_s:
                    raise SparringError(f"it did not start: {refusal}")
                time.sleep(0.2)
            yield Target(urls, partial(_usage, process.pid))
        except SparringError as error:
            raise SparringError(f"{error}\n{Path(log.name).read_text(errors='replace')[-2000:]}".strip()) from error
        finally:
            while family := _family(process.pid):
                for member in family:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
            process.wait()


def _refusal(urls: Iterable[str]) -> SparringError | None:
    """Why a match cannot yet join at one of the URLs."""
    try:
        for url in urls:
            with joined(url, Load(), None, Tally()):
                pass
    except SparringError as error:
        return error
    return None


def _family(leader: int) -> list[psutil.Process]:
    """The live processes of the session that a peer leads. An orphan is still one of them."""
    family = []
    for pid in psutil.pids():
        with suppress(ProcessLookupError, PermissionError, psutil.NoSuchProcess):
            if os.getsid(pid) == leader and (member := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
                family.append(member)
    return family


def _usage(leader: int) -> dict[str, float]:
    cpu_s = memory_bytes = 0.0
    for member in _family(leader):
        with suppress(psutil.NoSuchProcess):
            cpu_s += sum(member.cpu_times()[:2])
            memory_bytes += member.memory_info().rss
    return {"process_cpu_seconds_total": cpu_s, "process_resident_memory_bytes": memory_bytes}
