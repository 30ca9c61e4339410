"""A walker's training run: its folder, and how it is begun."""

import io
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from pydantic import Field
from safetensors.torch import load
from torch import Tensor

from sparring import _core
from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.walker.bundle import (
    HABITS,
    MANIFEST,
    WEIGHTS,
    Design,
    Walker,
    read_checked,
    read_design,
    read_habits,
)
from sparring_models.training.checkpoint import CHECKPOINT, read_tensors, save_checkpoint
from sparring_models.walking.lessons import learn_habits, speeds_m_s
from sparring_models.walking.network import WalkNetwork
from sparring_models.walking.rounds import Round

SETTINGS = "walk.json"
WIDTH = 256
OWN_STYLE_S = 120
"""A player with less quiet play than this teaches only anybody's style."""
FEWEST_S = 30
_FOOTSTEP_HOURS = _core.FOOTSTEP_S / 3600


class WalkRun(Design):
    steps: int = Field(20_000, ge=1)
    batch: int = Field(1024, ge=1)
    learning_rate: float = Field(3e-3, gt=0)
    seed: int = 0
    left_out: list[str] = Field(default_factory=list)
    """Maps and players."""


def read_run(folder: Path) -> tuple[WalkRun, dict[str, Array]]:
    """Its settings, and its maps' habits."""
    for name in (SETTINGS, HABITS, CHECKPOINT):
        if not (folder / name).is_file():
            raise SparringError(f"{folder} is not a walker's training run: it has no {name}")
    run = read_design(folder / SETTINGS, WalkRun)
    tensors = read_tensors(folder / CHECKPOINT)
    weights = {key.removeprefix("network/"): each for key, each in tensors.items() if key.startswith("network/")}
    if not _are_of(run, weights):
        raise SparringError(f"{folder / CHECKPOINT} is not of the `width` and `players` in {SETTINGS}")
    return run, read_habits((folder / HABITS).read_bytes(), run.maps, folder / HABITS)


def steps_done(folder: Path) -> int:
    return int(read_tensors(folder / CHECKPOINT)["step"])


def begin_run(folder: Path, rounds: Sequence[Round], base: Walker | None, choices: dict[str, object]) -> None:
    """A walker made from a base keeps its network, and its habits on other maps. Its players are the rounds' own."""
    footsteps: Counter[str] = Counter()
    by_map = defaultdict(list)
    for walk in rounds:
        for player, count in zip(walk.players, walk.quiet.sum(axis=0).tolist(), strict=True):
            footsteps[player] += count
        if walk.quiet[:-1].any():
            by_map[walk.map].append(walk)
    if (quiet_s := footsteps.total() * _core.FOOTSTEP_S) < FEWEST_S:
        raise SparringError(
            f"the recordings hold {quiet_s:.0f} s of play to train on with no shot, damage or target in sight; "
            f"a walker needs {FEWEST_S} s"
        )
    habits = (base.habits if base else {}) | {name: learn_habits(walks) for name, walks in sorted(by_map.items())}
    players = sorted(player for player, count in footsteps.items() if count * _core.FOOTSTEP_S >= OWN_STYLE_S)
    full_m_s, slowest = _top_speeds(rounds)
    defaults = {"steps": 2000, "learning_rate": 5e-4} if base else {}
    run = WalkRun.model_validate(
        {
            "width": base.manifest.width if base else WIDTH,
            "players": players,
            "full_m_s": full_m_s,
            "slowest_top_speed": slowest,
            "maps": list(habits),
            "hours": round(footsteps.total() * _FOOTSTEP_HOURS, 2),
            "credits": sorted(
                {walk.credit for walk in rounds if walk.credit} | {*(base.manifest.credits if base else ())}
            ),
        }
        | defaults
        | choices
    )
    torch.manual_seed(run.seed)
    network = WalkNetwork(run.width, len(players))
    if base:
        weights = _weights_of(base)
        known = {player: style for style, player in enumerate(base.manifest.players, 1)}
        network.load_state_dict(weights | {"styles": weights["styles"][[0, *(known.get(each, 0) for each in players)]]})
    folder.mkdir(parents=True, exist_ok=True)
    tables = io.BytesIO()
    np.savez_compressed(tables, *habits.values())
    (folder / HABITS).write_bytes(tables.getvalue())
    save_checkpoint(folder, 0, network, {})
    (folder / SETTINGS).write_text(run.model_dump_json(indent=1), encoding="utf-8")


def _weights_of(base: Walker) -> dict[str, Tensor]:
    if WEIGHTS not in base.manifest.sha256:
        raise SparringError(f"{base.folder} has no weights to train from: export its run again without --no-weights")
    weights = load(read_checked(base.folder, base.manifest, WEIGHTS))
    if not _are_of(base.manifest, weights):
        raise SparringError(f"{base.folder / WEIGHTS} is not of the `width` and `players` in {MANIFEST}")
    return weights


def _are_of(design: Design, weights: dict[str, Tensor]) -> bool:
    expected = WalkNetwork(design.width, len(design.players)).state_dict()
    return weights.keys() == expected.keys() and all(weights[name].shape == expected[name].shape for name in expected)


def _top_speeds(rounds: Sequence[Round]) -> tuple[float, float]:
    """The fastest body's, and the slowest's as a share of that. Where recordings do not say, they are all alike."""
    stated = np.concatenate([walk.top_speeds_m_s[walk.quiet] for walk in rounds])
    if not np.isnan(stated).any():
        return float(stated.max()), float(stated.min() / stated.max())
    speeds = np.concatenate([speeds_m_s(walk)[walk.quiet[1:] & walk.quiet[:-1]] for walk in rounds])
    running_m_s = float(np.percentile(speeds[speeds > 0.5], 95)) if (speeds > 0.5).any() else 0
    if not 0.5 <= running_m_s <= 50:
        raise SparringError(f"the recorded players run at {running_m_s:.3g} m/s; check the recordings' units")
    return running_m_s, 1
