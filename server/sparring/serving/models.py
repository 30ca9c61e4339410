"""The served models, and who holds their slots."""

import heapq

from sparring.aim.bundle import Bundle, load_bundle
from sparring.aim.features import FRAME_RATE
from sparring.aim.pool import Pool
from sparring.errors import SparringError
from sparring.protocol.faults import ProtocolError, quoted
from sparring.serving.metrics import Metrics
from sparring.settings import Settings


class Model:
    def __init__(self, bundle: Bundle, settings: Settings, metrics: Metrics) -> None:
        self.manifest = manifest = bundle.manifest
        self.pool = Pool(bundle, settings.max_bots, settings.threads, metrics.batch_size.observe)
        self.free_slots = list(range(settings.max_bots))
        self.description = {
            "name": manifest.name,
            "version": manifest.version,
            "frame_rate": FRAME_RATE,
            "window": manifest.architecture.window,
            "identities": [identity.name for identity in manifest.identities],
            "buttons": list(manifest.buttons),
        }


class Models:
    """Used only on the event loop. `max_bots` counts the bots of all models together."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self.by_name: dict[str, Model] = {}
        self._max_bots, self._bots = settings.max_bots, 0
        metrics.bots.set_function(lambda: self._bots)
        for source in settings.models:
            bundle = load_bundle(source)
            if bundle.manifest.name in self.by_name:
                raise SparringError(f"two models are named {bundle.manifest.name!r}; export one with another --name")
            self.by_name[bundle.manifest.name] = Model(bundle, settings, metrics)

    def find(self, name: str | None) -> Model:
        if name is None:
            return next(iter(self.by_name.values()))
        if name not in self.by_name:
            raise ProtocolError("unknown_model", f"model: {quoted(name)} is not one of {', '.join(self.by_name)}")
        return self.by_name[name]

    def take_slot(self, model: Model) -> int | None:
        """The lowest free slot, which keeps the memory in use small; None when the server is full."""
        if self._bots >= self._max_bots:
            return None
        self._bots += 1
        return heapq.heappop(model.free_slots)

    def free_slot(self, model: Model, slot: int) -> None:
        self._bots -= 1
        heapq.heappush(model.free_slots, slot)
