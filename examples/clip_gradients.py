"""Clips a model's gradients, and skips a step whose gradients are not finite, with no wait.

python3 examples/clip_gradients.py
"""

import torch

import redux


def clip(gradients: list[torch.Tensor], most: float) -> tuple[torch.Tensor, torch.Tensor]:
    """Scales them to a norm of at most `most`. Gives their norm, and 1 if any is NaN or infinite."""
    both = redux.map("g", "!isfinite(g)", g=gradients)
    norm, is_broken = redux.reduce(both, ("norm", "any"), dtype=torch.float32)  # one read
    torch._foreach_mul_(gradients, (most / (norm + 1e-6)).clamp(max=1))
    return norm, is_broken


def main() -> None:
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(64, 256), torch.nn.GELU(), torch.nn.Linear(256, 1))
    optimizer = torch.optim.AdamW(model.cuda().parameters(), fused=True)
    log = []
    for step in range(5):
        x = torch.randn(512, 64, device="cuda")
        if step == 2:
            x[0].fill_(torch.inf)
        optimizer.zero_grad()
        (model(x) - x.sum(1, keepdim=True)).square().mean().backward()
        norm, is_broken = clip([p.grad for p in model.parameters()], most=1.0)
        optimizer.found_inf = is_broken  # a fused optimizer reads this on the GPU
        optimizer.step()
        log.append((norm, is_broken))
    for norm, is_broken in log:
        print("skipped" if is_broken else f"norm {norm:.3f}")


if __name__ == "__main__":
    main()
