"""Compares the untuned choice and the built-in rule with tuned winners, on problems drawn at random.

python3 bench/untuned.py build/bin
"""

import argparse
import json
import math
import random
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Any

Result = dict[str, Any]

LAYOUTS = "rows", "columns", "segments"
PROBLEMS_EACH = 36
LEAST_BITS, MOST_BITS = 16, 26
# The heads, hidden sizes, feed-forward sizes and vocabularies of GPT-2, BERT, Llama and Qwen.
MODEL_WIDTHS = 64, 128, 768, 1024, 3072, 4096, 5120, 11008, 14336, 30522, 50257, 128256, 151936


def random_shape(dice: random.Random, layout: str, is_from_model: bool) -> str:
    bits = dice.uniform(LEAST_BITS, MOST_BITS)
    length = round(2 ** dice.uniform(1, bits - 1))
    runs = round(2**bits / length)
    if layout == "segments":
        return f"segments {runs}:{runs * length}:uniform"
    height, width = (runs, length) if layout == "rows" else (length, runs)
    if is_from_model:
        width = dice.choice([each for each in MODEL_WIDTHS if 2 * each <= 2**bits])
        height = 2 ** round(bits - math.log2(width))
        if not LEAST_BITS <= math.log2(height * width) <= MOST_BITS:
            return random_shape(dice, layout, is_from_model)
    return f"{layout} {height}x{width}"


def random_problems(seed: int) -> list[str]:
    dice = random.Random(seed)
    families = [f"{op},{dtype}" for op in ("sum", "argmax") for dtype in ("f32", "bf16")]
    return [
        f"{families[i % len(families)]},{random_shape(dice, layout, is_from_model=i % 3 == 0)}"
        for layout in LAYOUTS
        for i in range(PROBLEMS_EACH)
    ]


def tune(tuner: Path, database: Path, *flags: str | Path) -> list[Result]:
    command = [tuner, "--json", "--db", database, *flags]
    results: list[Result] = json.loads(subprocess.check_output(command))["results"]
    for result in results:
        if result["status"] != "tuned":
            raise SystemExit(f"{result['shape'] or result['size']}: {result['reason']}")
    return results


def floats_moved(result: Result) -> int:
    return round(float(result["gbs"] * result["time_us"]) * 1000 / 4)


def measure(tuner: Path, seed: int, surveyed: Path | None) -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        database, workload = Path(folder, "tuned.db"), Path(folder, "problems.csv")
        if surveyed:
            shutil.copyfile(surveyed, database)
        workload.write_text("\n".join(["op,dtype,shape", *random_problems(seed), ""]))
        results = tune(tuner, database, "--workload", workload)
        sizes = ",".join(str(floats_moved(result)) for result in results)
        reads = tune(tuner, database, "--dtypes", "f32", "--sizes", sizes)
    read_us = {read["size"]: read["time_us"] for read in reads}
    return [result | {"read_us": read_us[floats_moved(result)]} for result in results]


def table(results: list[Result]) -> str:
    def cell(group: list[Result], over: str, under: str) -> str:
        ratios = [result[over] / result[under] for result in group]
        return f"{geometric_mean(ratios):.3f} ({max(ratios):.2f})"

    ratios = ("previous_us", "time_us"), ("rule_us", "time_us"), ("time_us", "read_us")
    groups = {name: [one for one in results if one["shape"].startswith(name)] for name in LAYOUTS}
    lines = ["| | untuned over the winner | the rule over the winner | the winner over a read |"]
    lines.append("|---" * 4 + "|")
    for name, group in (groups | {f"all {len(results)}": results}).items():
        lines.append(f"| {name} | {' | '.join(cell(group, *ratio) for ratio in ratios)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder that has redux-tune")
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="draws the problems"
    )
    parser.add_argument("--db", type=Path, help="a survey's database, to judge its predictors")
    parser.add_argument("--save", type=Path, help="a JSON file for each problem's times")
    flags = parser.parse_args()
    results = measure(flags.bin / "redux-tune", flags.seed, flags.db)
    if flags.save:
        flags.save.write_text(json.dumps(results))
    print(f"With the seed {flags.seed}:\n\n{table(results)}")


if __name__ == "__main__":
    main()
