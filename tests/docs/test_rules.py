"""Each rule and each stand-in fails a broken block, and for the right reason."""

import re

import pytest
from desk import Failure
from pages import Block, Page
from rules import try_block

BROKEN = [
    ("", "redux-tune", "no rule covers"),
    ("rust", "fn main() {}", "no rule covers"),
    ("sh", "redux-tune devices (", "syntax error"),
    ("sh", "make install", "command not found"),
    ("sh", "redux-tune --sizse 1e3", "--sizse"),
    ("sh", "redux-tune --sizes 1e9..1e3\nredux-tune devices", "backward"),
    ("sh", "redux-tune ladder --sizes many", "many"),
    ("sh", "redux-tune verify absent.redux", "absent.redux"),
    ("sh", "scripts/tune --effort most", "most"),
    ("sh", "scripts/test -R NoSuchTest", "picks no test"),
    ("sh", "examples/slurm/submit.sh tuning 1 --sizes 1e3 --device 7", "sbatch: .* failed"),
    ("sh", "sqlite3 tuned.db 'SELECT * FROM winners WHERE 0'", "finds nothing"),
    ("sh", "redux-bench --methods quick", "quick"),
    ("sh", "build/bin/example-sort lumpy", "lumpy"),
    ("sh", "cmake --build build --target nothing", "no target"),
    ("sh", "cmake -S . -B build -DREDUX_NOTHING=1", "no variable"),
    ("sh", "cpack", "not the build folder"),
    ("sh", "pip install '.[cu11]'", "cu11"),
    ("sh", "python3 bench/torch_peer.py absent.json", "no file absent.json"),
    ("sh", "python3 bench/untuned.py build/bin --sead 2", "no flag --sead"),
    ("sh", "compute-sanitizer build/bin/gpu-tests --gtest_filter='*:Nothing*'", "no test matches"),
    ("cpp", "redux::sum(in, out);", r"page.md:1:\d+: error"),
    ("cpp", "int unused = 0;", "unused-variable"),
    ("cpp", "float host[1000] = {};\nredux::sum(host, n, out);", "ordinary host memory"),
    ("cpp", "sorting::bitonic_sort(in, n);", "bitonic_sort"),
    ("cpp", "struct Operator { ? };", r"block.cu\(1\)"),
    ("c", "redux_problem problem = REDUX_PROBLEM_INIT;\nproblem.sise = n;", "sise"),
    ("c", "if (redux_reduce(NULL, NULL, NULL, stream)) puts(redux_last_error());", "(?i)null"),
    ("python", "redux.argmax(x, dim=1)", "dim"),
    ("python", "redux.tune(x, effrot='quick')", "effrot"),
    ("cmake", "find_package(redux 99 REQUIRED)", "99"),
    ("cmake", "find_package(redux REQUIRED)", "redux/redux.hpp"),
    ("csv", "op,dtype,size\nsum,f33,1e3", "f33"),
    ("json", '{"format": "other"}', "block.json"),
    ("sql", "SELECT speed FROM winners", "speed"),
]


@pytest.mark.parametrize(("language", "text", "complaint"), BROKEN, ids=[row[1] for row in BROKEN])
def test_a_broken_block_fails(language, text, complaint, desk):
    with pytest.raises(Failure) as failure:
        try_block(Block(language, text), desk)
    assert re.search(complaint, failure.value.output)


def test_every_kind_of_fence_is_found():
    page = Page("page.md", "```sh\na\n```\n- item\n\n  ~~~sh\n  b\n  ~~~\n````\n```\n````\n")
    assert page.blocks == [
        Block("sh", "a\n", line=2),
        Block("sh", "b\n", line=7, before="a\n"),
        Block("", "```\n", line=10),
    ]


@pytest.mark.parametrize("text", ["```sh\na\n", "> ```sh\n> a\n> ```\n"])
def test_a_fence_that_would_be_missed_is_refused(text):
    with pytest.raises(AssertionError, match="fence"):
        _ = Page("page.md", text).prose
