"""Tuning, tables and the user's own operators."""

import os
import pickle
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import redux
from backends import is_scripted, only

ROOT = Path(__file__).parents[2]
NARROW = {"effort": "quick", "block_sizes": [128], "unrolls": 4, "quiet": True}


@only("interface", "torch")
def test_calls_use_what_was_tuned_for_an_array(gpu, tmp_path):
    x = gpu.put(np.ones((301, 203), np.float32)[:, :201])
    (result,) = redux.tune(x, "sum", db=tmp_path / "mine.db", **NARROW)
    assert result["shape"] == "view_rows 1x301x1x201"
    (tmp_path / "mine.db").unlink()
    redux._tables.refresh()
    choice = redux.explain(x)
    assert (choice.match, choice.source) == ("same_shape", str(tmp_path / "mine.db"))
    assert choice.config == result["config"]
    assert gpu.get(redux.sum(x)) == 301 * 201


@only("interface")
def test_the_default_database_is_read_again(gpu, tmp_path, monkeypatch):
    monkeypatch.setenv("REDUX_DB", str(tmp_path / "default.db"))
    x = gpu.put(np.ones(1234, np.int16))
    assert redux.explain(x, "max").match != "same_shape"
    redux.tune(op="max", dtypes=[np.int16], sizes=[1234.0], budget=60, **NARROW)
    assert redux.explain(x, "max").source == str(tmp_path / "default.db")


def test_a_dry_run_gives_what_would_be_tuned(tmp_path):
    flags = {"dry_run": True, "dtypes": "f32", "db": tmp_path / "none.db"}
    assert [each["size"] for each in redux.tune(sizes=[10, 20], **flags)] == [10, 20]
    assert [each["layout"] for each in redux.tune(survey=True, layouts="rows", **flags)] == ["rows"]


def test_a_bad_flag_is_the_tuners_error():
    with pytest.raises(ValueError, match="runs backward"):
        redux.tune(sizes="1e9..1e3", quiet=True)
    with pytest.raises(ValueError, match="--sises"):
        redux.tune(sises=10, quiet=True)


def test_a_failed_tuning_has_a_status():
    with pytest.raises(redux.Error) as failure:
        redux.tune(device=99, quiet=True)
    assert failure.value.status == "no_device"


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"dtype": "float32"}, "give `dtypes` for inputs"),
        ({"result_dtype": "float64"}, "`result_dtype` for the calls on an array"),
        ({"dtypes": "f32,i8"}, "int64 to NumPy"),
        ({"dtypes": [np.int8, "u8"]}, "uint64 to NumPy"),
    ],
)
def test_a_dtype_that_could_be_misread_is_refused(keywords, words):
    with pytest.raises(TypeError, match=words):
        redux.tune(**keywords)


@only("interface")
def test_the_results_dtype_picks_the_accumulator(gpu, tmp_path):
    x = gpu.put(np.ones(99, np.float32))
    (result,) = redux.tune(x, result_dtype="float64", db=tmp_path / "mine.db", **NARROW)
    assert (result["dtype"], result["accumulator"]) == ("f32", "f64")


@only("interface")
def test_a_bad_table_changes_nothing(gpu, tmp_path):
    with pytest.raises(FileNotFoundError):
        redux.load(tmp_path / "absent.redux")
    for content in ("", "not a table" * 100):
        (tmp_path / "bad.redux").write_text(content)
        with pytest.raises(redux.Error, match="bad.redux") as failure:
            redux.load(tmp_path / "bad.redux")
        assert pickle.loads(pickle.dumps(failure.value)).status == "bad_table"
    redux._tables.refresh()
    assert gpu.get(redux.sum(gpu.put(np.ones(3, np.float32)))) == 3


@only("interface")
@pytest.mark.parametrize(("journal_mode", "size"), [("DELETE", 4321), ("WAL", 4322)])
def test_a_database_is_loaded_with_its_journal_or_log(gpu, tmp_path, journal_mode, size):
    folder, copy = tmp_path / "in use", tmp_path / "as a kill leaves it"
    redux.tune(sizes=7, dtypes="f32", db=folder / "mine.db", **NARROW)
    with closing(sqlite3.connect(folder / "mine.db", isolation_level=None)) as writer:
        writer.executescript(
            f"""PRAGMA journal_mode = {journal_mode}; PRAGMA cache_size = 1;
            UPDATE problems SET size = {size};
            BEGIN; DELETE FROM wins; CREATE TABLE notes AS SELECT zeroblob(1000000)"""
        )
        shutil.copytree(folder, copy)
    redux.load(copy / "mine.db")
    shutil.rmtree(copy)
    redux._tables.refresh()
    choice = redux.explain(gpu.put(np.ones(size, np.float32)))
    assert (choice.match, choice.source) == ("same_shape", str(copy / "mine.db"))


@only("interface")
def test_exclusive_process_mode_gives_a_command_that_works(gpu, tmp_path, monkeypatch):
    if not is_scripted():
        pytest.skip("only root may set a GPU's mode")
    op = redux.Operator((ROOT / "examples/operators/plain_sum.cu").read_text(), "it's mine.cu")
    x = gpu.put(np.ones(778, np.float32))
    with monkeypatch.context() as patch:
        patch.setenv("FAKE_CUDA", f"holder={os.getpid()}")
        patch.setattr(tempfile, "tempdir", str(tmp_path))
        patch.chdir(tmp_path)
        with pytest.raises(redux.Error, match="exclusive-process mode") as failure:
            redux.tune(x, [op, "min"], db="my $winners.db", budget=600.125, **NARROW)
    subprocess.run(str(failure.value).splitlines()[-1], shell=True, check=True)
    redux.load(tmp_path / "my $winners.db")
    for each in (op, "min"):
        assert redux.explain(x, each).match == "same_shape"


def test_an_operator_of_ones_own_runs(gpu):
    op = redux.Operator((ROOT / "examples/operators/plain_sum.cu").read_text())
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    assert gpu.get(redux.reduce(gpu.put(x.T), op, 0, dtype="float32")).tolist() == [3, 12]


@only("interface")
def test_an_operator_of_ones_own_is_tuned(gpu, tmp_path):
    op = redux.Operator((ROOT / "examples/operators/plain_sum.cu").read_text(), "mine.cu")
    x = gpu.put(np.ones(777, np.float32))
    redux.tune(x, op, db=tmp_path / "mine.db", **NARROW)
    assert redux.explain(x, op).match == "same_shape"


@only("interface")
def test_a_compile_error_names_the_line(gpu):
    with pytest.raises((redux.Error, ValueError), match=r"mine.cu\(2\)"):
        redux.reduce(
            gpu.put(np.ones(3, np.float32)), redux.Operator("\nstruct Operator { ? };", "mine.cu")
        )


def test_the_manuals_examples_run(tmp_path):
    if is_scripted():
        pytest.skip("PyTorch needs a GPU")
    pytest.importorskip("torch")
    pages = "".join((ROOT / name).read_text() for name in ("docs/python.md", "README.md"))
    code = "".join(re.findall(r"```python\n(.*?)```", pages, re.S))
    assert "redux.tune" in code
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
