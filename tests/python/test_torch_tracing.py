"""PyTorch's compiler, tracers and vmap."""

import io
import itertools

import pytest

import redux
from backends import is_scripted
from differentiable import LAYOUTS, cases, function_of, sample

torch = pytest.importorskip("torch")
from torch._dynamo.testing import CompileCounterWithBackend  # noqa: E402
from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402
from torch.testing import assert_close  # noqa: E402
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

import redux.torch  # noqa: E402


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def putter(device):
    return lambda array: torch.tensor(array, device=device)


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, _, arguments=(), options=None):
        if operator.namespace == "redux":
            self.calls.append((operator, arguments))
        return operator(*arguments, **options or {})


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def recorded(function, *arguments):
    with Recorder() as recorder:
        function(*arguments)
    return recorder.calls


@pytest.mark.parametrize(("op", "options", "layout"), cases())
def test_each_operator_passes_opcheck(device, op, options, layout):
    function = function_of(op, options, layout, putter(device))
    ((operator, (arrays, *rest)),) = recorded(function, putter(device)(sample()))
    arrays = [x.detach().requires_grad_(x.is_floating_point()) for x in arrays]
    torch.library.opcheck(operator, (arrays, *rest))


def test_fake_results_lie_as_real_ones_do(device):
    whole = torch.ones(2, 3, 4, 5, device=device)
    for order in itertools.permutations(range(4)):
        x = whole.permute(order)
        y = x[:1, :, :1].expand(x.shape) if order[0] % 2 else x[0, :, :1]
        for function in (
            lambda x, _: redux.sum(x, 1),
            lambda x, _: redux.sum(x[:, :1], (0,), keepdims=True),
            lambda x, y: redux.vecdot(y, x),
            lambda x, y: redux.sum(y, -1, where=x > 0),
        ):
            graph = make_fx(function, tracing_mode="symbolic")(x, y).graph
            fake, real = graph.output_node().args[0].meta["val"], function(x, y)
            assert fake.shape == real.shape
            pairs = zip(real.shape, fake.stride(), real.stride(), strict=True)
            assert all(size == 1 or ours == its for size, ours, its in pairs), order


def exported_and_saved(function, x):
    file = io.BytesIO()
    torch.export.save(torch.export.export(Module(function), (x,)), file)
    return torch.export.load(io.BytesIO(file.getvalue())).module()


TRACERS = {
    "make_fx": lambda f, x: make_fx(f)(x),
    "pre_dispatch": lambda f, x: make_fx(f, pre_dispatch=True)(x),
    "symbolic": lambda f, x: make_fx(f, tracing_mode="symbolic")(x),
    "export": exported_and_saved,
    "strict export": lambda f, x: torch.export.export(Module(f), (x,), strict=True).module(),
    "compile": lambda f, _: torch.compile(f, backend="aot_eager", fullgraph=True, dynamic=True),
    "inductor": lambda f, _: torch.compile(f, fullgraph=True, dynamic=True),
    "functionalize": lambda f, _: torch.func.functionalize(f),
}


def every_kind_of_call(x, plan):
    offsets = torch.arange(3, device=x.device) * 2
    index = torch.arange(x.shape[0], device=x.device) // 3
    scaled = redux.map("x * s + t[k]", x=x, s=0.5, t=redux.table(x[0]), k=offsets[:1])
    return (
        redux.sum(x.T, 0) + 1,
        redux.torch.max(x, dim=1).indices,
        redux.torch.var_mean(x, 0, correction=0.5)[0],
        redux.torch.linalg.vector_norm(x, 1),
        redux.stats(x).variance,
        redux.mean(x, 1, where=x != 3),
        redux.sum(scaled),
        redux.norm([x, x[0]], each=True),
        redux.segment_reduce(x, offsets, "max"),
        redux.segment_reduce(x, index=index, count=2),
        redux.segment_reduce(x, index=index, count=2, wait=False)[1],
        redux.sum(x, 0, out=torch.empty_like(x[0])),
        plan(x),
    )


@pytest.mark.parametrize("tracer", TRACERS)
def test_traced_code_sees_each_input(device, tracer):
    x = torch.arange(12.0, device=device).reshape(4, 3)
    plan = redux.Plan(x, "argmin", 0)

    def function(x):
        return every_kind_of_call(x, plan)

    traced = TRACERS[tracer](function, x)
    for given in (x, 20 - x * x):
        assert_close(traced(given), function(given))


def test_the_length_of_a_result_by_key_is_traced(device):
    def function(x):
        return redux.reduce_by_key((x > 1).int(), x)

    compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
    for numbers in ([1.0, 2, 3], [2.0, 1, 2]):
        x = torch.tensor(numbers, device=device)
        assert_close(compiled(x), function(x))


def test_a_size_may_depend_on_the_data(device):
    compiled = torch.compile(lambda x: redux.sum(x[x > 1]), backend="aot_eager", fullgraph=True)
    assert compiled(torch.arange(4.0, device=device)) == 5


def test_forward_mode_is_traced(device):
    x = torch.arange(3.0, device=device)
    _, linear = torch.func.linearize(redux.sumsq, x)
    compiled = torch.compile(torch.func.jacfwd(redux.sumsq), backend="aot_eager", fullgraph=True)
    assert (linear(x).item(), compiled(x).tolist()) == (10, [0, 2, 4])


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_new_scalar_does_not_trace_again(device, backend):
    def scaled(x, s):
        return redux.sum(redux.map("x * s", x=x, s=s), dtype=float)

    counter = CompileCounterWithBackend(backend)
    compiled = torch.compile(scaled, backend=counter, fullgraph=True, dynamic=True)
    x = torch.ones(3, device=device)
    for s in (0.5, 0.1, -7.25):
        assert torch.equal(compiled(x, s), scaled(x, s))
    assert counter.frame_count == 1


