"""The machines that the tests start from."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

pytest.register_assert_rewrite("machine")

from machine import JOB, Machine, Records  # noqa: E402


@dataclass
class Reference:
    events: Counter
    records: Records
    cache: Path


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """What the job does where nothing goes wrong."""
    machine = Machine(tmp_path_factory.mktemp("reference"))
    machine.run(JOB).json()  # so that no event is a compiler's
    machine.database.unlink()
    return Reference(machine.count_events(JOB), machine.records(), machine.cache)


@pytest.fixture
def new_machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def machine(new_machine, reference):
    """Its cache has the job's kernels."""
    shutil.copytree(reference.cache, new_machine.cache)
    return new_machine
