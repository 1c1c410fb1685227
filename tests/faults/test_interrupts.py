"""Ctrl-C is pressed."""

import sqlite3
from contextlib import closing

import pytest
from machine import COMPILE, EXPLAIN, JOB


def interrupt(machine, arguments, event, count=1):
    finished = machine.run(arguments, f"interrupt {event} {count}")
    assert finished.complaint(130).startswith("redux-tune: interrupted; ")


@pytest.mark.parametrize(
    "event",
    ["compiler_first_compile", "worker_first_compile", "compiler_replace", "worker_replace"],
)
def test_while_compiling(new_machine, reference, event):
    interrupt(new_machine, JOB, event)
    assert list(new_machine.cache.glob("*/redux*.tmp*")) == []
    assert new_machine.finish_job().agrees_with(reference.records)


@pytest.mark.parametrize("event", ["spawn", "write", "worker_send"])
def test_while_starting(machine, reference, event):
    interrupt(machine, JOB, event)
    assert machine.finish_job().agrees_with(reference.records)


@pytest.mark.parametrize("event", ["send", "commit"])
def test_in_every_round(machine, reference, event):
    # The job ends with two commits: its last trials, and its last winners.
    rounds = reference.events[event] - 2 * (event == "commit")
    for count in range(1, rounds + 1):
        interrupt(machine, JOB, event, count)
        assert list(machine.database.parent.iterdir()) == [machine.database]  # and no journal
        assert machine.finish_job().agrees_with(reference.records)
        machine.database.unlink()


@pytest.mark.parametrize(
    ("arguments", "event"),
    [
        (COMPILE, "compiler_first_compile"),
        ("export --arch sm_80 -o out.redux", "compiler_first_compile"),
        ("ladder --sizes 1e3", "first_compile"),
        (f"{EXPLAIN} --isolated", "first_compile"),
    ],
)
def test_in_the_first_compile_of_other_commands(machine, arguments, event):
    machine.finish_job()
    for file in machine.cache_entries():
        file.unlink()
    interrupt(machine, arguments, event)


@pytest.mark.parametrize(
    "arguments",
    [JOB, "ladder --sizes 1e3", "import winners.json", "export -o out.json", "report -o out.html"],
)
def test_while_waiting_for_a_lock(machine, arguments):
    machine.finish_job()
    machine.run("export -o winners.json").json()
    with closing(sqlite3.connect(machine.database)) as other:
        other.execute("BEGIN EXCLUSIVE")
        interrupt(machine, arguments, "locked_out")
