"""The real redux-tune, on problems that the scripted driver gets through in a moment.

A dry run reads the command as it was typed. Its first and last problem are then shrunk and tuned.
"""

import csv
import json
import os
import re
import tempfile
from argparse import ArgumentParser

from real import output_of

SMALL_SIZE = 1000
SMALL_DIMENSION = 16
NARROW_SPACE = {"--effort": "quick", "--block-sizes": "256", "--unrolls": "2"}
PROBLEM_FLAGS = "--ops --dtypes --sizes --shapes --axis --segments --workload --shard".split()


def main(arguments):
    command = arguments[0] if arguments and not arguments[0].startswith("-") else None
    if "--survey" in arguments:  # the tests of the survey run it
        output = tuner(*arguments, "--dry-run")
    elif command is None and not {"--dry-run", "--help", "--version"} & set(arguments):
        output = tune(arguments)
    elif command == "ladder":
        output = ladder(arguments)
    else:
        output = tuner(*(narrowed(arguments) if command == "compile" else arguments))
    print(output, end="")


def tuner(*arguments):
    return output_of("redux-tune", *arguments)


def tune(arguments):
    _, plain = split_off(arguments, switches=["--json"])
    problems = json.loads(tuner(*plain, "--dry-run", "--json"))["problems"]
    if not problems:
        return tuner(*arguments)
    given, others = split_off(arguments, [*PROBLEM_FLAGS, "--random"])
    if given.random:
        others += ["--random", "1"]
    with tempfile.TemporaryDirectory() as folder:
        workload = os.path.join(folder, "shrunk.csv")
        with open(workload, "w") as file:
            rows = csv.DictWriter(file, list(shrunk(problems[0])))
            rows.writeheader()
            rows.writerows([shrunk(problems[0]), shrunk(problems[-1])])
        return tuner(*narrowed(others), "--workload", workload)


def shrunk(problem):
    shape = re.sub(r"\d+", lambda n: str(min(int(n[0]), SMALL_DIMENSION)), problem.get("shape", ""))
    return problem | {"shape": shape, "size": "" if shape else min(problem["size"], SMALL_SIZE)}


def ladder(arguments):
    given, others = split_off(arguments, ["--sizes"])
    if given.sizes:
        tuner("--dry-run", "--sizes", *given.sizes)
    return tuner(*others, "--sizes", str(SMALL_SIZE))


def narrowed(arguments):
    if "--portfolio" in arguments:
        return [*arguments, "--effort=quick"]
    typed = {argument.partition("=")[0] for argument in arguments}
    return [*arguments, *(f"{f}={value}" for f, value in NARROW_SPACE.items() if f not in typed)]


def split_off(arguments, flags=(), switches=()):
    """Gives the values of these flags, and the other arguments."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in flags:
        parser.add_argument(flag, nargs="+")
    for switch in switches:
        parser.add_argument(switch, action="store_true")
    return parser.parse_known_args(arguments)
