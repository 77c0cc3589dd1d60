"""Solving all links together. Where they form a loop, least squares spreads what they disagree by, and says so."""

from typing import NamedTuple

import numpy as np

from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array
from warpwise.timing.clocks.link import Link

POINTS = 33  # along a link, at which it is compared with the rest
# A link that is off by this many standard deviations and this many seconds is another answer, and no mere error.
GROSS_DEVIATIONS, GROSS_SECONDS = 6.0, 0.25
OUTWEIGHED = (
    0.5  # Such a link is set aside if it has less than this share of the evidence of those that it contradicts.
)


class Edge(NamedTuple):
    """A link from device b's times to device a's."""

    a: int
    b: int
    link: Link


class Change(NamedTuple):
    map: TimeMap
    drift: float
    disagreement: float  # seconds
    contradicted: bool


class _Miss(NamedTuple):
    """How far a link puts b from where it is placed, in each half of what it confirms."""

    edge: Edge
    times: Array  # on the first clock
    seconds: Array
    std: Array

    @property
    def gross(self) -> bool:
        return bool((np.abs(self.seconds) > np.maximum(GROSS_DEVIATIONS * self.std, GROSS_SECONDS)).any())


def reconciled(maps: dict[int, TimeMap], edges: list[Edge], fixed: set[int]) -> dict[int, Change]:
    """What changes for each device but the first. Each may move by an offset and a drift, unless it is fixed."""
    if len(edges) == len({edge.b for edge in edges}):
        return {}
    misses = [miss for edge in edges if (miss := _miss(edge, maps)) and not ({edge.a, edge.b} <= fixed)]
    placing = {edge.b: edge.link.evidence for edge in reversed(edges)}
    contradicted = set()
    for edge in (miss.edge for miss in misses if miss.gross):
        weakest = min((edge.a, edge.b), key=lambda k: np.inf if k in fixed else placing[k])
        contradicted |= {weakest} if edge.link.evidence >= OUTWEIGHED * placing[weakest] else set()

    free = [k for k in maps if k not in fixed]
    usable = [miss for miss in misses if not miss.gross]
    if not usable or not free:
        return {}
    times = np.concatenate([miss.times for miss in usable])
    middle, span = times.mean(), np.ptp(times) + 1e-9
    design = np.zeros((len(usable), 2, len(free), 2))
    for row, miss in zip(design, usable):
        for k, sign in ((miss.edge.b, 1), (miss.edge.a, -1)):
            if k in free:
                row[:, free.index(k)] = sign * np.c_[np.ones(2), (miss.times - middle) / span]
    seconds, std = (np.concatenate(parts) for parts in zip(*((miss.seconds, miss.std) for miss in usable)))
    moves = np.linalg.lstsq(design.reshape(len(std), -1) / std[:, None], seconds / std, rcond=None)[0].reshape(-1, 2)

    changes = {}
    for k, (offset, slope) in zip(free, moves):
        involving = [
            miss for miss in misses if k in (miss.edge.a, miss.edge.b) and (k in contradicted or not miss.gross)
        ]
        disagreement = max((float(np.abs(miss.seconds).max()) for miss in involving), default=0.0)
        old = maps[k]
        target = old.target + offset + slope * (old.target - middle) / span
        time_map = TimeMap(old.source, target, np.hypot(old.std, disagreement / 2))
        changes[k] = Change(time_map, float(slope / span), disagreement, k in contradicted)
    return changes


def _miss(edge: Edge, maps: dict[int, TimeMap]) -> _Miss | None:
    times = np.linspace(edge.link.confirmed.min(), edge.link.confirmed.max(), 2 * POINTS).reshape(2, POINTS)
    placed = maps[edge.b](times)
    seconds = np.median(maps[edge.a](edge.link.map(times)) - placed, axis=1)
    std = np.median(edge.link.map.std_at(times), axis=1) + 1e-9
    return _Miss(edge, placed.mean(1), seconds, std) if np.isfinite(seconds).all() else None
