"""The arithmetic of bench/suite/tables.py, on made-up results whose answers are plain."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

TABLES = Path(__file__).parents[2] / "bench/suite/tables.py"


def series(op, times, dtype="f32", method="after-kernel", offset=0):
    points = [dict(size=size, redux_us=ours, peer_us=peer) for size, (ours, peer) in times.items()]
    return dict(op=op, dtype=dtype, method=method, offset=offset, points=points)


def shaped(layout, lengths, rate, redux_us=10, cub_us=None):
    point = dict(op="sum", dtype="f32", method="cold", layout=layout, lengths=lengths, outputs=4)
    times = dict(redux_us=redux_us, cub_us=cub_us, cub_route="hint")
    return point | times | dict(size=32, bytes=6_000_000, rate=rate)


def tuned(size, previous_us, shape=""):
    problem = dict(op="sum", dtype="f32", size=size, shape=shape, status="tuned", trial_count=5)
    return problem | dict(previous_us=previous_us, time_us=10, fastest_us=8)


def run(folder, script=TABLES):
    return subprocess.run([sys.executable, "-B", script, folder], capture_output=True, text=True)


@pytest.fixture
def tables(tmp_path):
    def of(**files):
        gpus = {"gpus": [{"device": {"name": "A GPU", "peak_gbs": 1000}}]}
        for name, content in (files | {"gpus": gpus}).items():
            file = tmp_path / name.replace("_", "-")
            if isinstance(content, str):
                file.with_suffix(".txt").write_text("a heading\n" + content)
            else:
                file.with_suffix(".json").write_text(json.dumps(content))
        done = run(tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return of


FLAT = dict(
    sums={"series": [series("sum", {1000: (4, 32), 10**6: (12, 6)}, method="cold")]},
    argmax={"series": []},
)


def test_gains_are_geometric_means_and_losses_are_listed(tables):
    lines = tables(
        **FLAT, operators={"series": []}, bitwise={"series": [series("or", {1: (1, 1)})]}
    )
    assert "| sum f32 | 2.00 |" in lines
    assert "| sum f32, 1e6 | cold | 0.500 |" in lines
    assert "| sum f32, 1e6 | cold | 12 | 1.50 |" in lines  # the floor is 4 µs, and 4 for 4 MB


def test_the_rate_of_dot_counts_both_inputs(tables):
    sums = series("sum", {1000: (1, 1), 10**8: (100, 100), 10**9: (1000, 1000)})
    dots = series("dot", {1000: (1, 16), 10**8: (200, 200), 10**9: (2500, 1250)})
    lines = tables(operators={"series": [sums, dots]}, operators_torch="sum 1\ndot 2 8\n")
    assert "| dot | 100.0% | 80.0% | 2.00 (0.50) | 4.00 (2.00) |" in lines


def test_shapes_are_grouped_by_kind(tables):
    points = [
        shaped("rows", "2", rate=1),
        shaped("rows", "3", rate=0.25),
        shaped("segments", "8", rate=0.9, cub_us=9),
        shaped("segments", "pareto 16", rate=0.6, redux_us=30, cub_us=90),
    ]
    lines = tables(**FLAT, shapes={"points": points}, shapes_torch="sum f32 rows 2 4 1.5\n")
    assert "| rows | 50% (25%) |" in lines
    assert "| equal segments | 90% (90%) |" in lines
    assert "| equal segments, CUB | 0.90 (0.90) |" in lines
    assert "| ragged segments, CUB | 3.00 (3.00) |" in lines
    assert "| rows, PyTorch | 1.50 (1.50) |" in lines
    assert "| sum f32, segments of pareto 16 | cold | 30 | 3.00 |" in lines


def test_the_shapes_that_cub_wins_are_tuned_and_listed(tables, tmp_path):
    def cases(redux_us):
        lost = [("rows", "8"), ("segments", "8"), ("segments", "1 to 15"), ("segments", "pareto 1")]
        others = [shaped("rows", "2", 1, 10.1, 10), shaped("columns", "8", 1)]
        return {"points": [*(shaped(*case, 1, redux_us, 10) for case in lost), *others]}

    few = {"points": [shaped("segments", "huge, tiny", 1, 40, 10)]}
    lines = tables(
        shapes=cases(20), shapes_tuned=cases(8), few_segments=few, few_segments_tuned=few
    )
    assert "| sum f32, rows of 8 | 32 | 0.50 | 1.25 |" in lines
    assert "| 32 | pareto 1 | 20.0 | 10.0 | hint | 0.50 |" in lines
    assert run(tmp_path, TABLES.with_name("losses.py")).stdout.splitlines() == [
        "sum,f32,rows 4x8",
        "sum,f32,segments 4:32:equal",
        "sum,f32,segments 4:32:uniform",
        "sum,f32,segments 4:32:power_law",
        "sum,f32,segments 4:32:one_huge",
    ]


def test_an_exact_sum_is_given_as_our_time_over_the_peers(tables):
    exact, wide = ({"series": [series("sum", {1000: (ours, 4)})]} for ours in (3, 5))
    lines = tables(exact=exact, exact_wide=wide)
    assert {"| f32 | 0.75 |", "| f32, wide | 1.25 |"} <= set(lines)


def test_the_untuned_choice_is_compared_with_the_winner(tables):
    lines = tables(default={"seconds": 21, "results": [tuned(1000, 10), tuned(20000, 14.4)]})
    assert "| 21.0 | 2 | 10 |" in lines
    assert "| default | 20.0% | 1 of 2 | 44.0%, for sum f32, 2e4 |" in lines


def test_pythons_times_leave_out_the_lines_that_are_of_no_size(tables):
    lines = tables(python="size plan\n1e3 1 2 3 4 5\nredux.sum(tensor) over 100 lengths: 9\n")
    assert {"| elements | 1e3 |", "| torch.sum | 3.0 |"} <= set(lines)


def test_a_part_that_was_not_measured_is_named(tables):
    assert "Not measured: there is no shapes.json." in tables(**FLAT)


def test_a_folder_without_results_is_refused(tmp_path):
    done = run(tmp_path)
    assert (done.returncode, done.stderr) == (1, f"{tmp_path} has no results of measure.sh\n")
