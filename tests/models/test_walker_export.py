"""The exported graph draws the footsteps that the network would."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from sparring.navigation.walker.bundle import WEIGHTS, load_walker
from sparring.onnx_session import open_session
from sparring_models.recordings.parquet import write_parquet
from sparring_models.walking.export import TEMPERATURES, build_graph
from sparring_models.walking.lessons import FEATURE_STEP, FEATURE_ZERO, Course
from sparring_models.walking.network import WalkNetwork
from sparring_models.walking.rounds import read_walks
from tests.models.walks import crossings
from tests.support.seeds import shifted


@pytest.fixture(scope="module")
def network():
    walker = load_walker()
    network = WalkNetwork(walker.manifest.width, len(walker.manifest.players))
    network.load_state_dict(load_file(walker.folder / WEIGHTS))
    return network


@pytest.fixture(scope="module")
def questions(network, halls, tmp_path_factory):
    path = tmp_path_factory.mktemp("play") / "ann.parquet"
    write_parquet(path, crossings("ann", 20))
    rounds, maps, _ = read_walks([path], [halls], None)
    lessons, rng = Course(load_walker().manifest, maps, {}).lessons(rounds, 0, 1), np.random.default_rng(shifted(0))
    return {
        "features": (lessons.features.astype(np.float32) - FEATURE_ZERO) * np.float32(FEATURE_STEP),
        "style": rng.integers(len(network.styles), size=len(lessons.bins)),
        "last": lessons.bins[:, 0].astype(np.int64),
        "dice": rng.random((len(lessons.bins), 3), np.float32),
    }


def misses(network, graph, questions):
    """(footsteps, 3) how far each die is from the stretch that the network gives to the bin that the graph drew."""
    [drawn] = open_session(graph, 1).run(["bins"], questions)
    logits = []
    hooks = [head.register_forward_hook(lambda _, __, output: logits.append(output)) for head in network.heads]
    given = questions["features"], questions["style"], np.stack([questions["last"], drawn], axis=1)
    with torch.no_grad():
        network(*map(torch.from_numpy, given))
    for hook in hooks:
        hook.remove()
    chances = (torch.stack(logits, dim=1) / torch.tensor(TEMPERATURES)[:, None]).softmax(dim=2).numpy()
    top, own = (np.take_along_axis(each, drawn[..., None], 2)[..., 0] for each in (chances.cumsum(axis=2), chances))
    return np.maximum(questions["dice"] - top, top - own - questions["dice"]).clip(min=0)


def test_the_float_graph_draws_just_what_the_network_does(network, questions):
    assert misses(network, build_graph(network, False), questions).max() < 1e-4


def test_the_int8_graph_and_the_bundled_one_draw_nearly_what_the_network_does(network, questions):
    for graph in (build_graph(network, True), load_walker().graph):
        missed = misses(network, graph, questions)
        assert missed.mean() < 0.01
        assert np.percentile(missed, 99) < 0.15
