"""Eight tuners and several readers use one database and one compile cache."""

import signal
from concurrent.futures import ThreadPoolExecutor, wait

from machine import EXPLAIN, JOB, SPACE

SIZES = range(3000, 3008)


def start_tuners(pool, machine):
    """Each has a size of its own, and one that all share."""
    return [pool.submit(machine.run, f"{SPACE} --sizes 2e3,{size}") for size in SIZES]


def check_nothing_is_lost(machine, tuners):
    records = machine.records()
    for tuner in tuners:
        for result in tuner.result().json()["results"]:
            stored = [key for key in records.trials if key[0] == result["size"]]
            assert len(stored) >= result["trial_count"] > 0
            assert result["failed_trial_count"] == 0
    assert {size for size, _ in records.winners} >= {2000, *SIZES}
    for size in SIZES:
        assert "spawn" not in machine.count_events(f"{SPACE} --sizes 2e3,{size}")


def test_tuners_create_the_database_together(machine):
    with ThreadPoolExecutor(len(SIZES)) as pool:
        tuners = start_tuners(pool, machine)
    check_nothing_is_lost(machine, tuners)


def test_a_slow_tuner_erases_no_time_that_a_quick_one_stored(machine, reference):
    # By its first spawn it has found the database empty. Its second commit has only rough times.
    slow = machine.run(JOB, "suspend spawn 1 kill committed 2", while_suspended=machine.finish_job)
    assert slow.status == -signal.SIGKILL
    assert machine.records() == reference.records


def test_readers_are_served_while_tuners_fill_the_database_and_the_cache(new_machine):
    machine = new_machine
    winner = machine.run(f"{SPACE} --sizes 1e3").json()["results"][0]["config"]
    for file in machine.cache_entries():
        file.unlink()

    def read(arguments, **variables):
        answers = []
        while not answers or not all(tuner.done() for tuner in tuners):
            answers.append(machine.run(arguments, **variables).json())
            wait(tuners, timeout=0.2)
        return answers

    with ThreadPoolExecutor(len(SIZES) + 4) as pool:
        tuners = start_tuners(pool, machine)
        library = pool.submit(read, EXPLAIN, REDUX_TABLES=str(machine.database))
        others = [pool.submit(read, it) for it in ["show", "export -o a.json", "report -o a.html"]]
    for reader in others:
        reader.result()
    for answer in library.result():
        (problem,) = answer["problems"]
        assert (problem["match"], problem["config"]) == ("same_shape", winner)
    check_nothing_is_lost(machine, tuners)

    assert list(machine.cache.glob("*/*.tmp*")) == []
    again = machine.run(f"{SPACE} --sizes 2e3 --retime", REDUX_LOG="1")
    assert again.status == 0 and "compiling" not in again.err
