"""Which cores the server and the generator get, and what the machine is."""

import os
import platform
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from subprocess import Popen
from typing import TypeVar

from sparring.local import local_server, read_metrics
from sparring_bench.capacity import Target
from sparring_bench.script import MAX_BOTS

T = TypeVar("T")
CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
"""Empty where processes cannot be pinned."""


@contextmanager
def pinned(cores: list[int]) -> Iterator[None]:
    """Keep this thread on some cores, and for good the threads and processes that it starts meanwhile."""
    with ExitStack() as stack:
        if cores:
            stack.callback(os.sched_setaffinity, 0, os.sched_getaffinity(0))
            os.sched_setaffinity(0, cores)
        yield


@contextmanager
def apart(server: AbstractContextManager[T], workers: int = 1) -> Iterator[T]:
    """Start a server on the last cores, one a worker, and move this thread to the first."""
    with pinned(CORES[-workers:]), server as started, pinned(CORES[:1]):
        yield started


@contextmanager
def own_server(
    model: str, max_bots: int = MAX_BOTS, workers: int = 1, more: Sequence[str] = (), python: str = sys.executable
) -> Iterator[tuple[Target, Popen[str]]]:
    """`sparring serve` with one thread a worker, apart from the generator."""
    options = ["--model", model, "--max-bots", str(max_bots), "--threads", "1", "--workers", str(workers), *more]
    with apart(local_server(*options, python=python), workers) as (url, process):
        yield Target({"": url}, partial(read_metrics, url), spin=len(CORES) > workers), process


def describe_machine(workers: int = 1) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    if not CORES:
        placing = "nothing is pinned"
    elif len(CORES) > workers:
        placing = "the server and the generator are pinned to cores of their own"
    else:
        placing = "the generator shares a core with the server"
    return (
        f"{named[1] if named else platform.machine()}, {len(CORES) or os.cpu_count()} cores, "
        f"Python {platform.python_version()}, onnxruntime {version('onnxruntime')}; {placing}"
    )
