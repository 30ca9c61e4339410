"""The settings of a training run."""

from pydantic import Field, PositiveFloat, PositiveInt

from sparring.aim.manifest import Architecture, Identity, Part, Sampling
from sparring.protocol.buttons import ButtonName
from sparring.protocol.messages import Fraction


class Variety(Part):
    """The share of clips that each augmentation changes, and the span ahead from which intent is read."""

    rescaled: Fraction = 0.35
    tipped: Fraction = 0.6
    borrowed: Fraction = 0.5
    spliced: Fraction = 0.3
    spawned: Fraction = 0
    intent_s: tuple[float, float] = (0.2, 0.7)


PLAIN = Variety(rescaled=0, tipped=0, borrowed=0, spliced=0)
VARIETIES = {
    "stroke": Variety(rescaled=0.25, borrowed=0.25, spliced=0.15, spawned=0.8),
    "mixture": Variety(),
    "mse": PLAIN,
}


class Schedule(Part):
    steps: PositiveInt
    batch: PositiveInt
    learning_rate: PositiveFloat
    dropout: Fraction = 0.1
    weight_decay: float = 0.05
    seed: int = 0
    muon: bool = False
    """Whether matrices are trained by Muon in place of AdamW."""


SCHEDULES = {
    "compact": Schedule(steps=9000, batch=64, learning_rate=3e-3, dropout=0, muon=True),
    "paper": Schedule(steps=6000, batch=64, learning_rate=1.5e-3, muon=True),
}
FINE_TUNING = Schedule(steps=600, batch=48, learning_rate=5e-4, dropout=0, weight_decay=0)
STYLES_ONLY = Schedule(steps=200, batch=32, learning_rate=5e-4, dropout=0, weight_decay=0)
STROKE_SAMPLING = Sampling(
    yaw_deg=(12, 7, 3.8, 2.2, 0.3),
    pitch_deg=(3, 2.7, 2.5, 2.3, 0.3),
    hidden_factor=1.7,
    projectile_factor=4.5,
    lapse=0.35,
    temperature=(1, 0.96, 0.92, 0.88, 0.5),
    pace_exponent=0,
    patience=(0.5, 0.5, 0.5, 0.5, 0),
    hidden_patience=(0.57, 0.57, 0.57, 0.57, 0.2),
    patience_s=0.5,
    seed_fire_s=0.6,
    projectile_pitch_share=0.45,
)


class Run(Part):
    """All that is needed to resume a run or export it, but the weights."""

    architecture: Architecture
    schedule: Schedule
    variety: Variety
    sampling: Sampling
    identities: tuple[Identity, ...]
    labels: dict[str, tuple[str, ...]]
    """The identities that each player's clips teach."""
    buttons: tuple[ButtonName, ...]
    base_buttons: tuple[ButtonName, ...] | None
    """When fine-tuning, the buttons that the base model had."""
    base_name: str = ""
    base_identities: tuple[str, ...] = ()
    teacher: Architecture | None = None
    """The shape of the network whose outputs are learned beside the recorded ones, if there is one."""
    styles_only: bool = False
    """Whether the network is left as it is, and only new players' styles are fitted."""
    left_out: tuple[str, ...] = ()
    """The players in the recordings whom the run does not learn from."""
    validation_share: Fraction = 0
    """How much was held out of each player who has no validation split."""
    paced: bool = False
    """Whether paces.py has made its changes to the checkpoint."""
    random_from: tuple[str, ...] = ()
    learned_from: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    credit: str
    rows: int
    """The size of the training data, to notice a resume on other recordings."""
