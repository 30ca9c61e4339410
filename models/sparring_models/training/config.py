"""The settings of a training run."""

from pydantic import PositiveFloat, PositiveInt

from sparring.aim.manifest import Architecture, Identity, Part, Sampling
from sparring.protocol.columns import Button
from sparring.protocol.messages import Fraction


class Variety(Part):
    """The share of clips that each augmentation changes, and the span ahead from which intent is read."""

    rescaled: Fraction = 0.35
    tipped: Fraction = 0.6
    borrowed: Fraction = 0.5
    spliced: Fraction = 0.3
    intent_s: tuple[float, float] = (0.2, 0.7)


PLAIN = Variety(rescaled=0, tipped=0, borrowed=0, spliced=0)


class Schedule(Part):
    steps: PositiveInt
    batch: PositiveInt
    learning_rate: PositiveFloat
    dropout: Fraction = 0.1
    weight_decay: float = 0.05
    seed: int = 0


SCHEDULES = {
    "compact": Schedule(steps=6000, batch=64, learning_rate=2e-3, dropout=0),
    "paper": Schedule(steps=6000, batch=64, learning_rate=8e-4),
}
FINE_TUNING = Schedule(steps=600, batch=48, learning_rate=5e-4, dropout=0, weight_decay=0)


class Run(Part):
    """All that is needed to resume a run or export it, but the weights."""

    architecture: Architecture
    schedule: Schedule
    variety: Variety
    sampling: Sampling
    identities: tuple[Identity, ...]
    labels: dict[str, tuple[str, ...]]
    """The identities that each player's clips teach."""
    buttons: tuple[Button, ...]
    base_buttons: tuple[Button, ...] | None
    """When fine-tuning, the buttons that the base model had."""
    teacher: Architecture | None = None
    """The shape of the network whose outputs are learned beside the recorded ones, if there is one."""
    credit: str
    rows: int
    """The size of the training data, to notice a resume on other recordings."""
