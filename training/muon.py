"""The Muon optimizer (Jordan et al., 2024) for convolutions.

PyTorch's own takes only matrices, and works in bfloat16, which most processors lack.
"""

from collections.abc import Iterable

import torch
from torch import Tensor


def orthogonalize(matrix: Tensor) -> Tensor:
    """Bring a wide matrix's singular values near one, by Newton-Schulz iteration."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix


class Muon(torch.optim.Optimizer):
    """Nesterov momentum whose steps are orthogonalized, for channels-last kernels."""

    def __init__(self, kernels: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay, "momentum": 0.93})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for kernel in group["params"]:
                weights = kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
                gradient = kernel.grad.permute(0, 2, 3, 1).reshape(weights.shape)
                velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(weights))
                velocity.lerp_(gradient, 1 - group["momentum"])
                update = orthogonalize(gradient.lerp(velocity, group["momentum"]))
                weights.mul_(1 - group["lr"] * group["weight_decay"]).sub_(
                    update, alpha=group["lr"]
                )
