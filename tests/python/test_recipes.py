"""The cost of meeting many shapes, counted in recipes made and in functions called."""

import sys

import numpy as np

import redux
from backends import Interface
from redux import _recipes


def prefixes(lengths):
    whole = Interface().put(np.ones(max(lengths), np.float32))
    interface = whole.__cuda_array_interface__
    return [Interface.Array(whole, interface | {"shape": (n,)}) for n in lengths]


def functions_called(work):
    """The names of those that are written in Python."""
    names = []
    sys.setprofile(lambda frame, event, _: event == "call" and names.append(frame.f_code.co_name))
    try:
        work()
    finally:
        sys.setprofile(None)
    return names


def test_a_cycle_of_5000_lengths_is_planned_once(monkeypatch):
    arrays = prefixes(range(1, 5001))
    made, recipe = [], _recipes.Recipe
    monkeypatch.setattr(_recipes, "Recipe", lambda *parts: made.append(1) or recipe(*parts))
    for _ in range(8):  # other tests' recipes make way by degrees
        made.clear()
        assert [redux.sum(x).item() for x in arrays] == list(range(1, 5001))
        if not made:
            break
    assert len(made) < 500


def test_a_new_length_costs_few_more_calls_than_a_known_one():
    known, new = prefixes([77_777, 77_778])
    redux.sum(known)
    calls = [len(functions_called(lambda x=x: redux.sum(x))) for x in (known, new)]
    assert calls[1] - calls[0] < 30


def test_a_full_cache_stays_bounded_and_keeps_most_of_a_longer_cycle():
    from redux._cache import Cache

    made = []
    cache = Cache(lambda key: made.append(key) or "made", 1000)
    for _ in range(10):
        made.clear()
        for key in range(1100):
            assert (cache.get((key,)) or cache.add((key,))) == "made"
        assert len(cache.entries) == 1000
    assert len(made) < 300
