"""Prints the rows and segments on which CUB was faster, as a workload for redux-tune.

python3 bench/suite/losses.py results
"""

import sys
from pathlib import Path

from results import Record, Results, loses_to_cub

SPREADS = {"pareto": "power_law", "1 to": "uniform", "huge": "one_huge"}


def tuners_shape(point: Record) -> str:
    lengths = point["lengths"]
    if point["layout"] == "rows":
        return f"rows {point['outputs']}x{lengths}"
    spread = next((name for start, name in SPREADS.items() if lengths.startswith(start)), "equal")
    return f"segments {point['outputs']}:{point['size']}:{spread}"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for point in filter(loses_to_cub, Results(Path(sys.argv[1])).shaped("shapes", "few-segments")):
        print(f"{point['op']},{point['dtype']},{tuners_shape(point)}")


if __name__ == "__main__":
    main()
