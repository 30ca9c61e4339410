"""What all of a worker's matches share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sparring.protocol.json_input import JsonQueue
from sparring.serving.counts import SharedCounts
from sparring.serving.match.models import Models
from sparring.serving.metrics import Metrics
from sparring.serving.recorder import Recorder
from sparring.settings import Settings

if TYPE_CHECKING:
    from sparring.navigation.live.service import NavigationService


@dataclass(frozen=True)
class Resources:
    settings: Settings
    counts: SharedCounts
    metrics: Metrics
    models: Models
    recorder: Recorder | None
    navigation: "NavigationService | None"
    now: Callable[[], float]
    """The server's time in seconds. A match has no clock of its own."""
    long_json: JsonQueue = field(default_factory=JsonQueue)
