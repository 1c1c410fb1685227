"""The disk is full, a folder is read-only, or the cache is damaged."""

import random
import resource
import signal

import pytest
from machine import COMPILE, EXPLAIN, JOB, SPACE


def leave_no_room():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


def make_read_only(folder):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)


@pytest.mark.parametrize(
    ("event", "cause"),
    [("write", "the disk is full"), ("sync", "check that the disk and your quota have room")],
)
def test_a_full_disk_stops_the_tuner_until_there_is_room(machine, reference, event, cause):
    later = random.Random(1).sample(range(2, reference.events[event] - 1), 5)
    for count in [1, *later]:
        complaint = machine.run(JOB, f"fill {event} {count}").complaint()
        assert complaint.startswith(f"redux-tune: {machine.database}: ")
        assert complaint.endswith((cause, "No space left on device"))
        assert machine.finish_job().agrees_with(reference.records)
        machine.database.unlink()


def test_a_full_disk_costs_no_stored_record(machine, reference):
    machine.finish_job()
    for count in random.Random(1).sample(range(1, 30), 5):
        assert "full" in machine.run(f"{SPACE} --sizes 1e3..1e4", f"fill write {count}").complaint()
        assert machine.records().includes(reference.records)


@pytest.mark.parametrize(
    "arguments", [JOB, f"{JOB} --db data/below/redux.db", "ladder --sizes 1e3"]
)
def test_no_database_can_be_made_in_a_read_only_folder(machine, arguments):
    make_read_only(machine.database.parent)
    complaint = machine.run(arguments).complaint()
    assert "redux.db: cannot create" in complaint
    assert complaint.endswith("Permission denied")


@pytest.mark.parametrize("file_mode", [0o444, 0o644])
def test_a_database_in_a_read_only_folder_is_read_but_not_written(machine, reference, file_mode):
    machine.finish_job()
    make_read_only(machine.database.parent)
    machine.database.chmod(file_mode)
    assert machine.run(EXPLAIN).json()["problems"][0]["match"] == "same_shape"
    machine.run("export -o winners.json").json()

    assert "check their permissions" in machine.run(f"{JOB} --retime").complaint()
    for command, file in [("export", "data/a.json"), ("report", "data/a.html")]:
        complaint = machine.run(f"{command} -o {file}").complaint()
        assert complaint.endswith(f"cannot write {file}: Permission denied")
    assert machine.records() == reference.records


def test_tuning_does_without_a_read_only_cache(new_machine, reference):
    new_machine.cache.mkdir(mode=0o555)
    assert new_machine.finish_job().agrees_with(reference.records)
    assert list(new_machine.cache.iterdir()) == []


def test_compile_says_that_the_cache_is_read_only(new_machine):
    new_machine.cache.mkdir(mode=0o555)
    complaint = new_machine.run(COMPILE).complaint()
    assert str(new_machine.cache) in complaint
    assert complaint.endswith("Permission denied")


def test_compile_says_that_the_cache_has_no_room(new_machine):
    complaint = new_machine.run(COMPILE, before_start=leave_no_room).complaint()
    assert str(new_machine.cache) in complaint
    assert complaint.endswith("File too large")
    assert new_machine.cache_entries() == {}


def test_tuner_and_worker_mend_a_damaged_cache(machine, reference):
    dice = random.Random(1)
    whole = machine.cache_entries()
    for file, entry in whole.items():
        damaged = bytearray(entry)
        damaged[dice.randrange(len(entry))] ^= 1 << dice.randrange(8)
        file.write_bytes(damaged)
    assert machine.finish_job().agrees_with(reference.records)
    assert machine.cache_entries() == whole
