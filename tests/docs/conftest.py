"""The desks that the tests start from, and a summary of how far each block was tried."""

from collections import defaultdict

import pytest
from desk import HERE, Desk, link
from pages import ROOT

# The files that the manual takes its reader to have.
FURNISH = """
REDUX_RECORD=calls.csv ./app
redux-tune --workload calls.csv
redux-tune export -o pins.json
redux-tune export --arch sm_80 -o app.redux
for table in h100.redux other.redux; do redux-tune export -o $table; done
for database in task-1.db tuned.db; do redux-tune import pins.json --db $database; done
"""


@pytest.fixture(scope="session")
def _desk_with_an_app(tmp_path_factory):
    desk = Desk.bare(tmp_path_factory.mktemp("bare"))
    sources = [ROOT / "examples/sum.cpp", HERE / "preludes/cuda_runtime.cpp"]
    link(desk.folder / "app", "-std=c++17", *sources)
    return desk


@pytest.fixture(scope="session")
def _furnished_desk(_desk_with_an_app, tmp_path_factory):
    desk = _desk_with_an_app.copy(tmp_path_factory.mktemp("furnished"))
    desk.write("mine.cu", (ROOT / "examples/operators/margin.cu").read_text())
    desk.shell(FURNISH)
    return desk


@pytest.fixture
def bare_desk(_desk_with_an_app, tmp_path):
    """It has only `app`, which is examples/sum.cpp."""
    return _desk_with_an_app.copy(tmp_path)


@pytest.fixture
def desk(_furnished_desk, tmp_path):
    return _furnished_desk.copy(tmp_path)


def pytest_terminal_summary(terminalreporter):
    blocks = defaultdict(list)
    for report in terminalreporter.stats.get("passed", []):
        for block, how in report.user_properties:
            blocks[how].append(block)
    for how, names in sorted(blocks.items()):
        terminalreporter.write_line(f"{len(names):3} {how}: {' '.join(names)}")
