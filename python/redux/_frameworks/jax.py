"""JAX's arrays. A launch is an XLA custom call, so it runs on XLA's stream, and under `jax.jit`."""

import functools
from typing import Any

import jax
import jax.numpy as jnp

from redux import _native
from redux._diversion import divert
from redux._dtypes import FLOAT64, INT64, Dtype, dtype_of
from redux._frameworks.base import Framework, MapRun, Run, Signature, not_on_gpu
from redux._launch import STATS_FIELDS, Launch
from redux._map_launch import MapLaunch
from redux._spec import Spec

_TARGET = "redux_reduce"
jax.ffi.register_ffi_target(_TARGET, _native.xla_handler(), platform="CUDA")

NO_OUT = "a JAX array cannot be changed, so it cannot be `out`"


def _custom_call(results: list[Spec]) -> Any:
    shapes = [jax.ShapeDtypeStruct(each.shape, jnp.dtype(each.dtype.name)) for each in results]
    call = jax.ffi.ffi_call(_TARGET, shapes)

    def with_all_dtypes(*inputs: Any, request: str | bytes) -> Any:
        """Only the records of `stats` have 64 bits where JAX's arrays do not."""
        with jax.enable_x64(True):
            return call(*inputs, request=request)

    return with_all_dtypes


class Jax(Framework):
    name = "JAX arrays"
    scalar_role = "device_scalar"  # a number in the program itself would make XLA compile it again

    def signature(self, x: Any, is_first: bool) -> Signature:
        if is_traced := isinstance(x, jax.core.Tracer):
            divert()
        devices = None if is_traced else frozenset(x.devices())
        return x.dtype, x.shape, devices, jax.config.jax_enable_x64

    def describe(self, signature: Signature) -> tuple[Spec, int]:
        dtype, shape, devices, _ = signature
        device = min(devices or jax.local_devices(), key=lambda each: int(each.id))
        if device.platform not in ("gpu", "cuda"):
            raise not_on_gpu(f"an array on {device}", "move it with jax.device_put")
        # XLA gives a custom call its operands in row-major order.
        return Spec.dense(dtype_of(dtype), shape), device.local_hardware_id

    def nearest(self, dtype: Dtype) -> Dtype:
        return dtype_of(jax.dtypes.canonicalize_dtype(dtype.name))

    def runner(self, launch: Launch) -> Run:
        call, op = _custom_call(launch.results), launch.job.op
        request = launch.call.for_xla(op.name, op.source or "")

        compiled = jax.jit(functools.partial(call, request=request))

        def run(x: Any, other: Any, out: Any) -> Any:
            if out is not None:
                raise TypeError(NO_OUT)
            made = compiled(x) if other is None else compiled(x, other)
            return made[0] if len(made) == 1 else tuple(made)

        return run

    def map_runner(self, launch: MapLaunch) -> MapRun:
        call = _custom_call(launch.results)

        def traced(arrays: list[Any], scalars: list[Any]) -> Any:
            inputs, numbers, place = list(arrays), iter(scalars), 0
            for operand in launch.sources.operands:
                if operand.is_number:
                    inputs.insert(place, jnp.asarray(next(numbers), operand.spec.dtype.name))
                place += len(operand.items) or 1
            return call(*inputs, request=launch.description)

        compiled = jax.jit(traced)

        def run(arrays: list[Any], scalars: list[Any], out: Any) -> Any:
            if out is not None:
                raise TypeError(NO_OUT)
            return compiled(arrays, scalars)

        return run

    def scalar_dtype(self, x: Any) -> Dtype | None:
        """Under `jax.jit`, a Python number is traced as such an array."""
        if x.shape or not x.weak_type:
            return None
        if isinstance(x, jax.core.Tracer):
            divert()
        return FLOAT64 if jnp.issubdtype(x.dtype, jnp.floating) else INT64

    def number_in(self, count: Any) -> int:
        if isinstance(count, jax.core.Tracer):
            raise TypeError(
                "the results' length depends on the keys, so reduce_by_key cannot be traced; "
                "use segment_reduce with an index and a count"
            )
        return int(count)

    def assign(self, out: Any, result: Any) -> Any:
        raise TypeError(NO_OUT)

    def fields(self, stats: Any) -> list[Any]:
        whole, real = self.nearest(INT64).name, self.nearest(FLOAT64).name
        with jax.enable_x64(True):
            count = jax.lax.bitcast_convert_type(stats[..., 0], jnp.int64)
            count = jnp.where(count > jnp.iinfo(whole).max, -1, count).astype(whole)
            return [count, *(stats[..., i].astype(real) for i in range(1, STATS_FIELDS))]


FRAMEWORK = Jax()
