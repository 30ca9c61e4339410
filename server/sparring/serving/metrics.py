"""What `/metrics` reports. No label holds a client's text."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_BATCH_BUCKETS = (1, 2, 4, 8, 16, 32, 64, 128, 256)
_SECONDS_BUCKETS = (0.00025, 0.0005, 0.001, 0.002, 0.004, 0.0078125, 0.015625, 0.0334, 0.1, 0.5)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.bots = Gauge("sparring_bots", "Live bots", registry=registry)
        self.connections = Gauge("sparring_connections", "Matches past their hello", registry=registry)
        self.batch_size = Histogram(
            "sparring_batch_size", "Bots per ONNX call", buckets=_BATCH_BUCKETS, registry=registry
        )
        self.tick_seconds = Histogram(
            "sparring_tick_seconds", "From a tick's arrival to its reply", buckets=_SECONDS_BUCKETS, registry=registry
        )
        self.skipped = Counter("sparring_skipped_ticks", "Ticks merged into a later one", registry=registry)
        self.errors = Counter("sparring_errors", "Errors sent to clients", ["code"], registry=registry)
        self.recorded = Counter("sparring_recorded_rows", "People's ticks written to disk", registry=registry)
        self.unrecorded = Counter("sparring_unrecorded_rows", "People's ticks that could not be", registry=registry)
