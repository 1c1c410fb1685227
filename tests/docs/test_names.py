"""The flags and public names that the manual's prose mentions are in the code."""

import functools
import re

import pytest
from pages import PAGES, ROOT, Page

import redux

# CMake's, pkg-config's and Nsight Compute's.
OTHER_PROGRAMS_FLAGS = {
    "--build",
    "--cflags",
    "--clock-control",
    "--libs",
    "--parallel",
    "--static",
}


@functools.cache
def found_in(folders, pattern):
    files = (file for folder in folders.split() for file in ROOT.glob(folder) if file.is_file())
    return {
        name for file in files for name in re.findall(pattern, file.read_text(errors="replace"))
    }


def unknown_names(page):
    code = " ".join(re.findall(r"`([^`]*)`", page.prose))
    flag, macro = r"(?<![\w-])--[a-z][a-z-]*", r"\b(?:REDUX|redux)_\w+"
    known = {
        flag: found_in("tuner/cli/*.cpp bench/**/*.cpp bench/*.py examples/**/*.cpp", flag)
        | OTHER_PROGRAMS_FLAGS,
        macro: found_in(
            "runtime/**/* db/*.cpp cmake/* scripts/* CMakeLists.txt */CMakeLists.txt", macro
        ),
        r"\bredux::(\w+)": found_in("runtime/include/redux/* runtime/CMakeLists.txt", r"\w+")
        | {"NAME"},
        r"(?<![/\w])redux\.(?!h\b|hpp\b|db\b)(\w+)": {*dir(redux), "torch"},
    }
    return [
        name
        for kind, names in known.items()
        for name in re.findall(kind, code)
        if name not in names
    ]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_names_exist(page):
    assert unknown_names(page) == []


def test_unknown_names_are_found():
    page = Page("page.md", "`--help --hlep`, `REDUX_NOTHING`, `redux::summ(in)` and `redux.sun`")
    assert unknown_names(page) == ["--hlep", "REDUX_NOTHING", "summ", "sun"]
