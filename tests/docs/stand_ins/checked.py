"""Programs that would rebuild redux, or need a GPU or more: only their arguments are checked."""

import re
import tempfile
from argparse import REMAINDER, ArgumentParser
from itertools import pairwise
from pathlib import Path

import short_tuner
from real import BUILD, ROOT, find, log_not_run, output_of, require


def parse(name, arguments, options):
    """Refuses any option but these, which have argparse's settings."""
    log_not_run(name)
    parser = ArgumentParser(name, allow_abbrev=False)
    for option, settings in options.items():
        parser.add_argument(option, **settings)
    return parser.parse_args(arguments)


def require_file(name):
    require(Path(name).is_file(), f"there is no file {name}")


def cmake(arguments):
    given = parse(
        "cmake",
        arguments,
        {
            "-S": {"choices": ["."]},
            "-B": {"choices": ["build"]},
            "-D": {"action": "append", "default": []},
            "--build": {"choices": ["build"]},
            "--parallel": {"nargs": "?", "type": int},
            "--target": {"nargs": "+", "default": []},
        },
    )
    find("example-sum")  # a build without nvcc lacks some targets and variables
    cache = (BUILD / "CMakeCache.txt").read_text()
    for variable in (setting.partition("=")[0] for setting in given.D):
        require(f"\n{variable}:" in cache, f"cmake: there is no variable {variable}")
    folders = (BUILD / "CMakeFiles/TargetDirectories.txt").read_text()
    for target in given.target:
        require(f"/{target}.dir\n" in folders, f"cmake: there is no target {target}")


def cpack(arguments):
    parse("cpack", arguments, {})
    require(Path.cwd().name == "build", "cpack: this is not the build folder")


def pip(arguments):
    given = parse("pip", arguments, {"verb": {"choices": ["install", "wheel"]}, "what": {}})
    project = (ROOT / "pyproject.toml").read_text()
    extras = project.partition("[project.optional-dependencies]")[2].partition("\n[")[0]
    known = [".", *(f".[{name}]" for name in re.findall(r"^(\w+) =", extras, re.M))]
    require(given.what in known, f"pip: {given.what} is not one of {known}")


def python(arguments):
    given = parse("python3", arguments, {"script": {}, "words": {"nargs": REMAINDER}})
    require_file(given.script)
    for before, word in pairwise([given.script, *given.words]):
        if word.endswith(".json") and before != "--save":
            require_file(word)
    source = Path(given.script).read_text()
    compile(source, given.script, "exec")
    for flag in (word for word in given.words if word.startswith("--")):
        require(
            re.search(rf'add_argument\(\s*"{flag}"', source), f"{given.script} has no flag {flag}"
        )


def chromium(arguments):
    log_not_run("chromium")
    require_file(arguments[-1])


def compute_sanitizer(arguments):
    tools = ["memcheck", "racecheck", "initcheck", "synccheck"]
    options = {"--tool": {"choices": tools}, "program": {"type": Path}, "--gtest_filter": {}}
    given = parse("compute-sanitizer", arguments, options)
    require(given.program.parent == Path("build/bin"), f"there is no {given.program}")
    for pattern in (given.gtest_filter or "*").split(":"):
        listed = output_of(given.program.name, "--gtest_list_tests", f"--gtest_filter={pattern}")
        require("\n  " in listed, f"{given.program}: no test matches {pattern}")


def test_script(arguments):
    log_not_run("scripts/test")
    with tempfile.TemporaryDirectory() as folder:  # for ctest's logs, since one is running in BUILD
        Path(folder, "CTestTestfile.cmake").write_text(f'subdirs("{BUILD}")\n')
        listed = output_of("ctest", "--test-dir", folder, "--show-only", *arguments)
    require("Total Tests: 0" not in listed, f"scripts/test: {arguments} picks no test")


def tune_script(arguments):
    log_not_run("scripts/tune")
    short_tuner.main(arguments)