def test_a_tracer_that_would_miss_the_call_is_refused(device):
    x = torch.ones(5, device=device)
    with pytest.raises(RuntimeError, match="torch.jit.trace cannot record.*torch.export"):
        torch.jit.trace(Module(redux.sum), x)
    with pytest.raises(TypeError, match=r"torch\.fx\.wrap"):
        torch.fx.symbolic_trace(Module(redux.sum))


def training_step(t, weight, x, offsets):
    hidden = x @ weight
    variance, mean = t.var_mean(hidden, -1, keepdim=True)
    hidden = (hidden - mean) / t.linalg.vector_norm(variance, dim=0)
    losses = t.logsumexp(hidden, 1) - t.max(hidden, 1).values + t.amax(hidden) * t.std(hidden, 0)[0]
    if t is torch:
        pooled = torch.segment_reduce(losses, "mean", offsets=offsets)
    else:
        pooled = redux.segment_reduce(losses, offsets, "mean")
    return t.mean(losses) + t.sum(pooled) + t.var(hidden, correction=0.5)


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_new_batch_size_does_not_trace_again(device, backend):
    counter = CompileCounterWithBackend(backend)
    compiled = torch.compile(training_step, backend=counter, fullgraph=True, dynamic=True)
    torch.manual_seed(0)
    weight = torch.randn(5, 3, device=device, requires_grad=True)
    for batch in (7, 12, 2, 301):
        x, offsets = torch.randn(batch, 5, device=device), torch.tensor([0, batch], device=device)
        ours, theirs = (
            compiled(redux.torch, weight, x, offsets),
            training_step(torch, weight, x, offsets),
        )
        assert_close(ours, theirs)
        assert_close(
            *(torch.autograd.grad(each, weight) for each in (ours, theirs)), atol=1e-4, rtol=1e-3
        )
    assert counter.frame_count == 1


@pytest.mark.skipif(is_scripted(), reason="this needs a GPU")
def test_compiled_code_may_be_a_graph(device):
    def function(x):
        index = torch.arange(x.shape[0], device=device) // 3
        pooled = redux.segment_reduce(x, op="mean", index=index, count=2)  # this one waits
        return redux.torch.var(x, 0) + redux.norm([x, pooled], each=True)[1] + redux.torch.amax(x)

    compiled = torch.compile(function, mode="reduce-overhead", fullgraph=True)
    for _ in range(5):
        x = torch.randn(6, 300, device=device, requires_grad=True)
        ours, theirs = compiled(x), function(x)
        assert_close(ours, theirs)
        assert_close(*(torch.autograd.grad(each.sum(), x) for each in (ours, theirs)))


def test_traced_code_follows_autocast_with_no_gpu():
    def function(x):
        return redux.reduce(x, ("sum", "max"))

    with torch._subclasses.FakeTensorMode():
        x = torch.empty(5, dtype=torch.bfloat16, device="cuda")
        assert [each.dtype for each in function(x)] == [torch.bfloat16] * 2
        torch.set_autocast_enabled("cuda", True)
        try:
            assert [each.dtype for each in function(x)] == [torch.float32, torch.bfloat16]
        finally:
            torch.set_autocast_enabled("cuda", False)


@pytest.mark.skipif(is_scripted(), reason="this needs a GPU")
@pytest.mark.parametrize("way", [lambda f: f, torch.compile], ids=["eager", "compiled"])
def test_gradients_follow_autocast(device, way):
    def function(t, x):
        return t.sum(x), t.linalg.vector_norm(x), t.mean(x), t.linalg.vecdot(x.float(), x / 64)

    x = torch.ones(70_000, dtype=torch.float16, device=device, requires_grad=True)
    with torch.autocast("cuda"):
        ours, theirs = way(function)(redux.torch, x), function(torch, x)
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(sum(each), x) for each in (ours, theirs)))


@pytest.mark.parametrize("layout", [each for each in LAYOUTS if each != "keys"])
def test_vmap_is_one_call(device, layout):
    function = function_of("minmax", {}, layout, putter(device))
    batch = torch.stack([putter(device)(sample(seed)) for seed in range(6)], 1).unflatten(1, (2, 3))
    expected = [function(x) for x in batch.flatten(1, 2).unbind(1)]
    expected = [torch.stack(each).unflatten(0, (2, 3)) for each in zip(*expected, strict=True)]
    mapped = torch.vmap(torch.vmap(function, 1), 1)
    assert_close(mapped(batch), expected)
    assert len(recorded(mapped, batch)) == 1


def test_vmap_takes_any_of_a_calls_arrays(device):
    x = torch.arange(4.0, device=device)
    masks = torch.eye(4, dtype=torch.bool, device=device)[1:]
    offsets = torch.tensor([[0, 2], [1, 4]], device=device)
    for function, batch in [
        (lambda mask: redux.sum(x, where=mask), masks),
        (lambda y: redux.dot(x, y), masks.float()),
        (lambda cuts: redux.segment_reduce(x, cuts), offsets),
        (lambda t: redux.sum(redux.map("t[k]", t=redux.table(t), k=offsets[0])), masks.float()),
        (lambda y: redux.sum([x, y]), masks.float()),
        (redux.sum, x),
    ]:
        assert_close(torch.vmap(function)(batch), torch.stack([function(each) for each in batch]))
