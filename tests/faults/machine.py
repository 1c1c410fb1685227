"""Runs the real redux-tune over the scripted driver, with the faults that shim.cpp describes."""

import ctypes
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

SPACE = "--effort quick --dtypes f32 --unrolls 2 --block-sizes 256 --strategies single,ticket"
JOB = f"{SPACE} --sizes 1e3,2e3"
COMPILE = f"compile --arch sm_90 {SPACE}"
EXPLAIN = "explain --op sum --dtype f32 --size 1e3"
HUNG_SECONDS = 240

# A worker that outlives its tuner becomes our child.
PR_SET_CHILD_SUBREAPER = 36
ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


@dataclass
class Finished:
    status: int
    out: str
    err: str
    orphans: int  # workers that the tuner did not end itself

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def complaint(self, status=1):
        """The line with which it failed."""
        assert (self.status, self.orphans) == (status, 0), self.err
        return self.err.splitlines()[-1]


@dataclass
class Records:
    trials: dict  # from (size, mode, config) to (outcome, screen_us, final_us)
    winners: dict  # from (size, mode) to config

    def agrees_with(self, other):
        """Finalists may differ: one is what lookup chose when the run began."""
        return self.winners == other.winners and self._screened() == other._screened()

    def _screened(self):
        return {key: trial[:2] for key, trial in self.trials.items() if trial[:2] != ("ok", None)}

    def includes(self, earlier):
        def is_kept(key, trial):
            now = self.trials.get(key, (None, None, None))
            return all(old in (None, new) for old, new in zip(trial, now, strict=True))

        return earlier.winners.items() <= self.winners.items() and all(
            is_kept(key, trial) for key, trial in earlier.trials.items()
        )


def read_records(database):
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
        if connection.execute("PRAGMA user_version").fetchone() == (0,):
            return Records({}, {})
        trials = connection.execute(
            """SELECT size, mode, json, outcome, screen_us, final_us FROM trials
               JOIN problems ON problems.id = problem_id JOIN configs ON configs.id = config_id"""
        )
        winners = connection.execute("SELECT size, mode, config FROM winners")
        return Records({row[:3]: row[3:] for row in trials}, {row[:2]: row[2] for row in winners})


class Machine:
    """A default database and a compile cache, each in a folder of its own."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.cache = self.folder / "cache"
        self.database = self.folder / "data/redux.db"
        self.database.parent.mkdir()

    def run(self, arguments, fault="", before_start=None, while_suspended=None, **variables):
        """Returns when the tuner and all its workers have ended."""
        environment = os.environ | {
            "LD_PRELOAD": os.environ["FAULT_SHIM"],
            "FAULT": fault,
            "REDUX_DB": str(self.database),
            "REDUX_CACHE": str(self.cache),
        }
        tuner = subprocess.Popen(
            [os.environ["REDUX_TUNE"], *arguments.split(), "--json"],
            cwd=self.folder,
            env=environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=before_start,
        )
        try:
            if while_suspended:
                os.waitid(os.P_PID, tuner.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                while_suspended()
                tuner.send_signal(signal.SIGCONT)
            out, err = tuner.communicate(timeout=HUNG_SECONDS)  # workers hold the pipes too
        except BaseException:
            os.killpg(tuner.pid, signal.SIGKILL)
            raise
        orphans = 0
        with suppress(ChildProcessError):
            while os.waitpid(-tuner.pid, 0):
                orphans += 1
        return Finished(tuner.returncode, out, err, orphans)

    def count_events(self, arguments):
        events = self.folder / "events"
        events.write_text("")
        self.run(arguments, FAULT_EVENTS=str(events)).json()
        return Counter(events.read_text().split())

    def records(self):
        """Checks and reads a copy, so that recovering the database is left to redux."""
        with tempfile.TemporaryDirectory() as copy:
            shutil.copytree(self.database.parent, copy, dirs_exist_ok=True)
            return read_records(Path(copy, self.database.name))

    def cache_entries(self):
        return {file: file.read_bytes() for file in sorted(self.cache.glob("*/*"))}

    def finish_job(self):
        """Runs the job, which must time only what the database lacks."""
        kept = len(self.records().trials)
        results = self.run(JOB).json()["results"]
        assert sum(result["trial_count"] - result["new_trial_count"] for result in results) == kept
        return self.records()
