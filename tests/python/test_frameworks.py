"""What is particular to each framework."""

import subprocess
import sys

import numpy as np
import pytest

import redux
from backends import Torch, framework, only


def test_importing_needs_no_framework():
    code = "import redux, sys; print({'numpy', 'torch', 'cupy', 'jax'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_torch_refuses_host_tensors():
    torch = framework("torch")
    for needs_gradient in (False, True):
        with pytest.raises(TypeError, match=r"'cpu'; move it with x.cuda\(\)"):
            redux.sum(torch.ones(5, requires_grad=needs_gradient))
    with pytest.raises(TypeError, match="resolve_neg"):
        redux.sum(torch.full((5,), 1j, device="cuda").conj().imag)


def test_torch_learns_that_out_was_written():
    torch = framework("torch")
    factor = torch.ones((), device="cuda")
    product = factor * torch.ones((), device="cuda", requires_grad=True)
    redux.sum(torch.ones(5, device="cuda"), out=factor)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()
    with torch.inference_mode():
        out = torch.empty((), device="cuda")
        assert redux.sum(torch.ones(5, device="cuda"), out=out).item() == 5


def test_jax_refuses_what_it_cannot_do():
    jax = framework("jax")
    x = jax.numpy.arange(6.0).reshape(2, 3)
    with pytest.raises(TypeError, match="cannot be `out`"):
        redux.sum(x, 0, out=x[0])
    with pytest.raises(TypeError, match="jax.device_put"):
        redux.sum(jax.device_put(x, jax.devices("cpu")[0]))
    with pytest.raises(ValueError, match=r"broken.cu\(1\)"):
        redux.reduce(x, redux.Operator("struct Operator { ? };", "broken.cu"))


def test_jax_without_64_bits_refuses_an_index_that_may_not_fit():
    jax = framework("jax")
    with pytest.raises(RuntimeError, match="may not fit in i32"):
        redux.argmax(jax.numpy.zeros(2**31 + 1, "int8")).block_until_ready()


def test_a_cupy_graph_keeps_its_temporary_from_the_pool():
    cupy = framework("cupy")
    x = cupy.ones((100, 100), "float32")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        redux.sum(x, 1, out=x[0])  # by way of a result of its own
        graph = stream.end_capture()
        later = [cupy.full(100, 7, "float32") for _ in range(200)]
        graph.launch()
        assert (x[0] == 100).all()
        assert all((each == 7).all() for each in later)


@only("jax")
def test_jax_has_stats_in_64_bits(gpu):
    with gpu.wide(True):
        stats = redux.stats(gpu.put(np.array([1.0, 3.0])))
        assert [field.item() for field in stats] == [2, 2, 1, 1, 3]


def test_numba_gets_its_own_kind_back():
    cuda = framework("numba.cuda")
    result = redux.sum(cuda.to_device(np.ones((3, 4))), 1)
    assert result.copy_to_host().tolist() == [4, 4, 4]


@only("interface")
def test_any_framework_can_take_a_result(gpu):
    torch, cupy = framework("torch"), framework("cupy")
    result = redux.sum(gpu.put(np.ones((2, 3), np.float32)), 1)
    assert torch.from_dlpack(result).tolist() == cupy.asarray(result).tolist() == [3, 3]


def test_dlpack_alone_takes_another_frameworks_memory():
    torch = framework("torch")

    class Wrapper:
        x = torch.arange(6, dtype=torch.bfloat16, device="cuda").reshape(2, 3).T
        __dlpack__, __dlpack_device__ = x.__dlpack__, x.__dlpack_device__

    assert torch.from_dlpack(redux.max(Wrapper(), 1)).tolist() == [3, 4, 5]


@only("interface")
def test_a_result_may_be_freed_during_a_capture(gpu):
    torch = Torch()
    results = [redux.sum(gpu.put(np.ones(3, np.float32)))]
    x = torch.put(np.ones(5, np.float32))
    total, replay = torch.capture(lambda: results.clear() or redux.sum(x))
    replay()
    assert total.item() == 5


def test_torch_does_without_its_private_functions():
    torch = framework("torch")
    from redux._frameworks import torch as ours

    assert ours._shortcut("no.such_function", ours._public_empty) is ours._public_empty
    made = ours._public_empty((2, 3), (3, 1), torch.int8)
    assert (made.shape, made.dtype, made.is_cuda) == ((2, 3), torch.int8, True)
    with torch.cuda.stream(torch.cuda.Stream()):
        assert ours._public_stream(0) == ours.FRAMEWORK.current_stream(0) != 0
