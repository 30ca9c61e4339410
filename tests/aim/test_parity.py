"""The served step graph against the PyTorch network under its banded mask."""

import numpy as np
import pytest
import torch

from sparring import _core
from sparring.aim.bundle import load_bundle
from sparring.aim.runner import Runner
from sparring_models.export.bundle import graph_outputs, measure_distance, served_outputs
from sparring_models.network import PRESETS
from sparring_models.network import preset as preset_of
from tests.support.seeded import random_clips, seeded_bundle


@pytest.mark.parametrize(("preset", "recipe"), [("compact", "stroke"), ("paper", "stroke"), ("compact", "mixture")])
def test_the_fp32_graph_equals_the_banded_reference_on_every_frame_to_2000(preset, recipe, tmp_path):
    network, bundle = seeded_bundle(preset_of(preset, recipe), tmp_path, "fp32")
    clips = random_clips(1, 2000, features=network.shape.features)
    clips["identity"] += 1
    reference = graph_outputs(network, **clips).numpy()
    served = served_outputs(bundle, *(values.numpy() for values in clips.values()))
    assert np.abs(served - reference).max() < 1e-4


@pytest.mark.parametrize("preset", PRESETS)
def test_the_int8_graph_is_as_close_as_export_says(preset, tmp_path):
    network, bundle = seeded_bundle(PRESETS[preset], tmp_path, "int8")
    stated = bundle.manifest.quantisation.relative_error
    measured = measure_distance(network, bundle, **random_clips(3, 130, seed=1)).relative_error
    assert 0 < measured < 0.05
    assert measured == pytest.approx(stated, rel=0.3)


@pytest.mark.parametrize("name", PRESETS)
def test_the_bundled_models_are_int8_and_close_to_their_networks(name):
    manifest = load_bundle(name).manifest
    assert manifest.architecture == PRESETS[name]
    assert manifest.precision == "int8"
    assert manifest.quantisation.relative_error < 0.03


def test_a_paper_bot_needs_under_0_3_mb_of_cache():
    assert Runner(load_bundle("paper"), 1).windows.bytes_per_bot <= 300_000


@pytest.mark.parametrize("preset", PRESETS)
def test_the_identity_token_alone_still_matters_long_after_the_window_rolled(preset, tmp_path):
    network, _ = seeded_bundle(preset_of(preset, "mixture"), tmp_path, "fp32")
    network.identity_bias.data.zero_()
    network.identity_buttons.data.zero_()
    clips = random_clips(1, 300, features=network.shape.features)
    with torch.no_grad():
        first, second = (network(clips["features"], clips["intent"], torch.tensor([each])) for each in (0, 1))
    assert (first - second)[0, -1].abs().max() > 1e-4


def test_the_cores_hand_equals_the_one_that_is_trained(tmp_path):
    network, bundle = seeded_bundle(PRESETS["compact"], tmp_path, "fp32")
    contexts, inputs = torch.randn(50, _core.HAND_WIDTH), torch.randn(50, _core.HAND_INPUTS).relu()
    served = [_core.run_hand(bundle.hand, *step) for step in zip(contexts.tolist(), inputs.tolist(), strict=True)]
    assert np.abs(served - network.hand(contexts, inputs).detach().numpy()).max() < 1e-5


def test_a_nan_stays_in_its_slot_and_is_gone_once_the_slot_is_cleared(tmp_path):
    _, bundle = seeded_bundle(PRESETS["compact"], tmp_path, "fp32")
    features, intent, _ = (values.numpy() for values in random_clips(2, 6).values())
    expected = served_outputs(bundle, features, intent, np.zeros(2, int))
    runner, slots = Runner(bundle, 2), np.arange(2)
    for slot in slots:
        runner.windows.set_identity(slot, 0)
    poisoned = features.copy()
    poisoned[0] = np.nan
    for frame in range(6):
        assert (runner.step(slots, poisoned[:, frame], intent[:, frame])[1] == expected[1, frame]).all()
    runner.windows.clear(slots)
    assert (runner.step(slots, features[:, 0], intent[:, 0]) == expected[:, 0]).all()


def test_large_windows_give_the_same_outputs_in_place_and_gathered():
    bundle, (features, intent, _) = load_bundle("paper"), (part.numpy() for part in random_clips(3, 130).values())
    expected, runner = served_outputs(bundle, features, intent, np.zeros(3, int)), Runner(bundle, 8)
    slots = np.array([6, 1, 2])
    for slot in slots:
        runner.windows.set_identity(slot, 0)
    for frame in range(130):
        for part in [slice(3)] if frame % 3 else [slice(1), slice(1, 3)]:
            assert (runner.step(slots[part], features[part, frame], intent[part, frame]) == expected[part, frame]).all()


def test_more_bots_than_fit_one_call_are_split_with_no_change():
    bundle = load_bundle("compact")
    clips = [values.numpy() for values in random_clips(300, 3).values()]
    assert (served_outputs(bundle, *clips)[-2:] == served_outputs(bundle, *(part[-2:] for part in clips))).all()
