"""Every result can be sent to another process, also once its lazy parts were read."""

import inspect
import pickle

import numpy as np
import pytest
from sessions import device, world

import warpwise as ww
from warpwise import datasets


def devices(lost=0):
    rng = np.random.default_rng(0)
    signal = world(rng, 40)
    return device(rng, signal, 0, 30, 50).recording, device(rng, signal, 4, 38, 50).without(600, lost).recording


def pair():
    return datasets.non_gaussian(0.3, length=120)[:2]


def strides():
    return datasets.gait_cycles(8)


RESULTS = {
    "sync": lambda: ww.sync(devices(20)),
    "steady clocks": lambda: ww.align(*devices()),
    "clocks that jump": lambda: ww.align(*devices(20)),
    "a warp": lambda: ww.align(*pair()),
    "a guess": lambda: ww.align([1, 2, 4], [3, 1, 2]),
    **{name: lambda name=name: getattr(ww, name)(*pair()) for name in ("dtw", "ctw", "dmtw", "lsdtw", "soft_align")},
    "a time map": lambda: ww.sync(devices()).time_maps[1],
    "a recording": lambda: devices()[0],
    "separate": lambda: ww.separate(strides()),
    "sts": lambda: ww.separate(strides(), method="sts"),
    "project": lambda: ww.separate(strides()).project(strides()[0]),
    "modes": lambda: ww.separate(strides()).modes(2),
    "cycles": lambda: ww.cycles(np.vstack(strides()), events=[0, 90, 200]),
    "compare": lambda: ww.compare({"a": strides()[:4], "b": strides()[4:]}),
    "find": lambda: ww.find(strides()[0], np.vstack(strides())),
    "search": lambda: ww.search(strides()[:2], strides()),
}


def numbers_in(result):
    """Reading every public attribute also fills whatever is cached."""
    values = {name: getattr(result, name) for name in dir(result) if not name.startswith("_")}
    values = {name: value for name, value in values.items() if not inspect.isroutine(value)}
    values |= {name: list(values[name]) for name in ("times", "times_std") if name in values}
    return {name: repr(value) for name, value in values.items() if " at 0x" not in repr(value)}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_survives_pickling_after_it_was_read(name):
    result = RESULTS[name]()
    before = numbers_in(result)
    assert before and numbers_in(pickle.loads(pickle.dumps(result))) == before
