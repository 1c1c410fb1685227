"""Prints one GPU's tables for docs/performance.md, from the parts that measure.sh has run.

python3 bench/suite/tables.py results
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import geometric_mean

from results import Record, Results, grouped, loses_to_cub, size_label, where

Rows = Iterator[list[str]]  # the first is the heading


def family(record: Record) -> str:
    return f"{record['op']} {record['dtype']}"


def case_label(record: Record) -> str:
    if "layout" in record:
        return f"{family(record)}, {record['layout']} of {record['lengths']}"
    return f"{family(record)}, {record.get('shape') or size_label(record['size'])}"


def gain(point: Record) -> float:
    return float(point.get("peer_us") or point["cub_us"]) / float(point["redux_us"])


def mean_and_least(values: Iterable[float], form: str = ".2f") -> str:
    listed = list(values)
    return f"{geometric_mean(listed):{form}} ({min(listed):{form}})"


def cross(
    records: list[Record],
    row: Callable[[Record], str],
    column: Callable[[Record], str],
    cell: Callable[[list[Record]], str],
) -> Rows:
    columns = list(grouped(records, column))
    yield ["", *columns]
    for label, members in grouped(records, row).items():
        cells = grouped(members, column)
        yield [label, *(cell(cells[name]) if name in cells else "" for name in columns)]


def against_cub(results: Results) -> Rows:
    return cross(
        results.flat("sums", "argmax"),
        family,
        lambda point: point["method"],
        lambda points: f"{geometric_mean(map(gain, points)):.2f}",
    )


def sum_of_f32(results: Results) -> Rows:
    points = where(results.flat("sums"), dtype="f32", method="after-kernel")
    yield ["elements", *(size_label(point["size"]) for point in points)]
    for name, key in (("redux", "redux_us"), ("CUB", "peer_us")):
        yield [name, *(f"{point[key]:.{2 if point[key] < 10 else 1}f}" for point in points)]


def special_inputs(results: Results) -> Rows:
    points = results.flat("offsets")
    pairs = list(zip(where(points, offset=0), where(points, offset=1), strict=True))
    [produced] = results.flat("produced")
    keys = ("redux_us", "peer_us")
    yield ["", "redux", "CUB"]
    costs = (max(off[key] / aligned[key] for aligned, off in pairs) - 1 for key in keys)
    yield ["the most that an offset costs", *(f"{cost:.1%}" for cost in costs)]
    yield ["produced, µs", *(f"{produced[key]:.1f}" for key in keys)]


def operators(results: Results) -> Rows:
    points = where(results.flat("operators"), method="after-kernel")
    torch = {op: list(map(float, gains)) for op, *gains in results.words("operators-torch")}

    def rate(op: str, size: int) -> float:
        [point] = where(points, op=op, size=size)
        return flat_bytes(point) / float(point["redux_us"])

    yield ["", "rate at 1e8", "at 1e9", "CUB, `after-kernel`", "PyTorch, `graph`"]
    for op, own in grouped(points, lambda point: point["op"]).items():
        shares = (f"{rate(op, size) / rate('sum', size):.1%}" for size in (10**8, 10**9))
        yield [op, *shares, mean_and_least(map(gain, own)), mean_and_least(torch[op])]


def other_peers(results: Results) -> Rows:
    yield ["", "the peer's time over ours"]
    yield ["bitwise, against CUB", mean_and_least(map(gain, results.flat("bitwise")))]
    for op, points in grouped(results.flat("cublas"), lambda point: point["op"]).items():
        yield [f"{op}, against cuBLAS", mean_and_least(map(gain, points))]


def exact_sums(results: Results) -> Rows:
    wide = [point | {"dtype": point["dtype"] + ", wide"} for point in results.flat("exact-wide")]
    return cross(
        sorted(results.flat("exact") + wide, key=lambda point: point["dtype"]),
        lambda point: point["dtype"],
        lambda point: size_label(point["size"]),
        lambda points: f"{1 / gain(points[0]):.2f}",
    )


def kind_of_runs(point: Record) -> str:
    if point["layout"] != "segments":
        return str(point["layout"])
    return "equal segments" if point["lengths"].isdigit() else point["lengths"].partition(",")[0]


def shape_rates(results: Results) -> Rows:
    return cross(
        results.shaped("shapes"),
        kind_of_runs,
        family,
        lambda points: mean_and_least((point["rate"] for point in points), ".0%"),
    )


def kind_for_cub(point: Record) -> str:
    if point["layout"] == "rows":
        return "rows, CUB"
    return "equal segments, CUB" if point["lengths"].isdigit() else "ragged segments, CUB"


def shapes_against_peers(results: Results) -> Rows:
    cub = [
        point | {"gain": gain(point), "kind": kind_for_cub(point)}
        for point in results.shaped("shapes")
        if point["cub_us"]
    ]
    torch = [
        point | {"kind": f"{point['layout']}, PyTorch"}
        for point in results.shaped_against_torch("shapes")
    ]
    return cross(
        cub + torch,
        lambda point: point["kind"],
        family,
        lambda points: mean_and_least(point["gain"] for point in points),
    )


def small_shapes(results: Results) -> Rows:
    def span(points: list[Record]) -> str:
        gains = [point["gain"] for point in points]
        return f"{min(gains):.1f} to {max(gains):.1f}"

    points = results.shaped_against_torch("small")
    return cross(points, lambda point: point["layout"], lambda point: point["shape"], span)


def segments_against_cub(results: Results) -> Rows:
    points = results.shaped("shapes", "few-segments")
    yield ["elements", "lengths", "redux", "CUB", "its route", "CUB's time over ours"]
    for point in where(points, op="sum", dtype="f32", layout="segments"):
        case = str(point["size"]), point["lengths"]
        times = (f"{point[key]:.1f}" for key in ("redux_us", "cub_us"))
        yield [*case, *times, point["cub_route"], f"{gain(point):.2f}"]


def shapes_that_cub_wins(results: Results) -> Rows:
    tuned = results.shaped("shapes-tuned", "few-segments-tuned")
    yield ["", "elements", "CUB's time over ours, untuned", "tuned"]
    for point in filter(loses_to_cub, results.shaped("shapes", "few-segments")):
        case = {key: point[key] for key in ("op", "dtype", "layout", "lengths", "size")}
        [again] = where(tuned, **case)
        yield [case_label(point), str(point["size"]), f"{gain(point):.2f}", f"{gain(again):.2f}"]


def flat_cases_that_cub_wins(results: Results) -> Rows:
    yield ["", "method", "CUB's time over ours"]
    for point in sorted(results.flat("sums", "argmax", "operators", "bitwise"), key=gain):
        if gain(point) < 1:
            yield [case_label(point), point["method"], f"{gain(point):.3f}"]


def flat_bytes(point: Record) -> int:
    inputs = 2 if point["op"] == "dot" else 1
    return inputs * int(point["size"]) * int(point["dtype"][1:]) // 8


def furthest(points: list[Record], flat: list[Record], peak_gbs: float, count: int) -> Rows:
    """For each method. The floor is the flat time at 1e3, plus the bytes over the peak rate."""

    def over_floor(point: Record) -> float:
        alike = {key: point[key] for key in ("op", "dtype", "method")}
        least_us = where(flat, size=1000, **alike)[0]["redux_us"]
        moved = point["bytes"] if "layout" in point else flat_bytes(point)
        return float(point["redux_us"] / (least_us + moved / peak_gbs / 1e3))

    yield ["", "method", "µs", "over the floor"]
    for method, timed in grouped(points, lambda point: point["method"]).items():
        for point in sorted(timed, key=over_floor, reverse=True)[:count]:
            times = f"{point['redux_us']:.3g}", f"{over_floor(point):.2f}"
            yield [case_label(point), method, *times]


def furthest_flat_cases(results: Results) -> Rows:
    flat = results.flat("sums", "argmax", "operators")
    return furthest(flat, flat, results.gpu()["peak_gbs"], count=1)


def furthest_shapes(results: Results) -> Rows:
    flat = results.flat("sums", "argmax")
    return furthest(results.shaped("shapes"), flat, results.gpu()["peak_gbs"], count=5)


def from_python(results: Results) -> Rows:
    by_size = [words for words in results.words("python") if words[0][0].isdigit()]
    sizes, *times = zip(*by_size, strict=True)
    names = ["plan", "redux.sum(tensor)", "torch.sum", "redux.sum(array)", "cupy.sum"]
    yield ["elements", *sizes]
    for name, row in zip(names, times, strict=True):
        yield [name, *(f"{float(time):.1f}" for time in row)]


def default_tuning(results: Results) -> Rows:
    tuned = results.tuned("default")
    trials = sum(result["trial_count"] for result in tuned)
    yield ["seconds", "problems", "trials"]
    yield [f"{results.json('default')['seconds']:.1f}", str(len(tuned)), str(trials)]


def lags(groups: dict[str, list[Record]], behind: str) -> Rows:
    """How much slower the runtime's earlier choice was than the time under that key."""

    def lag(result: Record) -> float:
        return float(result["previous_us"] / result[behind] - 1)

    yield ["problems", "geometric mean", "over 10%", "worst"]
    for label, tuned in groups.items():
        worst = max(tuned, key=lag)
        yield [
            label,
            f"{geometric_mean(1 + lag(result) for result in tuned) - 1:.1%}",
            f"{sum(lag(result) > 0.1 for result in tuned)} of {len(tuned)}",
            f"{lag(worst):.1%}, for {case_label(worst)}",
        ]


