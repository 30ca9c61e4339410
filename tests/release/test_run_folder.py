import shutil

import torch

from sparring.aim.bundle import load_bundle
from sparring_models.export.bundle import export_run
from sparring_models.training.trainer import Trainer
from tests.release.frozen import FIXTURES
from tests.support.players import episode


def test_a_run_that_the_release_left_half_done_resumes_and_exports(tmp_path):
    folder = shutil.copytree(FIXTURES / "run-v1", tmp_path / "run")
    trainer = Trainer(folder, [episode("runner"), episode("crawler", seed=1)], torch.device("cpu"))
    assert trainer.step == 10
    trainer.train()
    assert trainer.step == 20
    export_run(folder, tmp_path / "bundle", "resumed")
    assert [each.name for each in load_bundle(tmp_path / "bundle").manifest.identities] == ["crawler", "runner"]
