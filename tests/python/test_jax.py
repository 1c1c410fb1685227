"""JAX's transforms."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import redux
from differentiable import LAYOUTS, cases, function_of, sample

TRACEABLE = [each for each in LAYOUTS if each != "keys"]


@pytest.fixture
def wide(jax):
    jax.config.update("jax_enable_x64", True)
    yield jax
    jax.config.update("jax_enable_x64", False)


@pytest.mark.parametrize(("op", "options", "layout"), cases(TRACEABLE))
def test_derivatives_match_differences(wide, op, options, layout):
    from jax.test_util import check_grads

    put = wide.numpy.asarray
    check_grads(wide.jit(function_of(op, options, layout, put)), [put(sample())], order=2, eps=1e-5)


@pytest.mark.parametrize("layout", TRACEABLE)
def test_transforms_nest_in_any_order(wide, layout):
    jax, jnp = wide, wide.numpy
    function = function_of("var", {}, layout, jnp.asarray)

    def loss(x):
        return jnp.sin(function(x)[0]).sum()

    batch = jnp.stack([sample(0), sample(1)], 1)
    expected = jnp.stack([jax.grad(loss)(batch[:, k]) for k in range(2)], 1)
    assert abs(expected).max() > 0.01
    for nested in (
        jax.vmap(jax.grad(loss), 1, 1),
        jax.vmap(jax.jacfwd(loss), 1, 1),
        jax.grad(lambda batch: jax.vmap(jax.jit(loss), 1)(batch).sum()),
        jax.jacfwd(lambda batch: jax.vmap(jax.vmap(loss, 1))(batch[None]).sum()),
    ):
        assert_allclose(jax.jit(nested)(batch), expected, atol=1e-12)


@pytest.mark.parametrize("layout", TRACEABLE)
def test_vmap_is_one_call(jax, layout):
    function = function_of("minmax", {}, layout, jax.numpy.asarray)
    batch = jax.numpy.stack([sample(seed) for seed in range(3)])
    mapped = jax.jit(jax.vmap(function))
    expected = zip(*map(function, batch), strict=True)
    assert_allclose(mapped(batch), [np.stack(each) for each in expected])
    text = mapped.lower(batch).as_text()
    assert text.count("@redux_reduce") == 1
    assert "stablehlo.while" not in text or layout == "each"


def test_vmap_takes_any_of_a_calls_values(jax):
    jnp = jax.numpy
    x = jnp.arange(4, dtype="bfloat16")
    for function, batch in [
        (lambda mask: redux.sum(x, where=mask), jnp.eye(4, dtype=bool)),
        (lambda cuts: redux.segment_reduce(x, cuts), jnp.array([[0, 2], [1, 4]])),
        (lambda s: redux.sum(redux.map("x * s", x=x, s=s)), jnp.full(2, 0.5)),
    ]:
        made, expected = jax.vmap(function)(batch), jnp.stack([function(each) for each in batch])
        assert (made.dtype, made.tolist()) == (expected.dtype, expected.tolist())


def test_ties_share_a_gradient(jax):
    x = jax.numpy.array([1.0, 5.0, 5.0, 0.0])
    assert jax.grad(redux.max)(x).tolist() == [0, 0.5, 0.5, 0]
    assert jax.grad(redux.prod)(x).tolist() == [0, 0, 0, 25]
    assert jax.grad(redux.norm)(0 * x).tolist() == [0] * 4


def test_a_derivative_that_is_not_known_is_an_error(jax):
    x = jax.numpy.array([1.0, 5.0, 0.0])

    def scaled(x, s):
        return redux.sum(redux.map("x * s", x=x, s=s))

    for differentiated in (jax.grad(scaled), jax.grad(scaled, 1), jax.jit(jax.jacfwd(scaled))):
        with pytest.raises(RuntimeError, match=r"no derivative of the map x \* s"):
            differentiated(x, 2.0)
    around = jax.grad(lambda x: x[redux.argmax(x)] * scaled(jax.lax.stop_gradient(x), 2.0))
    assert around(x).tolist() == [0, 12, 0]


@pytest.mark.parametrize("transform", ["none", "jit", "vmap"])
def test_stats_need_no_64_bit_types(jax, transform):
    function = {
        "none": lambda x: redux.stats(x, 1),
        "jit": jax.jit(lambda x: redux.stats(x, 1)),
        "vmap": jax.vmap(redux.stats),
    }[transform]
    stats = function(jax.numpy.array([[1.0, 3.0]]))
    assert [field.item() for field in stats] == [2, 2, 1, 1, 3]
    assert [str(field.dtype) for field in stats] == ["int32"] + ["float32"] * 4
    gradient = jax.grad(lambda x: function(x).variance[0])(jax.numpy.array([[1.0, 3.0]]))
    assert gradient.tolist() == [[-1, 1]]


def sharded(jax, kind):
    mesh = jax.make_mesh((jax.device_count(),), ("d",), (getattr(jax.sharding.AxisType, kind),))
    whole = np.arange(8.0 * mesh.size * 3, dtype="f4").reshape(-1, 3) % 7
    return mesh, whole, jax.device_put(whole, jax.NamedSharding(mesh, jax.P("d")))


@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
def test_under_shard_map_a_call_reduces_its_own_shard(jax, kind):
    mesh, whole, x = sharded(jax, kind)

    def mapped(function):
        return jax.shard_map(function, mesh=mesh, in_specs=jax.P("d"), out_specs=jax.P("d"))

    with jax.set_mesh(mesh):
        for ours in (
            lambda x: redux.var(x, 0, keepdims=True),
            lambda x: redux.stats(x, 0, keepdims=True).variance,
            lambda x: redux.segment_reduce(x, jax.numpy.array([0, 8]), "var"),
            lambda x: redux.var(x, 0, keepdims=True, where=jax.numpy.ones(3, bool)),
        ):
            expected = whole.reshape(-1, 8, 3).var(1)
            assert_allclose(mapped(ours)(x), expected, rtol=1e-6)
            totals = mapped(lambda x, ours=ours: jax.lax.psum(ours(x), "d"))(x)
            assert_allclose(np.asarray(totals)[0], expected.sum(0), rtol=1e-6)
            assert_allclose(
                *(
                    jax.jit(jax.grad(lambda x, f=f: mapped(f)(x).sum()))(x)
                    for f in (ours, lambda x: x.var(0, keepdims=True))
                ),
                atol=1e-6,
            )


@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
def test_a_sharded_array_is_reduced_whole(jax, kind):
    mesh, whole, x = sharded(jax, kind)
    with jax.set_mesh(mesh):
        for axis in (None, 0, 1):
            function = functools.partial(redux.var, axis=axis)
            assert_allclose(function(x), whole.var(axis), rtol=1e-6)
            assert_allclose(jax.jit(function)(x), whole.var(axis), rtol=1e-6)
        assert_allclose(jax.jit(jax.vmap(redux.var))(x), whole.var(1), rtol=1e-6)
        for summed in (
            lambda x: redux.sum(x, 1),
            jax.vmap(redux.sum),
            lambda x: redux.segment_reduce(x, jax.numpy.array([0, 3, len(whole)])),
        ):
            assert_allclose(jax.jit(jax.grad(lambda x, f=summed: f(x).sum()))(x), 1)
        expected = 2 * (whole - whole.mean()) / whole.size
        assert_allclose(jax.jit(jax.grad(redux.var))(x), expected, atol=1e-7)
