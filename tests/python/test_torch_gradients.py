"""Derivatives in PyTorch: against differences, and at the awkward points against its own."""

import itertools
import math

import pytest

import redux
from backends import is_scripted
from differentiable import LAYOUTS, cases, function_of, sample

torch = pytest.importorskip("torch")
import redux.torch  # noqa: E402


def assert_same(ours, theirs, **options):
    torch.testing.assert_close(ours, theirs, equal_nan=True, **options)


def function_and_input(op, options, layout, device):
    def put(array):
        return torch.tensor(array, device=device)

    return function_of(op, options, layout, put), put(sample()).requires_grad_()


@pytest.mark.parametrize(("op", "options", "layout"), cases())
def test_derivatives_match_differences(device, op, options, layout):
    function, x = function_and_input(op, options, layout, device)
    torch.manual_seed(0)
    # PyTorch's own gradient of indexing adds with atomics.
    checks = {"fast_mode": True, "nondet_tol": 1e-9, "check_batched_grad": True}
    assert torch.autograd.gradcheck(
        function,
        x,
        check_forward_ad=True,
        check_batched_forward_grad=layout not in ("list", "each"),
        **checks,
    )
    assert torch.autograd.gradgradcheck(function, x, check_fwd_over_rev=True, **checks)


@pytest.mark.parametrize("layout", [each for each in LAYOUTS if each != "keys"])
def test_transforms_nest_in_any_order(device, layout):
    function, x = function_and_input("var", {}, layout, device)

    def loss(x):
        return function(x)[0].sin().sum()

    expected = torch.autograd.functional.hessian(loss, x)
    assert expected.abs().max() > 0.01
    for outer, inner in itertools.product([torch.func.jacfwd, torch.func.jacrev], repeat=2):
        assert_same(outer(inner(loss))(x.detach()), expected)
    batch = torch.stack([x.detach(), x.detach() ** 2])
    assert_same(
        torch.vmap(torch.func.grad(loss))(batch),
        torch.func.grad(lambda batch: torch.vmap(loss)(batch).sum())(batch),
    )


AWKWARD = [-math.inf, -2.0, 0.0, 2.0, 3.0, math.inf, math.nan]
FOLLOWED = {
    **{
        name: lambda t, x, name=name: getattr(t, name)(x, 0)
        for name in "sum nansum mean nanmean prod amax amin var std logsumexp".split()
    },
    "max": lambda t, x: t.max(x),
    "min with index": lambda t, x: t.min(x, 0).values,
    "var_mean": lambda t, x: sum(t.var_mean(x, 0, correction=0)),
    "dot": lambda t, x: t.dot(x, x.flip(0)),
    **{
        f"norm {order}": lambda t, x, order=order: t.linalg.vector_norm(x, order)
        for order in (1, 2, math.inf, -math.inf, 3, 1.5, 0.5, -1)
    },
}


@pytest.mark.parametrize("name", FOLLOWED)
def test_ties_zeros_infinities_and_nan_are_as_in_pytorch(device, name):
    if is_scripted() and name.startswith("norm") and name[5:] not in ("1", "2", "inf"):
        pytest.skip("this operator needs a GPU")
    differing = []
    for numbers in itertools.combinations_with_replacement(AWKWARD, 3):
        x = torch.tensor(numbers, dtype=torch.float64, device=device, requires_grad=True)
        ours, theirs = (
            torch.autograd.grad(FOLLOWED[name](t, x), x)[0] for t in (redux.torch, torch)
        )
        if not torch.allclose(ours, theirs, equal_nan=True):
            differing.append((numbers, ours.tolist(), theirs.tolist()))
    assert not differing, "\n".join(map(str, differing))


@pytest.mark.parametrize("zeros", [1, 2, 3])
def test_a_products_second_derivative_is_right_at_zeros(device, zeros):
    x = torch.tensor([0.0] * zeros + [2, -3], dtype=torch.float64, device=device)
    assert_same(torch.func.hessian(redux.prod)(x), torch.func.hessian(lambda x: math.prod(x))(x))


def test_a_hidden_element_spoils_no_gradient(device):
    x = torch.tensor([[-900, math.nan, -901], [math.inf, 1, 2]], device=device, requires_grad=True)
    mask = torch.tensor([[True, False, True], [False] * 3], device=device)
    (ours,) = torch.autograd.grad(redux.logsumexp(x, 1, where=mask)[0], x, create_graph=True)
    (theirs,) = torch.autograd.grad(x[0, ::2].logsumexp(0), x, create_graph=True)
    assert_same(ours, theirs)
    assert_same(*(torch.autograd.grad(each[0, 0], x)[0] for each in (ours, theirs)))


def test_empty_segments_and_elements_in_none_have_no_gradient(device):
    x = torch.tensor([math.nan, 1, 1, 4, math.inf], device=device, requires_grad=True)
    offsets = torch.tensor([1, 1, 3, 3, 4], device=device)
    for op in ("mean", "max"):
        results = redux.segment_reduce(x, offsets, op)
        assert torch.autograd.grad(results, x, torch.ones_like(results))[0].tolist() == [
            *(0, 0.5, 0.5, 1, 0)
        ]
    assert torch.autograd.grad(redux.segment_reduce(x, offsets[:1]).sum(), x)[0].tolist() == [0] * 5


