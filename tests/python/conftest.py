"""The tests run on a GPU, or over the scripted driver, where the frameworks' own are skipped."""

import contextlib
import os

import pytest

import on_host
from backends import BACKENDS, has_gpu, is_scripted

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")


def pytest_sessionstart(session):
    if not has_gpu():
        is_required = os.environ.get("REDUX_REQUIRE_GPU", "0") not in ("", "0")
        pytest.exit("there is no GPU", returncode=1 if is_required else 77)


@pytest.fixture
def device():
    """For PyTorch's tensors: the GPU, or else the host in its place."""
    pytest.importorskip("torch")
    if not is_scripted():
        yield "cuda"
        return
    with on_host.torch_on_host():
        yield "cpu"


@pytest.fixture
def jax():
    """With its arrays on the GPU, or else on four devices of the host in its place."""
    module = pytest.importorskip("jax")
    with on_host.jax_on_host() if is_scripted() else contextlib.nullcontext():
        yield module


@pytest.fixture(params=BACKENDS)
def gpu(request):
    """Each kind of array in turn. A test may name some with `backends.only`."""
    return BACKENDS[request.param]()
