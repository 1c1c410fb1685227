"""What becomes of operators, plans and results when they are pickled or copied."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import redux
from backends import Interface, framework, only

HERE = Path(__file__).parent
SUM = (HERE / "../../examples/operators/plain_sum.cu").read_text()


def in_another_process(code, data):
    """There, the first operator that is defined is one that does not compile."""
    start = "import redux, sys; redux.Operator('struct Operator { ? };')\n"
    command = [
        sys.executable,
        "-B",
        "-c",
        f"import sys; sys.path.append({str(HERE)!r})\n{start}{code}",
    ]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def test_a_pickled_operator_runs_itself():
    code = """
import numpy, pickle, backends
x = backends.Interface().put(numpy.ones(5, numpy.float32))
print(redux.reduce(x, pickle.load(sys.stdin.buffer)).item())"""
    assert float(in_another_process(code, pickle.dumps(redux.Operator(SUM)))) == 5


def test_an_exported_jax_program_runs_its_own_operator():
    jax, op = framework("jax"), redux.Operator(SUM)
    checks = [jax.export.DisabledSafetyCheck.custom_call("redux_reduce")]
    export = jax.export.export(jax.jit(lambda x: redux.reduce(x, op)), disabled_checks=checks)
    code = """
import jax
x = jax.numpy.ones(5)
redux.sum(x)
print(jax.export.deserialize(bytearray(sys.stdin.buffer.read())).call(x))"""
    assert float(in_another_process(code, bytes(export(jax.numpy.ones(5)).serialize()))) == 5


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_of_a_result_has_its_own_elements(clone):
    put, x = Interface().put, np.arange(24, dtype=np.float32).reshape(2, 3, 4).copy().T
    result = redux.sum(put(x), 0)
    cloned = clone(result)
    assert cloned.__cuda_array_interface__["data"] != result.__cuda_array_interface__["data"]
    del result
    assert cloned.tolist() == x.sum(0).tolist()
    assert redux.sum(cloned).item() == x.sum()


@only("interface", "torch")
def test_a_plan_can_be_copied_but_not_pickled(gpu):
    x = gpu.put(np.ones(5, np.float32))
    plan = redux.Plan(x)
    assert gpu.get(copy.copy(plan)(x)) == gpu.get(copy.deepcopy(plan)(x)) == 5
    with pytest.raises(TypeError, match="make one in each process"):
        pickle.dumps(plan)
