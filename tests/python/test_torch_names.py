"""redux.torch, beside PyTorch's own functions."""

import re
import runpy
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")
import redux.torch  # noqa: E402


@pytest.mark.parametrize(
    "name", ["sum", "all", "max.reduction_with_dim", "var_mean.unbiased", "linalg.vecdot"]
)
def test_pytorchs_own_samples_pass(device, name):
    """opinfo.py runs them all."""
    pytest.importorskip("expecttest")
    import opinfo

    found = opinfo.outcomes((name, torch.float64), device)
    assert {(outcome, reason) for _, outcome, reason in found} == {("passed", "")}


def test_integers_give_pytorchs_dtypes(device):
    x = torch.tensor([[200, 100], [0, 3]], dtype=torch.uint8, device=device)
    for name in ("sum", "prod", "any", "logsumexp", "count_nonzero"):
        torch.testing.assert_close(getattr(redux.torch, name)(x, 0), getattr(torch, name)(x, 0))
    with pytest.raises(TypeError, match="mean takes floats"):
        redux.torch.mean(x)


def test_numpys_spellings_work_as_in_pytorch(device):
    x = torch.ones(2, 3, device=device)
    assert redux.torch.mean(x, axis=1, keepdims=True).shape == (2, 1)
    with pytest.raises(TypeError, match="takes a tensor, not a list"):
        redux.torch.sum([x])


def test_a_result_is_contiguous_and_may_go_to_out(device):
    x = torch.arange(24.0, device=device).reshape(2, 3, 4).permute(2, 1, 0)
    assert redux.torch.sum(x, 1).view(-1).tolist() == x.sum(1).view(-1).tolist()
    out = torch.empty(0, device=device), torch.empty(0, dtype=torch.int64, device=device)
    assert redux.torch.min(x, 1, out=out).indices is out[1]
    torch.testing.assert_close(out, tuple(x.min(1)))
    assert torch.equal(redux.torch.max(x, 12 - x), torch.max(x, 12 - x))


def test_the_manuals_code_runs(device, jax):
    page = (Path(__file__).parents[2] / "docs/frameworks.md").read_text()
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.S)).replace("cuda", device), names)
    assert names["x"].grad.shape == names["gradient"].shape == names["gradients"].shape


def test_the_example_trains_as_pytorch_does(device, capsys):
    torch.compiler.reset()
    runpy.run_path(str(Path(__file__).parents[2] / "examples/train.py"))["main"](device)
    losses = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()[1:]]
    assert losses[-1] < 0.8 * losses[0]
