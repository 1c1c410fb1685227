"""The tables and databases that calls look in."""

import os
import threading
from pathlib import Path

from redux import _native

_lock = threading.Lock()
_loaded: dict[str, bytes] = {}  # the latest first


def load(path: str | os.PathLike[str]) -> None:
    """Makes a table or a database the first place where calls look for winners.

    The file is read now, and is not needed afterwards. Plans keep their kernels, but for JAX.
    """
    name = os.path.abspath(path)
    # Only SQLite sees a database whole, with its journal or log. It cannot read a pipe.
    image = _native.table_image(name) if os.path.isfile(name) else Path(name).read_bytes()
    with _lock:
        tables = {name: image} | {key: data for key, data in _loaded.items() if key != name}
        _native.use_tables(list(tables.items()))
        _loaded.clear()
        _loaded.update(tables)


def refresh() -> None:
    """Reads the default database again."""
    with _lock:
        _native.use_tables(list(_loaded.items()))
