"""Includes run one way, as docs/architecture.md says."""

import os
import re
from collections import defaultdict
from fnmatch import fnmatch
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import pytest
from pages import ROOT

PUBLIC = "runtime/include/*"
STANDARD = "<std/*>"
ANY_OUTSIDE = "<*>"

PURE = [f"runtime/src/{folder}" for folder in ("problem", "strategies", "select")]
FOR_PURE = [STANDARD, "<fmt/*>", "<nlohmann/*>", PUBLIC, "templates/*"] + [
    f"db/{name}.hpp" for name in ("records", "checksum", "limits")
]

# What the files under a folder may include, beside each other. The longest folder counts.
ALLOWED = {
    "templates": [],
    "db": [
        STANDARD,
        "<fcntl.h>",
        "<unistd.h>",
        "<sys/*>",
        "<sqlite3.h>",
        "<fmt/*>",
        "<nlohmann/*>",
    ],
    "runtime/include": [STANDARD, "<stddef.h>", "<stdint.h>"],
    **{folder: [*FOR_PURE, *(f"{each}/*" for each in PURE)] for folder in PURE},
    "runtime/src": [ANY_OUTSIDE, PUBLIC, "templates/*", "db/*"],
    "tuner": [ANY_OUTSIDE, "runtime/*", "templates/*", "db/*"],
    "bench": [ANY_OUTSIDE, PUBLIC],
    "examples": [ANY_OUTSIDE, PUBLIC],
    "python": [ANY_OUTSIDE, PUBLIC, "runtime/src/*", "db/*"],
}

# The pure folders know no files, clocks, threads or chance.
IMPURE = {
    f"<std/{name}>" for name in "chrono ctime filesystem fstream iostream random thread".split()
}


class Include(NamedTuple):
    file: str
    header: str  # ours from the root, a standard one as <std/vector>, and any other as <cuda.h>


def includes_in(file, text):
    code = re.sub(r'R"(\w*)\(.*?\)\1"', "", text, flags=re.S)
    for bracket, name in re.findall(r'^\s*#\s*include\s*([<"])(.+?)[>"]', code, re.M):
        places = ["", "runtime/include", *([os.path.dirname(file)] if bracket == '"' else [])]
        paths = [os.path.normpath(os.path.join(place, name)) for place in places]
        outside = f"<std/{name}>" if name.isidentifier() else f"<{name}>"
        yield Include(file, next((path for path in paths if (ROOT / path).is_file()), outside))


INCLUDES = [
    include
    for top in sorted({folder.partition("/")[0] for folder in ALLOWED})
    for file in sorted((ROOT / top).rglob("*"))
    if file.suffix in (".c", ".cpp", ".cu", ".cuh", ".h", ".hpp")
    for include in includes_in(str(file.relative_to(ROOT)), file.read_text(encoding="utf-8"))
]


def is_allowed(include):
    folder = max((folder for folder in ALLOWED if include.file.startswith(f"{folder}/")), key=len)
    if folder in PURE and include.header in IMPURE:
        return False
    return any(fnmatch(include.header, pattern) for pattern in [f"{folder}/*", *ALLOWED[folder]])


def cycle_under(top, includes):
    """The includes that close a ring of its parts: its folders, and the files beside them."""

    def part(path):
        return re.match(rf"{top}/([^/.]+)|", path)[1]

    needs = defaultdict(lambda: defaultdict(list))
    for include in includes:
        user, used = map(part, include)
        if user and used and user != used:
            needs[user][used].append(include)
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        ring = error.args[1]
        return [needs[user][used][0] for used, user in zip(ring, ring[1:], strict=False)]
    return []


@pytest.mark.parametrize("folder", ALLOWED)
def test_a_folder_includes_only_what_it_may(folder):
    includes = [include for include in INCLUDES if include.file.startswith(f"{folder}/")]
    assert includes
    assert [include for include in includes if not is_allowed(include)] == []


@pytest.mark.parametrize("top", ["db", "runtime/src", "templates", "tuner"])
def test_folders_form_no_cycle(top):
    assert cycle_under(top, INCLUDES) == []


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("templates/a.cuh", "<cstdint>"),
        ("db/a.cpp", "<cuda.h>"),
        ("db/a.cpp", "<redux/redux.h>"),
        ("runtime/src/select/a.cpp", "<fstream>"),
        ("runtime/src/select/a.cpp", '"../cuda/driver.hpp"'),
        ("runtime/src/select/a.cpp", '"db/database.hpp"'),
        ("runtime/src/jit/a.cpp", '"tuner/trial.hpp"'),
        ("bench/a.cpp", "<runtime/src/system/files.hpp>"),
        ("python/native/a.cpp", '"tuner/trial.hpp"'),
    ],
)
def test_a_wrong_include_is_found(file, header):
    (include,) = includes_in(file, f"#include {header}\n")
    assert not is_allowed(include)


def test_a_cycle_is_found():
    ring = [Include("t/a/x.cpp", "t/b.hpp"), Include("t/b.cpp", "t/c/y.hpp")]
    assert cycle_under("t", ring) == []
    ring.append(Include("t/c/z.cpp", "t/a/w.hpp"))
    assert sorted(cycle_under("t", ring)) == ring
