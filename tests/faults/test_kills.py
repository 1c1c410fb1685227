"""The tuner is killed."""

import os
import random
import shutil
import signal
import time

import pytest
from machine import COMPILE, EXPLAIN, JOB

EVENTS = ["write", "sync", "commit", "committed", "spawn", "send", "worker_send"]


def test_200_kills_lose_nothing(machine, reference):
    dice = random.Random(1)
    kills = 0
    before = machine.records()
    while kills < 200:
        event = dice.choice(EVENTS)
        # Each run goes on from the last, so these short steps reach the end of the job too.
        count = dice.randint(1, 1 + reference.events[event] // 4)
        fault = f"kill {event} {count}"
        finished = machine.run(JOB, fault)
        after = machine.records()
        assert after.includes(before), fault
        if finished.status == -signal.SIGKILL:
            kills += 1
        else:
            assert finished.status == 0, finished.err
            assert after.agrees_with(reference.records), fault
            machine.database.unlink()
        before = machine.records()
    assert machine.finish_job().agrees_with(reference.records)


def test_a_kill_undoes_the_open_commit_and_none_before_it(machine, reference):
    def records_after(fault):
        shutil.rmtree(machine.database.parent)
        assert machine.run(JOB, fault).status == -signal.SIGKILL
        return machine.records()

    last = reference.events["commit"]
    for count in range(1, last):
        assert records_after(f"kill commit {count + 1}") == records_after(f"kill committed {count}")
    assert records_after(f"kill committed {last}") == reference.records


def test_kills_while_compiling_leave_a_sound_cache(new_machine, reference):
    for event in [
        "compiler_first_compile",
        "worker_first_compile",
        "compiler_replace",
        "worker_replace",
    ]:
        assert new_machine.run(JOB, f"kill {event} 1").status == -signal.SIGKILL, event
        for helpers in new_machine.cache.glob("*/helpers_" + "?" * 16):
            helpers.unlink()  # so that the next worker compiles too
    assert new_machine.finish_job().agrees_with(reference.records)


def test_the_library_undoes_half_a_commit(machine):
    machine.finish_job()
    for variables in ({}, {"REDUX_TABLES": str(machine.database)}):
        assert machine.run(f"{JOB} --retime", "kill commit 1").status == -signal.SIGKILL
        assert machine.run(EXPLAIN, **variables).json()["problems"][0]["match"] == "same_shape"


def test_a_reader_that_cannot_undo_half_a_commit_says_what_can(machine):
    machine.finish_job()
    assert machine.run(f"{JOB} --retime", "kill commit 1").status == -signal.SIGKILL

    machine.database.chmod(0o444)
    complaint = machine.run(EXPLAIN, REDUX_TABLES=str(machine.database)).complaint()
    assert "killed in the middle of a commit" in complaint
    assert f"`redux-tune show --db {machine.database}`" in complaint


def drafts_in(folder):
    return {file.name for file in folder.rglob("*.tmp*")}


def plant(file, hours_old):
    file.parent.mkdir(exist_ok=True)
    file.write_text("half")
    os.utime(file, (time.time() - 3600 * hours_old,) * 2)


def test_a_later_run_clears_the_drafts_in_the_cache(new_machine):
    assert new_machine.run(COMPILE, "cancel compiler_replace 1").status == -signal.SIGKILL
    assert drafts_in(new_machine.cache)
    plant(new_machine.cache / "0123-nvrtc13000-sm_90/redux_sum.tmp3141592", hours_old=1)
    plant(new_machine.cache / "mine/notes.tmp1", hours_old=1)
    new_machine.run(COMPILE).json()
    assert drafts_in(new_machine.cache) == {"notes.tmp1"}


@pytest.mark.parametrize(("command", "name"), [("export", "w.json"), ("report", "w.html")])
def test_a_later_run_clears_the_drafts_beside_its_output(machine, command, name):
    machine.finish_job()
    for output in (name, f"other-{name}"):
        assert machine.run(f"{command} -o {output}", "kill replace 1").status == -signal.SIGKILL
        assert drafts_in(machine.folder)
    plant(machine.folder / f"{name}.tmp3141592653", hours_old=1)  # as release 1.0 named them
    plant(machine.folder / f"{name}.tmp2718281828", hours_old=0)  # its writer may be alive
    own = {f"{name}.tmp", f"{name}.tmp2", f"{name}.tmp20240131", "notes.tmp3141592653"}
    for file in own:
        plant(machine.folder / file, hours_old=1)
    machine.run(f"{command} -o {name}").json()
    assert drafts_in(machine.folder) == own | {f"{name}.tmp2718281828"}


def test_a_live_writers_draft_stays_however_old(machine):
    def export_too():
        (draft,) = drafts_in(machine.folder)
        os.utime(machine.folder / draft, (0, 0))
        machine.run("export -o w.json").json()
        assert drafts_in(machine.folder) == {draft}

    machine.finish_job()
    machine.run("export -o w.json", "suspend replace 1", while_suspended=export_too).json()


def test_a_writer_whose_draft_was_cleared_writes_another(machine):
    def clear():
        (draft,) = drafts_in(machine.folder)
        (machine.folder / draft).unlink()

    machine.finish_job()
    machine.run("export -o w.json", "suspend replace 1", while_suspended=clear).json()
    assert machine.run("show --db w.json").json() == machine.run("show").json()
