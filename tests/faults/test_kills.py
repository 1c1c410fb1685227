"""The tuner is killed."""

import random
import shutil
import signal

from machine import EXPLAIN, JOB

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


def test_a_reader_that_cannot_undo_half_a_commit_says_what_can(machine):
    machine.finish_job()
    assert machine.run(f"{JOB} --retime", "kill commit 1").status == -signal.SIGKILL

    assert machine.run(EXPLAIN).json()["problems"][0]["match"] != "same_shape"
    as_table = {"REDUX_TABLES": str(machine.database)}
    complaint = machine.run(EXPLAIN, **as_table).complaint()
    assert "killed in the middle of a commit" in complaint
    assert "`redux-tune show --db`" in complaint

    machine.run(f"show --db {machine.database}").json()
    assert machine.run(EXPLAIN, **as_table).json()["problems"][0]["match"] == "same_shape"
