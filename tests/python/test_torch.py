"""PyTorch's autocast and kinds of tensor."""

import math

import pytest

import redux
from backends import framework


@pytest.fixture
def torch():
    return framework("torch")


def ones(*shape, **options):
    return framework("torch").ones(shape, device="cuda", **options)


@pytest.mark.parametrize(
    "op", ["argmax", "argmin", "nanargmax", "nanargmin", "any", "all", "count_nonzero"]
)
def test_a_result_with_no_gradient_needs_none(torch, op):
    plain = torch.arange(24.0, device="cuda").reshape(2, 3, 4)
    x, offsets = plain.clone().requires_grad_(), torch.tensor([0, 1, 4], device="cuda")
    for call in (
        lambda x: redux.reduce(x, op, 1),
        lambda x: redux.reduce(x[:, ::2, :3], op),
        lambda x: redux.Plan(x, op)(x),
        redux.Plan(plain, op),
        lambda x: redux.segment_reduce(x[0, 0], offsets, op),
    ):
        assert torch.equal(call(x), call(plain))
        assert not call(x).requires_grad


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_autocast_gives_pytorchs_dtypes(torch, dtype):
    x = ones(8, dtype=getattr(torch, dtype))
    theirs = {name: getattr(torch, name) for name in "sum prod nansum mean var std max".split()} | {
        "norm": torch.linalg.vector_norm,
        "asum": lambda x: torch.linalg.vector_norm(x, 1),
        "sumsq": lambda x: x.square().sum(),
        "logsumexp": lambda x: torch.logsumexp(x, 0),
    }
    for is_enabled in (False, True, False):
        with torch.autocast("cuda", enabled=is_enabled):
            for name, function in theirs.items():
                assert redux.reduce(x, name).dtype == function(x).dtype, name
            assert redux.dot(x, x).dtype == x.dtype


def test_autocast_keeps_a_sum_of_halves_in_range(torch):
    x, half = ones(70_000, dtype=torch.float16), ones(dtype=torch.float16)
    before = redux.Plan(x)
    with torch.autocast("cuda"):
        within = redux.Plan(x)
        assert redux.sum(x).item() == before(x).item() == within(x).item() == 70_000
        assert redux.sum(ones(700, 101, dtype=torch.float16)[:, :100]).item() == 70_000
        assert redux.segment_reduce(x, torch.tensor([0, 70_000], device="cuda")).item() == 70_000
        assert redux.sum(x, dtype=torch.float16).item() == math.inf
        assert redux.sum(x, out=half).item() == before(x, out=half).item() == math.inf
    assert before(x).dtype == within(x).dtype == torch.float16


def odd_tensor(torch, kind):
    x = ones(4, 4)
    return {
        "sparse_coo": x.to_sparse,
        "sparse_csr": x.to_sparse_csr,
        "nested": lambda: torch.nested.nested_tensor([x, x[1:]]),
        "NestedTensor": lambda: torch.nested.nested_tensor([x, x[1:]], layout=torch.jagged),
        "MaskedTensor": lambda: torch.masked.masked_tensor(x, x > 0),
        "quantized": lambda: torch.quantize_per_tensor(x, 0.1, 0, torch.qint8),
        "meta": lambda: x.to("meta"),
        "zero": lambda: torch._efficientzerotensor((4, 4), device="cuda"),
    }[kind]()


@pytest.mark.parametrize(
    "kind",
    "sparse_coo sparse_csr nested NestedTensor MaskedTensor quantized meta zero".split(),
)
def test_a_tensor_with_no_plain_memory_is_named(torch, kind):
    x, odd = ones(4, 4), odd_tensor(torch, kind)
    for call in (
        lambda: redux.sum(odd),
        lambda: redux.vecdot(x, odd),
        lambda: redux.Plan(odd),
        lambda: redux.Plan(x)(odd),
        lambda: redux.segment_reduce(odd, torch.tensor([0, 1], device="cuda")),
        lambda: redux.sum(ones(2, 4, 4), 0, out=odd),
    ):
        with pytest.raises(TypeError, match=f"but this is a .*{kind}.*; (pass|fill)"):
            call()


def test_a_dtensor_is_named(torch):
    from torch.distributed.tensor import DeviceMesh, DTensor, Shard
    from torch.testing._internal.distributed.fake_pg import FakeStore

    torch.distributed.init_process_group("fake", store=FakeStore(), rank=0, world_size=1)
    try:
        x = DTensor.from_local(ones(5), DeviceMesh("cuda", [0]), [Shard(0)])
        with pytest.raises(TypeError, match=r"a DTensor; pass x.full_tensor\(\)"):
            redux.sum(x)
        assert redux.sum(x.to_local()).item() == 5
    finally:
        torch.distributed.destroy_process_group()


def test_a_storage_that_has_shrunk_is_refused():
    x = ones(1000)
    half, total = x[500:], x[-1]
    assert redux.sum(half) == 500
    x.untyped_storage().resize_(3996)
    for call in (
        lambda: redux.sum(half),
        lambda: redux.dot(x.new_ones(500), half),
        lambda: redux.sum(x.new_ones(3), out=total),
        lambda: redux.sum(redux.map("x * 2", x=half)),
    ):
        with pytest.raises(ValueError, match="reaches past its storage"):
            call()
