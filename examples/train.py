"""Trains a small model whose normalisation, loss and gradient clipping are redux's.

    python3 examples/train.py

It does so eagerly and compiled, and prints each step's loss beside plain PyTorch's.
"""

from typing import Any

import torch
from torch import Tensor, nn

import redux
import redux.torch

FEATURES, WIDTH, CLASSES = 32, 256, 10
BATCHES = 64, 48, 100, 17, 64, 80


class Classifier(nn.Module):  # type: ignore[misc]
    """`ops` is the module that reduces: torch, or redux.torch."""

    def __init__(self, ops: Any) -> None:
        super().__init__()
        self.ops = ops
        self.first, self.last = nn.Linear(FEATURES, WIDTH), nn.Linear(WIDTH, CLASSES)

    def normalised(self, x: Tensor) -> Tensor:
        variance, mean = self.ops.var_mean(x, dim=-1, correction=0, keepdim=True)
        return (x - mean) * torch.rsqrt(variance + 1e-5)

    def forward(self, x: Tensor, labels: Tensor) -> Tensor:
        """Gives the cross-entropy."""
        logits = self.last(torch.tanh(self.normalised(self.first(x))))
        chosen = logits.gather(1, labels[:, None])[:, 0]
        return self.ops.mean(self.ops.logsumexp(logits, dim=1) - chosen)


def train(ops: Any, is_compiled: bool = False, device: str = "cuda") -> list[float]:
    torch.manual_seed(0)
    model, teacher = Classifier(ops).to(device), torch.randn(FEATURES, CLASSES, device=device)
    parameters = list(model.parameters())
    optimizer = torch.optim.SGD(parameters, lr=0.5)
    loss_of, norm_of = model, nn.utils.get_total_norm if ops is torch else redux.norm
    if is_compiled:
        loss_of, norm_of = (
            torch.compile(each, fullgraph=True, dynamic=True) for each in (loss_of, norm_of)
        )

    losses = []
    for batch in BATCHES:
        x = torch.randn(batch, FEATURES, device=device)
        loss = loss_of(x, (x @ teacher).argmax(1))
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grads_with_norm_(parameters, 1.0, norm_of([p.grad for p in parameters]))
        optimizer.step()
        losses.append(loss.detach())
    return [float(loss) for loss in losses]


def main(device: str = "cuda") -> None:
    theirs = train(torch, device=device)
    eager, compiled = (train(redux.torch, is_compiled, device) for is_compiled in (False, True))
    print(" PyTorch     redux  compiled")
    for losses in zip(theirs, eager, compiled, strict=True):
        print(*(f"{loss:8.5f}" for loss in losses), sep="  ")
    torch.testing.assert_close([eager, compiled], [theirs, theirs], rtol=1e-4, atol=0)


if __name__ == "__main__":
    main()