def checks_of_the_search(results: Results) -> Rows:
    names = ("random-configs", "between-sizes")
    return lags({name: results.tuned(name) for name in names}, behind="fastest_us")


def untuned_default_run(results: Results) -> Rows:
    return lags({"default": results.tuned("default")}, behind="time_us")


def untuned_others(results: Results) -> Rows:
    return lags({"borrowed": results.tuned("borrowed")}, behind="time_us")


TABLES = [
    *(against_cub, sum_of_f32, special_inputs, operators, other_peers, exact_sums),
    *(shape_rates, shapes_against_peers, small_shapes, segments_against_cub, shapes_that_cub_wins),
    *(flat_cases_that_cub_wins, furthest_flat_cases, furthest_shapes, from_python),
    *(default_tuning, checks_of_the_search, untuned_default_run, untuned_others),
]


def markdown(rows: Rows) -> str:
    heading, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([heading, "|---" * (heading.count("|") - 1) + "|", *body])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    results = Results(Path(sys.argv[1]))
    if not (results.folder / "gpus.json").is_file():
        sys.exit(f"{results.folder} has no results of measure.sh")
    print(f"# {results.gpu()['name']}")
    for table in TABLES:
        try:
            text = markdown(table(results))
        except FileNotFoundError as error:
            text = f"Not measured: there is no {Path(error.filename).name}."
        print(f"\n## {table.__name__.replace('_', ' ')}\n\n{text}")


if __name__ == "__main__":
    main()
