"""Reads the folder that measure.sh fills."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

Record = dict[str, Any]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Results:
    """Each method raises FileNotFoundError for a part that was not measured."""

    folder: Path

    def json(self, name: str) -> Record:
        return dict(json.loads((self.folder / f"{name}.json").read_text()))

    def words(self, name: str) -> list[list[str]]:
        """Of each line after the heading."""
        lines = (self.folder / f"{name}.txt").read_text().splitlines()
        return [line.split() for line in lines[1:]]

    def gpu(self) -> Record:
        return dict(self.json("gpus")["gpus"][0]["device"])

    def flat(self, *names: str) -> list[Record]:
        """The points of redux-bench, each with the keys of its series."""
        return [
            series | point
            for name in names
            for series in self.json(name)["series"]
            for point in series["points"]
        ]

    def shaped(self, *names: str) -> list[Record]:
        return [point for name in names for point in self.json(name)["points"]]

    def shaped_against_torch(self, name: str) -> list[Record]:
        return [
            {"op": op, "dtype": dtype, "layout": layout, "gain": float(gain)}
            | {"shape": f"{outputs}x{length}" if layout == "rows" else f"{length}x{outputs}"}
            for op, dtype, layout, length, outputs, gain in self.words(f"{name}-torch")
        ]

    def tuned(self, name: str) -> list[Record]:
        results: list[Record] = self.json(name)["results"]
        for result in results:
            if result["status"] != "tuned":
                raise ValueError(f"{name}.json: a problem was not tuned: {result['reason']}")
        return results


def loses_to_cub(point: Record) -> bool:
    """By more than two runs of a benchmark differ."""
    return bool(point["cub_us"] and point["redux_us"] > 1.02 * point["cub_us"])


def where(records: Iterable[Record], **wanted: object) -> list[Record]:
    return [each for each in records if all(each[key] == wanted[key] for key in wanted)]


def grouped(items: Iterable[Item], label: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[label(item)].append(item)
    return groups


def size_label(size: int) -> str:
    digits, exponent = f"{size:e}".split("e")
    return f"{float(digits):g}e{int(exponent)}"
