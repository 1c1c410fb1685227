"""Tuning from Python."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from redux import _tables, _tuner
from redux._axes import Axis
from redux._diversion import Directly
from redux._dtypes import dtype_of, refuse_ambiguous
from redux._errors import Error
from redux._launch import Launch
from redux._map_calls import Arguments
from redux._map_launch import MapLaunch
from redux._map_recipes import Request, make_map_recipe
from redux._map_runs import MapRuns
from redux._maps import COMPOUND
from redux._modes import Mode, mode_of
from redux._operators import Op, Operator, op_of, ops_of
from redux._plans import recipe_for

Ops = str | Operator | Iterable[str | Operator]


def tune(
    x: Any = None,
    op: Ops = "sum",
    axis: Axis = None,
    *,
    result_dtype: Any = None,
    mode: Mode = None,
    exact: bool = False,
    ord: float = 2,
    where: Any = None,
    each: bool = False,
    db: str | os.PathLike[str] | None = None,
    quiet: bool = False,
    **flags: Any,
) -> list[dict[str, Any]]:
    """Tunes on this machine's GPU, stores the winners, and makes later calls use them.

        redux.tune(x, "argmax", axis=1)    # for the calls on arrays like this one
        redux.tune(op=["sum", "max"], dtypes=[torch.float16], sizes="1e3..1e9", budget="60s")

    With a map, a list or `where`, several operators are tuned as one call, as `reduce` takes them.
    `result_dtype` is the `dtype` of the calls on `x`. Any other keyword is a flag of redux-tune; a
    list stands for a list with commas. The winners go to `db`, or else to the default database.
    Gives the results of `redux-tune --json`.
    """
    if "dtype" in flags or (x is None and result_dtype is not None):
        raise TypeError("give `dtypes` for inputs, or `result_dtype` for the calls on an array")
    if x is None and ord != 2:
        raise TypeError("to tune a norm of another order, pass an array like those of your calls")
    _check_dtypes(flags.get("dtypes"))
    chosen = [op] if isinstance(op, str | Operator) else list(op)
    mode = mode_of(mode, exact)
    # The winners are for this program's calls.
    flags["mode"] = mode or os.environ.get("REDUX_MODE") or None
    shared = [*_flags(flags), *(() if db is None else (f"--db={os.fspath(db)}",))]

    def runs_with_files_in(folder: str) -> list[list[str]]:
        if x is None:
            along = _flags({"axis": axis})
            return [[*_op_flags([op_of(one) for one in chosen], Path(folder)), *along, *shared]]
        if type(x) in COMPOUND or where is not None or each:
            request = Request(ops_of(chosen), axis, result_dtype, mode=mode, ord=ord, each=each)
            return [[*_run_for_map(x, where, request, folder), *shared]]
        requests = [Request(op_of(one), axis, result_dtype, mode=mode, ord=ord) for one in chosen]
        return [[*_run_for(x, request, folder), *shared] for request in requests]

    try:
        with tempfile.TemporaryDirectory() as folder:
            runs = runs_with_files_in(folder)
            results = [row for run in runs for row in _rows(_tuner.run(run, quiet))]
    except Error as error:
        if not _tuner.is_shut_out(error):
            raise
        # The operators' files must outlast this process.
        command = _tuner.shell_command(runs_with_files_in(tempfile.gettempdir()))
        raise Error(
            "the GPU is in exclusive-process mode, so the tuner, a process of its own, cannot use "
            f"it while this or another process does; once the GPU is free, run:\n{command}",
            error.status,
        ) from None
    if db is None:
        _tables.refresh()
    elif os.path.exists(db):
        _tables.load(db)
    return results


def _rows(output: dict[str, Any]) -> list[dict[str, Any]]:
    """Its one list: of results, or for a dry run of problems or families."""
    (rows,) = (value for value in output.values() if isinstance(value, list))
    return rows


def _check_dtypes(given: Any) -> None:
    """Text goes to redux-tune as it is, so that it may be "every" or "f32:f64"."""
    for each in given if isinstance(given, list | tuple) else [given]:
        for name in re.findall(r"\w+", each) if isinstance(each, str) else ():
            refuse_ambiguous(name)


def _run_for(x: Any, request: Request, folder: str) -> list[str]:
    launch = recipe_for(x, request).launch
    return [*_op_flags([launch.job.op], Path(folder)), *_problem_flags(launch, launch.runs)]


def _run_for_map(x: Any, where: Any, request: Request, folder: str) -> list[str]:
    with Directly():
        key = Arguments.like(x, where, request).key(None, None, request)
    launch = make_map_recipe(*key).launch
    problem = _problem_flags(launch, launch.sources.runs)
    if launch.sources.is_plain(launch.jobs):
        return [
            *_op_flags([launch.jobs[0].op], Path(folder)),
            *problem,
            f"--dtypes={launch.call.labels()[0]}",
        ]
    own = [job.op for job in launch.jobs if job.op.source is not None]
    files = _op_flags(own, Path(folder)) if own else ()
    return [*files, f"--map={launch.call.text()}", *problem]


def _problem_flags(launch: Launch | MapLaunch, runs: MapRuns) -> Iterator[str]:
    if 0 in runs.inputs[0].shape:
        raise ValueError("an array with no elements has nothing to tune")
    dtypes, shape, _ = launch.call.labels()
    problem = {
        "device": launch.device,
        "dtypes": dtypes if isinstance(launch, Launch) else None,
        "sizes" if shape[0].isdigit() else "shapes": shape,
    }
    return _flags(problem)


def _op_flags(ops: list[Op], folder: Path) -> Iterator[str]:
    if not ops:
        raise ValueError("name at least one operator")
    yield from _flags({"ops": [op.tuners_name for op in ops if op.source is None] or None})
    for op in ops:
        if op.source is not None:
            file = Path(
                tempfile.mkdtemp(prefix="redux-", dir=folder), Path(op.name).name or "operator.cu"
            )
            file.write_text(op.source, encoding="utf-8")
            yield f"--op-file={file}"


def _flags(flags: dict[str, Any]) -> Iterator[str]:
    for name, value in flags.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            yield flag
        elif value is not None and value is not False:
            is_list = isinstance(value, list | range) or (
                isinstance(value, tuple) and name != "shapes"
            )
            yield f"{flag}={','.join(_text(name, each) for each in (value if is_list else [value]))}"


def _text(flag: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if flag == "dtypes":
        return dtype_of(value).label
    if flag in ("budget", "timeout"):
        # The tuner refuses three decimals, which could be thousands.
        return f"{value}0s" if re.fullmatch(r"\d+\.\d{3}", str(value)) else f"{value}s"
    if isinstance(value, tuple | list):
        return "x".join(map(str, value))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
