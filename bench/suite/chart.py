"""Charts redux against its peer, from the output of redux-bench. It needs matplotlib.

redux-bench --dtypes f32,f16 --methods after-kernel --json > bench.json
python3 bench/suite/chart.py bench.json docs/images/against-cub.svg
"""

import argparse
import json
from pathlib import Path
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure
from results import size_label


def draw(results: dict[str, Any], method: str) -> Figure:
    """A group of bars for each size, with a bar for each series that the method timed."""
    chosen = [series for series in results["series"] if series["method"] == method]
    if not chosen:
        raise ValueError(f"nothing in it was timed by the method {method}")
    sizes = [point["size"] for point in chosen[0]["points"]]
    width = 0.8 / len(chosen)

    figure = Figure(figsize=(8, 3.2), layout="constrained")
    axes = figure.subplots()
    for rank, series in enumerate(chosen):
        offset = f", offset {series['offset']}" if series["offset"] else ""
        bars = axes.bar(
            [group + (rank - (len(chosen) - 1) / 2) * width for group in range(len(sizes))],
            [point["peer_us"] / point["redux_us"] for point in series["points"]],
            0.94 * width,
            label=f"{series['op']} {series['dtype']}{offset}",
        )
        axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=8)
    axes.axhline(1, color="0.2", linewidth=1, linestyle="--", label=results["peer"])
    axes.set_xticks(range(len(sizes)), [size_label(size) for size in sizes])
    axes.set_xlabel("elements")
    axes.set_ylabel(f"{results['peer']}'s time over ours")
    axes.set_title(f"Speedup over {results['peer']}: {results['device']}, timed {method}")
    axes.margins(y=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path, help="what `redux-bench --json` printed")
    parser.add_argument("picture", type=Path, help="an .svg file")
    parser.add_argument("--method", default="after-kernel")
    arguments = parser.parse_args()
    try:
        figure = draw(json.loads(arguments.results.read_text()), arguments.method)
    except (KeyError, TypeError):
        parser.error(f"{arguments.results}: this is not the output of `redux-bench --json`")
    except (OSError, ValueError) as error:
        parser.error(f"{arguments.results}: {error}")
    # Text stays text, which is small, and the same results give the same bytes.
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "redux"})
    figure.savefig(arguments.picture, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
