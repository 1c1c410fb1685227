"""How a block of each language is tried. A rule raises Failure, or says how far it got."""

import shutil
import sys

import pytest
from desk import BUILD, HERE, Failure, compile_strictly, link, run

RUN, COMPILED = "run", "only compiled"

# The scripted driver runs no kernel but redux's, and writes no exact state.
NEEDS_A_GPU = ("sorting::", "ExactState")


def try_block(block, desk):
    if block.language not in RULES:
        raise Failure(f"no rule covers '{block.language}'; tag it as one of {', '.join(RULES)}")
    return RULES[block.language](block, desk)


def shell(block, desk):
    """In bash, with the programs of stand_ins/. Tuning is real, but of shrunk problems."""
    desk.shell(block.text)
    not_run = desk.not_run()
    if absent := [entry for entry in not_run if entry.endswith("is absent")]:
        pytest.skip(", ".join(absent))
    return f"run but for {', '.join(not_run)}, whose arguments are checked" if not_run else RUN


def cpp(block, desk):
    if "struct Operator" in block.text:
        return operator(block, desk)
    source = desk.write("block.cpp", _program(block, "prelude.hpp"))
    if any(word in block.text for word in NEEDS_A_GPU):
        compile_strictly("-std=c++17", "-fsyntax-only", source)
        return COMPILED
    return _run_silently(desk, "-std=c++17", source)


def c(block, desk):
    source = desk.write("block.c", _program(block, "prelude.h"))
    return _run_silently(desk, "-xc", "-std=c99", "-Wno-unused-but-set-variable", source)


def _program(block, prelude):
    """The block's statements, as the body of a function that the prelude calls."""
    lines = block.text.splitlines()
    includes = [line for line in lines if line.startswith("#include")]
    statements = ["" if line in includes else line for line in lines]
    opening = [f'#include "{HERE / "preludes" / prelude}"', "BLOCK {"]
    return "\n".join(
        [*includes, *opening, f'#line {block.line} "{block.page}"', *statements, "}\n"]
    )


def _run_silently(desk, *arguments):
    link(desk.folder / "block", *arguments)
    if complaint := desk.run("./block"):
        raise Failure(complaint)
    return RUN


def operator(block, desk):
    """NVRTC compiles it. The scripted driver then plays it as a sum."""
    desk.write("block.cu", block.text)
    desk.shell("redux-tune --op-file block.cu")
    return COMPILED


def python(block, desk):
    if block.page == "docs/frameworks.md":  # tests/python runs it, over the real frameworks
        compile(block.text, block.page, "exec")
        return COMPILED
    desk.run(sys.executable, "-B", HERE / "preludes/prelude.py", block.before + block.text)
    return "run over a stand-in for PyTorch"


def cmake(block, desk):
    """Builds a target `app` against an installed redux."""
    project = (
        "cmake_minimum_required(VERSION 3.22)\nproject(app CXX)\nadd_executable(app app.cpp)\n"
    )
    desk.write("project/CMakeLists.txt", project + block.text)
    desk.write("project/app.cpp", "#include <redux/redux.hpp>\nint main() { redux_version(); }\n")
    prefix, built = desk.folder / "prefix", desk.folder / "project/build"
    run(["cmake", "--install", BUILD, "--prefix", prefix])
    run(["cmake", "-S", built.parent, "-B", built, f"-DCMAKE_PREFIX_PATH={prefix}"])
    run(["cmake", "--build", built])
    desk.run(built / "app")
    return RUN


def csv(block, desk):
    desk.write("block.csv", block.text)
    desk.shell("redux-tune --workload block.csv")
    return RUN


def json(block, desk):
    desk.write("block.json", block.text)
    desk.shell("redux-tune import block.json")
    return RUN


def sql(block, desk):
    if not shutil.which("sqlite3"):
        pytest.skip("sqlite3 is absent")
    desk.run("sqlite3", ".local/share/redux/redux.db", block.text)
    return RUN


RULES = {"sh": shell} | {rule.__name__: rule for rule in (cpp, c, python, cmake, csv, json, sql)}
