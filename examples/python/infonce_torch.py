"""InfoNCE (van den Oord et al. 2018) with a separable critic, scored on rows that it did not see."""

import numpy as np
import torch
from torch import nn

import leaklab


@leaklab.estimator
def infonce_torch(a: np.ndarray, b: np.ndarray, context: leaklab.Context, width: int = 32) -> float:
    """InfoNCE in PyTorch, which cannot read above ln 256."""
    x, y = (torch.tensor((v - v.mean(0)) / (v.std(0) + 1e-12), dtype=torch.float32) for v in (a, b))
    f, g = (
        nn.Sequential(nn.Linear(n, width), nn.GELU(), nn.Linear(width, 16))
        for n in (a.shape[1], b.shape[1])
    )
    adam, half, trace = torch.optim.Adam([*f.parameters(), *g.parameters()], 3e-3), len(x) // 2, []

    def bound(rows: torch.Tensor) -> torch.Tensor:
        return torch.log_softmax(f(x[rows]) @ g(y[rows]).T, 1).diag().mean().add(np.log(len(rows)))

    for _ in range(400):
        adam.zero_grad()
        trace.append(bound(torch.randperm(half)[:256]))
        torch.autograd.backward(-trace[-1])
        adam.step()
    context.curve("training", range(400), [v.item() for v in trace], x_label="step", y_label="nats")
    return float(np.mean([bound(i).item() for i in torch.split(torch.arange(half, len(x)), 256)]))