def test_segments_that_overlap_have_no_gradient_that_could_pass_for_right(device):
    x = torch.ones(4, device=device, requires_grad=True)
    total = redux.segment_reduce(x, torch.tensor([0, 3, 1, 4], device=device)).sum()
    assert torch.autograd.grad(total, x)[0].isnan().all()


def test_a_count_of_halves_may_be_past_their_range(device):
    x = torch.ones(70_000, dtype=torch.float16, device=device, requires_grad=True)
    for result in (redux.max(x), redux.mean(x, where=x > 0)):
        assert_same(torch.autograd.grad(result * 7000, x)[0], torch.full_like(x, 0.1))


@pytest.mark.parametrize(("op", "scale"), [("logsumexp", 1), ("norm", 1e5), ("std", 1e-12)])
def test_a_narrow_result_does_not_round_the_gradient(device, op, scale):
    x = (torch.tensor([1000.1, 1000.7, 1000.3], device=device).double() * scale).requires_grad_()
    narrow, wide = (redux.reduce(x, op, dtype=dtype) for dtype in (torch.float16, None))
    assert_same(*(torch.autograd.grad(each, x) for each in (narrow, wide)))


def test_a_result_may_have_no_tangent_beside_one_that_has(device):
    x = torch.ones(3, device=device)
    _, tangents = torch.func.jvp(lambda a: redux.sum(redux.map("a", "b", a=a, b=x)), (x,), (x,))
    assert [each.item() for each in tangents] == [3, 0]


def test_arrays_that_are_broadcast_get_gradients_of_their_own_shapes(device):
    x = torch.tensor(sample(), device=device, requires_grad=True)
    y = x[0, :1].detach().float().requires_grad_()
    ours, theirs = (
        t.linalg.vecdot(x, y.double(), dim=1).square().sum() for t in (redux.torch, torch)
    )
    assert_same(torch.autograd.grad(ours, [x, y]), torch.autograd.grad(theirs, [x, y]))


def test_only_some_of_a_list_may_need_a_gradient(device):
    items = [torch.full((2,), n, device=device) for n in (1.0, 2.0)] + [
        torch.ones((), device=device)
    ]
    items[1] = items[1].half().requires_grad_()
    redux.sumsq(items).backward()
    assert items[1].grad.tolist() == [4, 4]
    _, tangent = torch.func.jvp(lambda x: redux.sumsq([x, items[2]]), (items[0],), (items[0],))
    assert tangent == 4


def test_a_sum_keeps_neither_its_input_nor_its_result(device):
    leaf = torch.ones(4, device=device, requires_grad=True)
    x = leaf * 1
    total, (top, _) = redux.sum(x), redux.max_with_index(x)
    x += 1
    total /= 4
    top *= 2
    (total + top).backward()
    assert leaf.grad.tolist() == [2.25, 0.25, 0.25, 0.25]
    spread = redux.var(x)
    x += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        spread.backward()


def test_plans_and_out_carry_gradients(device):
    x = torch.arange(3.0, device=device, requires_grad=True)
    out, mask = torch.empty((), device=device), x > 0
    for result, expected in [
        (redux.Plan(x, "sumsq")(x), [0, 2, 4]),
        (redux.Plan(x, where=mask)(x, where=mask), [0, 1, 1]),
        (redux.sum(x, out=out), [1, 1, 1]),
    ]:
        assert torch.autograd.grad(result, x)[0].tolist() == expected
    with pytest.raises(ValueError, match=r"plan is for float32 of the shape \(2,\), but .* \(3,\)"):
        redux.Plan(x[:2])(x)
    with pytest.raises(ValueError, match=r"`out` is .* \(3,\).* the result is .* \(\)"):
        redux.sum(x, out=torch.empty(3, device=device))


OWN = """struct Operator {
  using Element = float;
  using Accumulator = float;
  static float identity() { return 0; }
  static float fold(float total, float element, u64) { return total + element; }
  static float combine(float a, float b) { return a + b; }
  static float result(float total) { return total; }
};"""


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (lambda x: redux.sum(redux.map("x * x", x=x)), r"the map x \* x"),
        (lambda x: redux.sum(redux.map("x * x", x=[x])), r"the map x \* x"),
        (lambda x: redux.reduce(x, redux.Operator(OWN, "mine.cu")), "mine.cu"),
    ],
)
def test_a_derivative_that_is_not_known_is_an_error(device, function, name):
    x = torch.ones(5, device=device)
    needy = x.clone().requires_grad_()
    with torch.no_grad():
        assert function(needy) == 5
    for call in (
        lambda: function(needy),
        lambda: torch.func.grad(function)(x),
        lambda: torch.func.jvp(function, (x,), (x,)),
        lambda: torch.compile(function, backend="aot_eager")(needy),
    ):
        with pytest.raises(RuntimeError, match=f"redux knows no derivative of {name}"):
            call()


def test_a_result_with_no_gradient_needs_no_derivative(device):
    x = torch.tensor([1.0, -3, 2], device=device, requires_grad=True)
    results = [redux.argmax(redux.map("x * x", x=x)), redux.any(x, dtype=torch.float32)]
    assert [(each.item(), each.requires_grad) for each in results] == [(1, False), (1, False)]
    _, tangent = torch.func.jvp(lambda x: x * redux.argmin(x), (x.detach(),), (x.detach(),))
    assert tangent.tolist() == [1, -3, 2]
