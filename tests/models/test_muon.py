import pytest
import torch

from sparring_models.training.muon import Muon, orthogonalised


def seeded(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_an_update_keeps_its_singular_vectors_and_has_singular_values_near_1(shape):
    matrix = 100 * seeded(*shape)
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ orthogonalised(matrix) @ right.T
    assert torch.allclose(values, values.diag().diag(), atol=1e-3)
    assert ((values.diag() - 1).abs() < 0.35).all()


def test_a_matrix_with_a_zero_gradient_only_decays_and_one_with_none_is_left_alone():
    idle, unused = torch.ones(4, 4, requires_grad=True), torch.ones(4, 4, requires_grad=True)
    idle.grad = torch.zeros(4, 4)
    Muon([idle, unused], weight_decay=100).step()
    assert torch.allclose(idle, torch.tensor(0.9))
    assert (unused == 1).all()


def test_its_steps_are_those_of_pytorchs_own_to_within_bfloat16():
    ours, theirs = (torch.zeros(16, 48, requires_grad=True) for _ in range(2))
    optimisers = Muon([ours], 0.1), torch.optim.Muon([theirs], weight_decay=0.1, adjust_lr_fn="match_rms_adamw")
    for seed in range(5):
        ours.grad, theirs.grad = seeded(16, 48, seed=seed), seeded(16, 48, seed=seed)
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.05 * theirs.norm()
