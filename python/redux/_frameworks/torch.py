"""PyTorch's tensors."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import is_autocast_enabled, is_grad_enabled
from torch._C import _are_functorch_transforms_active, _is_tracing
from torch.autograd import forward_ad
from torch.autograd.graph import increment_version
from torch.utils import _python_dispatch

from redux._diversion import divert, is_direct
from redux._dtypes import FLOAT32, Dtype, dtype_of
from redux._frameworks import torch_refusals
from redux._frameworks.base import Signature, Signatures, not_on_gpu
from redux._frameworks.eager import Eager
from redux._operators import Op
from redux._spec import Ints, Spec

HALVES = frozenset((torch.float16, torch.bfloat16))

# Autocast gives float32 from PyTorch's sum, prod, logsumexp and norms, but not from its nansum.
_AUTOCAST = frozenset(
    "sum prod asum sumsq norm logsumexp nanprod nanasum nansumsq nannorm nanlogsumexp".split()
)

_dtype_of = functools.cache(dtype_of)

_Tensor = torch.Tensor
_Guards = torch._C._dynamo.guards.TensorGuards
_MOST_LISTS = 32  # whose signatures are kept


def is_autocast(op: Op) -> bool:
    """Whether its result of 16-bit floats is float32 under autocast."""
    return op.name in _AUTOCAST and op.source is None


def has_tangent(x: Any) -> bool:
    """There is only one level. Code that torch.compile has traced enters it behind Python's back."""
    return not x.is_inference() and forward_ad.unpack_dual(x, level=0).tangent is not None


def is_traced() -> bool:
    """By a dispatch mode, a transform of torch.func, or torch.jit.trace."""
    return bool(
        _python_dispatch._is_in_torch_dispatch_mode
        or _are_functorch_transforms_active()
        or _is_tracing()
    )


def _public_stream(device: int) -> int:
    return int(torch.cuda.current_stream(device).cuda_stream)


def _public_empty(shape: Ints, strides: Ints, dtype: Any) -> Any:
    return torch.empty_strided(shape, strides, dtype=dtype, device="cuda")


def _shortcut(name: str, public: Callable[..., Any]) -> Callable[..., Any]:
    """One that PyTorch's own compiler uses. Each public way costs a microsecond or more."""
    try:
        found: Callable[..., Any] = operator.attrgetter(name)(torch._C)
    except AttributeError:
        return public
    return found


class Torch(Eager):
    name = "PyTorch tensors"

    def __init__(self) -> None:
        self.address = torch.Tensor.data_ptr
        self.using_device = torch.cuda.device
        self.current_device = _shortcut("_cuda_getDevice", torch.cuda.current_device)
        self.current_stream = _shortcut("_cuda_getCurrentRawStream", _public_stream)
        self._empty = _shortcut("_dynamo.guards._empty_strided_cuda", _public_empty)
        self._recent_lists: tuple[tuple[tuple[int, bool], Any, Signatures], ...] = ()

    @functools.cached_property
    def has_several_gpus(self) -> bool:  # type: ignore[override]
        # Not sooner: the count can change until PyTorch has started CUDA.
        return bool(torch.cuda.device_count() > 1)

    def signature(self, x: Any, is_first: bool) -> Signature:
        dtype, shape = x.dtype, x.shape
        # Asking PyTorch is slow. Under torch.jit.trace, a size is a tensor; and a tensor of
        # torch.func has no address, so check_kind() diverts its call once that has failed.
        if is_first and (
            _python_dispatch._is_in_torch_dispatch_mode
            or (type(shape[0]) is not int if shape else _is_tracing())
        ):
            divert()
        if (x.requires_grad and is_grad_enabled()) or (
            forward_ad._current_level >= 0 and not is_direct() and has_tangent(x)
        ):
            divert()
        autocasts = is_first and dtype in HALVES and is_autocast_enabled()
        return dtype, shape, x.stride(), x.get_device(), x.is_neg(), autocasts

    def signatures(self, arrays: Sequence[Any]) -> Signatures:
        """A training loop passes the same kinds of tensor at each step, and torch.compile's guards
        tell that in a fifth of the time that it takes to describe them."""
        if is_traced():
            divert()
        if forward_ad._current_level >= 0 or is_autocast_enabled():
            return super().signatures(arrays)
        occasion = len(arrays), is_grad_enabled() and not is_direct()
        for seen_on, guards, signatures in self._recent_lists:
            if seen_on == occasion and guards.check(*arrays):
                return signatures
        signatures = super().signatures(arrays)
        guards = _Guards(*arrays, dynamic_dims_sizes=None, dynamic_dims_strides=None)
        self._recent_lists = (occasion, guards, signatures), *self._recent_lists[: _MOST_LISTS - 1]
        return signatures

    def describe(self, signature: Signature) -> tuple[Spec, int]:
        dtype, shape, strides, device, is_negated, _ = signature
        if device < 0 or torch.version.cuda is None:
            raise not_on_gpu("a tensor on another device", "move it with x.cuda()")
        if is_negated:
            raise TypeError("this view's sign is not yet applied; pass x.resolve_neg()")
        return Spec(_dtype_of(dtype), tuple(shape), strides), device

    def check_class(self, kind: type) -> None:
        torch_refusals.check_class(kind)

    def check_kind(self, x: Any) -> None:
        if _are_functorch_transforms_active():
            divert()
        torch_refusals.check_kind(x)

    def cast(self, op: Op, signature: Signature) -> Dtype | None:
        return FLOAT32 if signature[-1] and is_autocast(op) else None

    def allocator(self, spec: Spec) -> Callable[[], Any]:
        dtype, shape, strides = spec
        return functools.partial(self._empty, shape, strides, getattr(torch, dtype.name))

    def locator(self, spec: Spec) -> Callable[[Any], int]:
        """A storage can shrink under its tensors, and libredux sees only PyTorch's whole pool."""
        itemsize, needed = spec.dtype.itemsize, spec.span().stop

        def locate(x: Any) -> int:
            if x.untyped_storage().nbytes() - itemsize * x.storage_offset() < needed:
                raise torch_refusals.outgrows_storage(x)
            return x.data_ptr()  # type: ignore[no-any-return]

        return locate if needed else self.address

    def locator_of_all(self, specs: list[Spec]) -> Callable[[list[Any]], list[int]]:
        locators = [self.locator(spec) for spec in specs]

        def locate_in_turn(arrays: list[Any]) -> list[int]:
            return [locate(x) for locate, x in zip(locators, arrays, strict=True)]

        itemsizes = [spec.dtype.itemsize for spec in specs]
        needed = [spec.span().stop for spec in specs]

        def locate_at_once(arrays: list[Any]) -> list[int]:
            sizes = map(torch.UntypedStorage.nbytes, map(_Tensor.untyped_storage, arrays))
            skipped = map(operator.mul, itemsizes, map(_Tensor.storage_offset, arrays))
            if any(map(operator.lt, map(operator.sub, sizes, skipped), needed)):
                return locate_in_turn(arrays)
            return [*map(self.address, arrays)]

        return locate_at_once if len(specs) > 8 else locate_in_turn

    def copy(self, array: Any) -> Any:
        return array.clone()

    # So that a backward pass that saved it fails, rather than uses the new values.
    note_write = staticmethod(increment_version)

    def assign(self, out: Any, result: Any) -> Any:
        return out.copy_(result)

    def fields(self, stats: Any) -> list[Any]:
        return [stats.view(torch.int64)[..., 0], *stats.unbind(-1)[1:]]


FRAMEWORK = Torch()
