"""The served models, and who holds their slots."""

import heapq
from collections.abc import Sequence

from sparring.aim.bundle import Bundle, BundleError, load_bundle
from sparring.aim.features import FRAME_RATE
from sparring.aim.pool import Pool
from sparring.errors import SparringError
from sparring.protocol.faults import ProtocolError, quoted
from sparring.serving.cores import usable_cores
from sparring.serving.counts import Count, SharedCounts
from sparring.serving.match.scheduler import Scheduler
from sparring.serving.metrics import Metrics
from sparring.settings import Settings

MAX_DEFAULT_THREADS = 4
SMALL_GRAPH_BYTES = 1 << 20
"""Waking a second thread takes longer than it saves such a model."""


def load_bundles(sources: Sequence[str]) -> list[Bundle]:
    bundles = [load_bundle(source) for source in sources]
    names = [bundle.manifest.name for bundle in bundles]
    for name in names:
        if names.count(name) > 1:
            raise SparringError(f"two models are named {name!r}; export one with another --name")
    return bundles


class Model:
    """One version of a model, warm. After a reload it lives on for as long as a match plays it."""

    def __init__(self, bundle: Bundle, capacity: int, threads: int, metrics: Metrics) -> None:
        self.manifest = bundle.manifest
        try:
            self.pool = Pool(bundle, capacity, threads, metrics.batch_size.observe)
            step_s = self.pool.runner.warm()
        except Exception as error:  # onnxruntime's errors have no common class
            raise BundleError(f"{bundle.folder}: the model does not run: {error}") from error
        self.scheduler = Scheduler(self.pool, step_s, metrics)
        self.free_slots = list(range(capacity))
        self.description = {
            "name": self.manifest.name,
            "version": self.manifest.version,
            "frame_rate": FRAME_RATE,
            "window": self.manifest.architecture.window,
            "identities": [identity.name for identity in self.manifest.identities],
            "skills": [identity.skill for identity in self.manifest.identities],
            "buttons": list(self.manifest.buttons),
        }


class Models:
    """`max_bots` counts the bots of all models, versions and workers together."""

    def __init__(self, bundles: Sequence[Bundle], settings: Settings, counts: SharedCounts, metrics: Metrics) -> None:
        self._settings, self._counts, self._metrics = settings, counts, metrics
        self.by_name: dict[str, Model] = {}
        self.by_name = self.prepare(bundles)

    def prepare(self, bundles: Sequence[Bundle]) -> dict[str, Model]:
        """A new `by_name`, which keeps the models that have not changed. Any thread may call this."""
        unchanged = {name: model for name, model in self.by_name.items() if _among(model, bundles)}
        return {
            bundle.manifest.name: unchanged.get(bundle.manifest.name)
            or Model(bundle, self._settings.max_bots, self._threads(bundle), self._metrics)
            for bundle in bundles
        }

    def describe(self) -> list[dict[str, object]]:
        return [model.description for model in self.by_name.values()]

    def find(self, name: str | None) -> Model:
        if name is None:
            return next(iter(self.by_name.values()))
        if name not in self.by_name:
            raise ProtocolError("unknown_model", f"model: {quoted(name)} is not one of {', '.join(self.by_name)}")
        return self.by_name[name]

    def are_behind(self) -> bool:
        return any(model.scheduler.behind for model in self.by_name.values())

    def take_slot(self, model: Model) -> int | None:
        """The lowest free slot, which keeps the memory in use small; None when the server is full."""
        if not self._counts.claim(Count.SLOTS, self._settings.max_bots):
            return None
        return heapq.heappop(model.free_slots)

    def free_slot(self, model: Model, slot: int) -> None:
        self._counts.add(Count.SLOTS, -1)
        heapq.heappush(model.free_slots, slot)

    def _threads(self, bundle: Bundle) -> int:
        cores = max(usable_cores() // self._counts.workers, 1)
        wanted = self._settings.threads or (1 if len(bundle.graph) < SMALL_GRAPH_BYTES else MAX_DEFAULT_THREADS)
        return min(wanted, cores)


def _among(model: Model, bundles: Sequence[Bundle]) -> bool:
    """A manifest holds its files' hashes."""
    return any(model.manifest == bundle.manifest for bundle in bundles)
