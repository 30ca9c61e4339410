"""Networks with seeded weights, exported by the real exporter."""

import torch

from sparring.aim.bundle import load_bundle
from sparring.aim.features import FEATURES
from sparring.aim.manifest import Identity, Sampling, Style
from sparring_models.export.bundle import export_network
from sparring_models.network import Network
from sparring_models.training.config import Run, Schedule, Variety


def random_clips(count, frames, identities=3, seed=0, features=None):
    generator = torch.Generator().manual_seed(seed)
    return {
        "features": torch.randn(count, frames, features or len(FEATURES), generator=generator),
        "intent": torch.randn(count, frames, 2, generator=generator),
        "identity": torch.arange(count) % identities,
    }


def seeded_bundle(shape, folder, precision, name="seeded"):
    """Returns the network and its bundle. Every age has a bias of its own, so that a wrong age shows."""
    torch.manual_seed(0)
    network = Network(shape, identities=3)
    for block in network.layers:
        block.age_bias.data.normal_(0, 0.2)
    (network.identity_style if shape.styled else network.identity_bias).data.normal_(0, 0.2)
    style = Style(mice=[(0.1, 0.05)]) if shape.styled else None
    network.identity_buttons.data.normal_(0, 0.2)
    run = Run(
        architecture=shape,
        schedule=Schedule(steps=1, batch=1, learning_rate=1),
        variety=Variety(),
        sampling=Sampling(),
        identities=[Identity(name=each, skill=0.5, style=style) for each in ("high", "low", "other")],
        labels={},
        buttons=("fire", "jump"),
        base_buttons=None,
        credit="Seeded weights.",
        rows=0,
    )
    clips = random_clips(12, shape.window + 10, features=shape.features)
    export_network(network, run, clips, folder, name, precision, weights=True).write(folder)
    return network, load_bundle(folder)
