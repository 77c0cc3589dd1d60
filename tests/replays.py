"""Pairs whose true timing is known: two sensors on one clock, the second replayed at a varying speed."""

from functools import cache

import numpy as np

import warpwise as ww
from warpwise.datasets import Pair, varying_clock


@cache
def channels(file):
    return ww.read(file).values


def replayed(rng, x, y):
    clock = varying_clock(rng, round(len(y) * rng.uniform(0.8, 1.2)))
    replay = np.column_stack([np.interp(clock * (len(y) - 1), np.arange(len(y)), channel) for channel in y.T])
    return Pair(x, replay, clock * (len(x) - 1))


def ankle_and_thigh(rng, data):
    walking = channels(data / "daphnet/S06R02E0.csv")[1600:]
    start = rng.integers(len(walking) - 600)
    return replayed(rng, walking[start : start + 600, 0:3], walking[start : start + 600, 3:6])


def ecg_and_pulse(rng, data):
    bedside = channels(data / "bidmc/bidmc_01_Signals.csv")
    start = rng.integers(len(bedside) - 1000)
    return replayed(rng, bedside[start : start + 1000, 2:5], bedside[start : start + 1000, 1:2])
