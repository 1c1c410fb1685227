"""Runs the reduction samples of the installed PyTorch's OpInfo database through redux.torch.

    python3 tests/python/opinfo.py [NAME...]

It takes each ReductionOpInfo, and each other entry that redux.torch has a function for, in every
dtype that both libraries have. A sample passes if its results have PyTorch's types, shapes, strides
and values, and in float64 its gradients too. A value may instead be PyTorch's for the same input in
float64, since redux rounds less. The status is 1 if any sample is wrong, or over 2% are refused.
"""

import argparse
import collections
import functools
import multiprocessing
import operator
import os
import sys
import warnings

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo.core import ReductionOpInfo
from torch.utils._pytree import tree_leaves, tree_map

import redux.torch
from redux._dtypes import DTYPES


def our_function(info):
    return operator.attrgetter(info.name)(redux.torch)


def is_reduction(info):
    try:
        return isinstance(info, ReductionOpInfo) or bool(our_function(info))
    except AttributeError:
        return False


ENTRIES = {
    info.full_name: info
    for info in op_db
    if is_reduction(info) and info.variant_test_name != "binary"
}


def call(function, sample, convert=lambda x: x):
    first, arguments, keywords = tree_map(convert, (sample.input, sample.args, sample.kwargs))
    return function(first, *arguments, **keywords)


def widened(x):
    if isinstance(x, torch.dtype):
        return torch.float64 if x.is_floating_point else x
    return x.double() if isinstance(x, torch.Tensor) and x.is_floating_point() else x


def defined_by(info, sample):
    """torch.masked leaves the result of a run with no element shown undefined."""
    if info.name.startswith("masked.") and sample.kwargs.get("mask") is not None:
        shown = call(functools.partial(torch.masked._ops._output_mask, info.op), sample)
        return lambda x: torch.where(shown, x, torch.zeros_like(x))
    return lambda x: x


def check(info, sample, ours, theirs):
    assert type(ours) is type(theirs), f"a {type(ours)}, not a {type(theirs)}"
    ours, theirs, defined = tree_leaves(ours), tree_leaves(theirs), defined_by(info, sample)
    for place, (mine, its) in enumerate(zip(ours, theirs, strict=True)):
        assert (mine.dtype, mine.shape) == (its.dtype, its.shape), f"{mine!r}, not {its!r}"
        assert mine.is_contiguous() or not its.is_contiguous(), f"strides of {mine.stride()}"
        try:
            torch.testing.assert_close(defined(mine), defined(its), equal_nan=True)
        except AssertionError:
            exact = tree_leaves(call(info.op, sample, widened))[place].to(its.dtype)
            torch.testing.assert_close(defined(mine), defined(exact), equal_nan=True)

    if any(each.requires_grad for each in theirs) and info.supports_autograd:
        gradients = [
            torch.autograd.grad(
                sum(defined(x).sum() for x in results if x.is_floating_point()),
                sample.input,
                materialize_grads=True,
            )[0]
            for results in (ours, theirs)
        ]
        # Where a result is not finite, or a mask hides an element, PyTorch's may be NaN by chance.
        is_judged = gradients[1].isfinite()
        torch.testing.assert_close(*(each[is_judged] for each in gradients))


def outcomes(job, device="cuda"):
    """For each sample that PyTorch itself takes: its entry, its outcome, and the reason."""
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    info, dtype = ENTRIES[job[0]], job[1]
    needs_gradient = dtype == torch.float64 and info.supports_autograd
    found = []
    for sample in info.sample_inputs(device, dtype, requires_grad=needs_gradient):
        try:
            theirs = call(info.op, sample)
        except (RuntimeError, TypeError, ValueError, IndexError):
            continue
        try:
            ours = call(our_function(info), sample)
        except (AttributeError, TypeError, ValueError, IndexError) as error:
            found.append((job[0], "refused", str(error)))
            continue
        try:
            check(info, sample, ours, theirs)
            found.append((job[0], "passed", ""))
        except AssertionError as error:
            found.append((job[0], "wrong", f"{sample.summary()}: {error}"))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="only these entries, such as amax or masked.sum")
    names = parser.parse_args().names or ENTRIES
    dtypes = [getattr(torch, dtype.name) for dtype in DTYPES]
    jobs = [(n, d) for d in dtypes for n in names if ENTRIES[n].supports_dtype(d, "cuda")]
    # Nearly all the time goes to compiling kernels.
    with multiprocessing.get_context("forkserver").Pool(os.cpu_count()) as pool:
        found = [each for some in pool.imap_unordered(outcomes, jobs) for each in some]

    for (name, outcome, reason), count in sorted(collections.Counter(found).items()):
        if outcome != "passed":
            print(f"{name}: {count} {outcome}: {reason}")
    counts = collections.Counter(outcome for _, outcome, _ in found)
    print(
        f"PyTorch {torch.__version__}, {len(names)} entries, {len(found)} samples: "
        f"{counts['passed'] / len(found):.2%} passed, {counts['refused']} refused, "
        f"{counts['wrong']} wrong"
    )
    return int(counts["wrong"] > 0 or counts["refused"] > 0.02 * len(found))


if __name__ == "__main__":
    sys.exit(main())
