"""What `/metrics` reports, summed over workers. No label holds a client's text."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, get_args

from prometheus_client import CollectorRegistry, Counter, Metric, ProcessCollector, values
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from sparring.protocol.faults import BotCode, MessageCode
from sparring.serving.counts import Count, SharedCounts
from sparring.serving.histograms import Histograms

Refusal = Literal["bots", "connections", "strangers", "rate", "size", "hello_timeout", "token", "origin", "draining"]
_BATCH_BUCKETS = (1, 2, 4, 8, 16, 32, 64, 128, 256)
_SECONDS_BUCKETS = (5e-5, 1e-4, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.006, 0.0078125, 0.015625, 0.0334, 0.1, 0.5)
"""Three of the edges are a tick at 128, 64 and 30 Hz."""


def share_between_processes(folder: str) -> None:
    """Call this before forking workers. The library would choose its storage when it is imported, which is too soon."""
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
    values.ValueClass = values.MultiProcessValue()  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self, counts: SharedCounts, max_bots: int) -> None:
        self.registry = CollectorRegistry()
        self.registry.register(_CountsCollector(counts, max_bots))
        own = self.registry if counts.workers == 1 else None
        if own is None:
            MultiProcessCollector(self.registry)  # type: ignore[no-untyped-call]

        def counter(name: str, meaning: str, labels: Sequence[str] = ()) -> Counter:
            return Counter(f"sparring_{name}", meaning, labels, registry=own)

        def counters(name: str, meaning: str, label: str, kinds: Sequence[str]) -> dict[str, Counter]:
            """Each is there from the start, or Prometheus would miss its first rise."""
            family = counter(name, meaning, [label])
            return {kind: family.labels(kind) for kind in kinds}

        histograms = Histograms(counts)
        self.batch_size = histograms.add("sparring_batch_size", "Bots per ONNX call, walker excluded", _BATCH_BUCKETS)
        seconds = partial(histograms.add, edges=_SECONDS_BUCKETS)
        self.tick_seconds = seconds("sparring_tick_seconds", "A tick's time from leaving the socket to its reply")
        self.onnx_seconds = seconds("sparring_onnx_seconds", "A batch's time inside onnxruntime, walker excluded")
        self.decode, self.queue, self.inference, self.encode = (
            seconds("sparring_stage_seconds", "A tick's time in each stage; for inference, a batch's", stage=stage)
            for stage in ("decode", "queue", "inference", "encode")
        )
        self.registry.register(histograms)
        self.missed = counter("missed_deadlines", "Replies later than one game tick after their oldest merged tick")
        self.gaps = counter("gap_ticks", "Tick numbers that never arrived")
        self.skipped = counter("skipped_ticks", "Ticks merged into a later one")
        self.replayed = counter("replayed_ticks", "Past ticks taken in after a reconnection")
        self.expired = counter("expired_bots", "Bots removed for being idle")
        codes = get_args(MessageCode) + get_args(BotCode)
        self.errors = counters("errors", "Errors sent to clients, except a route's stuck or unreachable", "code", codes)
        self.refusals = counters("refusals", "Refusals at a limit or a guard", "reason", get_args(Refusal))
        self.reloads = counters("reloads", "Reloads of the models", "result", ("ok", "failed"))
        self.pulls = counters(
            "trigger_pulls", "Trigger pulls, counted at a bot's despawn or respawn", "begun_by", ("model", "rule")
        )
        self.recorded = counter("recorded_rows", "People's ticks written to disk")
        self.unrecorded = counter("unrecorded_rows", "People's ticks refused, rate-limited or lost to the disk")

    def refused(self, reason: Refusal) -> None:
        self.refusals[reason].inc()


class _CountsCollector(Collector):
    def __init__(self, counts: SharedCounts, max_bots: int) -> None:
        self._counts, self._max_bots = counts, max_bots

    def collect(self) -> Iterator[Metric]:
        total, pids = self._counts.total, [pid for pid in self._counts.each(Count.PID) if pid]
        yield GaugeMetricFamily("sparring_bots", "Live bots", total(Count.BOTS))
        yield GaugeMetricFamily("sparring_max_bots", "The most bots allowed", self._max_bots)
        yield GaugeMetricFamily("sparring_slots", "Model slots in use; more than bots is a leak", total(Count.SLOTS))
        yield GaugeMetricFamily("sparring_connections", "Matches past their hello", total(Count.MATCHES))
        yield GaugeMetricFamily("sparring_ready", "Whether new matches are taken", total(Count.READY) > 0)
        yield GaugeMetricFamily("sparring_workers", "Live worker processes", len(pids))
        yield CounterMetricFamily("sparring_worker_restarts", "Workers that ended", total(Count.RESTARTS))
        yield from _of_processes(pids)


def _of_processes(pids: list[int]) -> Iterator[Metric]:
    """The workers' `process_` metrics, which only Linux has. The supervisor is left out."""
    families: dict[str, list[Metric]] = defaultdict(list)
    for pid in pids:
        for family in ProcessCollector(pid=partial(int, pid), registry=None).collect():
            families[family.name].append(family)
    for name, (first, *others) in families.items():
        combine = min if name in ("process_start_time_seconds", "process_max_fds") else sum
        value = combine([family.samples[0].value for family in (first, *others)])
        first.samples = [first.samples[0]._replace(value=value)]
        yield first
