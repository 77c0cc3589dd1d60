"""Following a line along the whole of two recordings, as it drifts and jumps.

With the relation known from the seed, each block of y is correlated with x at thousands of lags around the line. The
best path through those gives the segments between jumps. A stretch that finds nothing there is looked for in all of x.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from warpwise.clocks.correlator import CHANCE, FEWEST_BLOCKS, MOMENT, SHORTEST_BLOCK, SUPPORTED, Correlator
from warpwise.clocks.moments import MOST_MOMENTS, moments_among
from warpwise.clocks.scan import Line
from warpwise.clocks.search import CRYSTAL, DISTINCT, SIGNIFICANT
from warpwise.clocks.signals import Signal
from warpwise.clocks.significance import significance
from warpwise.core.arrays import runs, sample_at
from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.kernels.lags import best_lags

REACH = 2048  # lags to each side
# In usual correlations of one block:
STEP_PRICE, JUMP_PRICE = 0.3, 0.55
AS_GOOD = 0.75  # that a doubtful segment needs
FAILS = 0.15  # Of another lag's fit. Along a steady stretch of a rhythm, a wrong cycle may fit four times as well.
NEAR = 8  # lags, and blocks for each lag more, that a path may drift
SOUGHT_BLOCKS, SEARCHES = 12, 24  # the blocks of a lost stretch that are looked for in all of x, and how often
RIVALS, JUDGED = 16, 8192  # lags, and samples, by which a segment is judged
NEARBY = 128  # lags


class Segment(NamedTuple):
    """Blocks between two jumps."""

    blocks: slice
    doubtful: bool = False  # whether another lag, such as the next cycle's, may be the right one


class Follower(Correlator):
    """Sample k of y lies at `line(k + lag)` in x."""

    def __init__(self, x: Signal, y: Signal, line: Line, stretch: slice) -> None:
        super().__init__(x, y, line, stretch)
        self.lags = np.zeros(len(self.starts), np.int64)

    @property
    def places(self) -> Array:
        """Where each block's middle lies in x."""
        return self.line(self.middles + self.lags)

    @property
    def overlapping(self) -> Array:
        """Which blocks both devices saw."""
        inside = (self.places >= 0) & (self.places < len(self.x))
        return inside & self._seen & (sample_at(self.x.seen, self.places) > SUPPORTED)

    @property
    def _seen(self) -> Array:
        return sample_at(self.y.seen, self.middles) > SUPPORTED

    def segments(self) -> list[Segment]:
        """Sets each block's `lags`, its `support`, and whether it has `slipped`: it fits well, but at another lag."""
        reach = min(REACH, len(self.u))
        lowest = self.lags - reach
        scores = self.scores(self.starts, self.size, lowest, 2 * reach + 1)
        home = slice(*np.searchsorted(self.starts, [self.seeded[0] - self.size // 2, self.seeded[-1]]))
        tried: set[tuple[int, int]] = set()
        for _ in range(SEARCHES):
            self.lags = best_lags(scores, lowest, SUPPORTED, STEP_PRICE, JUMP_PRICE)
            self.support = scores[np.arange(len(scores)), self.lags - lowest]
            if (lost := self._lost_stretch(tried)) is None:
                break
            blocks, lag = self._widened(*lost), lost[1]
            lowest[blocks] = lag - reach
            scores[blocks] = self.scores(self.starts[blocks], self.size, lowest[blocks], 2 * reach + 1)
        borders = [0, *(np.flatnonzero(np.abs(np.diff(self.lags)) > 1) + 1).tolist(), len(self.lags)]
        parts = [slice(a, b) for a, b in pairwise(borders)]
        found = self._judged(parts, home, scores, lowest)
        for segment in () if self.steady else found:
            self._join_moments(segment.blocks, scores, lowest)
        nearby = _taken(scores, (self.lags - lowest)[:, None] + np.arange(-NEARBY, NEARBY + 1)).max(1)
        beyond_chance = nearby * self.usual * np.sqrt(self.size) > CHANCE
        self.slipped = (nearby > SUPPORTED) & (self.support < FAILS * nearby) & beyond_chance & self.overlapping
        return found

    def _join_moments(self, part: slice, scores: Array, lowest: Array) -> None:
        blocks = np.arange(part.start, part.stop)
        surest = blocks[self.support[part].argmax()]
        nearby = _taken(scores[part], (self.lags - lowest)[part, None] + np.arange(-NEARBY, NEARBY + 1)).max(1)
        likely = (nearby * self.usual * np.sqrt(self.size) > MOMENT) & (blocks != surest)
        others = blocks[likely][np.argsort(-nearby[likely])]
        if len(others) >= MOST_MOMENTS or surest not in (
            found := moments_among(self, np.r_[surest, others], self.lags[surest])
        ):
            return
        known = sorted(found)
        self.lags[part] = np.rint(np.interp(blocks, known, [found[block] for block in known]))
        self.support[part] = _taken(scores[part], (self.lags - lowest)[part, None])[:, 0]
        self.support[known] = np.maximum(self.support[known], SUPPORTED)

    def _lost_stretch(self, tried: set[tuple[int, int]]) -> tuple[slice, int] | None:
        """A run of blocks without support, and the lag at which part of it is found between its neighbours."""
        supported = (self.support >= SUPPORTED) & (np.convolve(self.support, np.ones(3) / 3, "same") >= SUPPORTED)
        places = self.starts + self.lags
        for start, stop in sorted(runs(~supported & self._seen).tolist(), key=lambda run: run[0] - run[1]):
            count = min(stop - start, SOUGHT_BLOCKS)
            low = places[:start][supported[:start]].max(initial=self.origin)
            high = places[stop:][supported[stop:]].min(initial=self.origin + len(self.u))
            cells = int(high - low - count * self.size // 2)
            best, lag = SUPPORTED, None
            for first in dict.fromkeys(np.linspace(start, stop - count, 3).astype(int).tolist()):
                if count < FEWEST_BLOCKS or cells < self.size or (first, count) in tried or len(tried) >= SEARCHES:
                    continue
                tried.add((first, count))
                sought = self.starts[first : first + 1]
                (scores,) = self.scores(sought, count * self.size, low - sought, cells)
                own = int(scores.argmax() + low - sought[0])
                if scores.max() >= best and abs(own - self.lags[first]) > DISTINCT:
                    best, lag = scores.max(), own
            if lag is not None:
                return slice(start, stop), lag
        return None

    def _widened(self, blocks: slice, lag: int) -> slice:
        """As far as the lag fits better than the path. In a rhythm, a few blocks fit the wrong one by chance."""
        gains = self.scores(self.starts, self.size, np.full(len(self.starts), lag - NEAR), 2 * NEAR + 1).max(1)
        gains = np.maximum(gains, SUPPORTED) - np.maximum(self.support, SUPPORTED) - TINY
        before, after = (
            np.cumsum(np.r_[0, own]).argmax() for own in (gains[: blocks.start][::-1], gains[blocks.stop :])
        )
        return slice(blocks.start - int(before), blocks.stop + int(after))

    def _judged(self, parts: list[slice], home: slice, scores: Array, lowest: Array) -> list[Segment]:
        """The seed's own segment stands. Going out from it, each other must earn its jump."""

        def at_home(part: slice) -> float:
            blocks = np.arange(max(part.start, home.start), min(part.stop, home.stop))
            return float((self.support[blocks] * (np.abs(self.lags[blocks]) <= DISTINCT)).sum())

        first = max(range(len(parts)), key=lambda k: at_home(parts[k]))
        if not at_home(parts[first]):  # Only a few moments are related, and the seed knows best.
            self.lags[:], self.support = 0, scores[np.arange(len(scores)), np.clip(-lowest, 0, scores.shape[1] - 1)]
            return [Segment(slice(0, len(self.lags)))]
        found = [Segment(parts[first])]
        for part in [*parts[first + 1 :], *reversed(parts[:first])]:
            later = part.start >= found[-1].blocks.stop
            near = found[-1] if later else found[0]
            neighbour = near.blocks.stop - 1 if later else near.blocks.start
            lags, support = self._unmoved(part, neighbour, scores, lowest)
            jump = abs(self.lags[part.start if later else part.stop - 1] - self.lags[neighbour])
            if self._is_drift(near.blocks, part):
                lags, support = self.lags[part], self.support[part]
            elif jump > 1 and (doubt := self._earns_its_jump(part, lags, support, scores, lowest)):
                found.insert(len(found) if later else 0, Segment(part, doubt == "doubtful"))
                continue
            self.lags[part], self.support[part] = lags, support
            joined = slice(min(near.blocks.start, part.start), max(near.blocks.stop, part.stop))
            found[-1 if later else 0] = near._replace(blocks=joined)
        return found

    def _is_drift(self, known: slice, part: slice) -> bool:
        ours, theirs = (np.flatnonzero(self.support[own] >= AS_GOOD) + own.start for own in (known, part))
        if not (len(ours) and len(theirs)):
            return False
        a, b = (ours[-1], theirs[0]) if part.start > known.start else (ours[0], theirs[-1])
        return bool(1 < abs(self.lags[a] - self.lags[b]) <= CRYSTAL * abs(a - b) * self.size)

    def _unmoved(self, part: slice, neighbour: int, scores: Array, lowest: Array) -> tuple[Array, Array]:
        """The lags and the support that the part would have with no jump from its neighbouring block."""
        blocks = np.arange(part.start, part.stop)
        rows = np.r_[neighbour, blocks if neighbour < part.start else blocks[::-1]]
        near = min(NEAR + len(blocks) // NEAR, REACH)
        cells = self.lags[neighbour] - lowest[rows, None] + np.arange(-near, near + 1)
        own = _taken(scores[rows], cells)
        own[0, near] = len(rows) + 1  # This holds the path to where it comes from.
        path = best_lags(own, np.zeros(len(rows), np.int64), SUPPORTED, STEP_PRICE, 1e9)
        order = np.argsort(rows[1:]) + 1
        return (self.lags[neighbour] + path - near)[order], own[np.arange(len(rows)), path][order]

    def _earns_its_jump(self, part: slice, lags: Array, support: Array, scores: Array, lowest: Array) -> str | None:
        """Either "sure", if it tells its cycle, or "doubtful", if it is only plain that the old lag fails."""
        places = self.starts[part] + lags - self.origin
        inside = (places >= 0) & (places + self.size <= len(self.u))
        inside |= self._across_a_gap(part, lags)
        inside &= np.maximum(self.support[part], support) >= SUPPORTED
        if not inside.any():
            return None
        own, old = self.support[part][inside].mean(), support[inside].mean()
        if np.median(np.abs(self.lags[part] - lags)) <= 1:  # It is so near that drifting gets there too.
            return "sure" if own > AS_GOOD and inside.sum() >= FEWEST_BLOCKS / 2 else None
        fails = old < SUPPORTED * own
        if not fails and inside.sum() < FEWEST_BLOCKS:  # In a rhythm, a few blocks always fit better somewhere.
            return None
        if own > max(old, SUPPORTED) and self._is_significant(part, scores, lowest):
            return "sure"
        return "doubtful" if inside.sum() >= FEWEST_BLOCKS / 2 and own > AS_GOOD and fails else None

    def _across_a_gap(self, part: slice, lags: Array) -> bool:
        """Whether the jump only shortens a gap in y's times, as where its clock was set forward."""
        jump = abs(np.median(self.lags[part] - lags))
        gaps = np.diff(runs(self.y.seen < SUPPORTED))
        return bool(jump > self.size and (np.abs(gaps - jump) < self.size + CRYSTAL * jump).any())

    def _is_significant(self, part: slice, scores: Array, lowest: Array) -> bool:
        """On its best blocks in a row, against the other lags that they favour."""
        count = min(part.stop - part.start, max(JUDGED // self.size, 2))
        first = part.start + int(np.convolve(self.support[part], np.ones(count), "valid").argmax())
        blocks = np.arange(first, first + count)
        k = np.arange(self.starts[first], min(self.starts[blocks[-1]] + self.size, len(self.v)))
        slope, lag = (
            np.polyfit(self.starts[blocks] + self.size / 2 - k[0], self.lags[blocks], 1)
            if count > 2
            else (0, self.lags[first])
        )
        totals = scores[blocks[lowest[blocks] == lowest[first]]].sum(0)
        peaks = np.flatnonzero(totals == maximum_filter1d(totals, 2 * DISTINCT + 1))
        others = peaks[np.argsort(-totals[peaks])] + lowest[first] - self.lags[blocks].mean()
        others = others[np.abs(others) > DISTINCT + np.ptp(self.lags[blocks])][:RIVALS]
        line, *rivals = (Line(k[0] + lag + other - self.origin, 1 + slope) for other in (0, *others))
        if len(line.overlap(len(self.u), len(k))) < SHORTEST_BLOCK:
            return False
        return significance(self.u, self.v[k], line, rivals) >= SIGNIFICANT


def _taken(scores: Array, cells: Array) -> Array:
    """Each row's scores at its cells, and 0 outside the row."""
    inside = (cells >= 0) & (cells < scores.shape[1])
    return np.take_along_axis(scores, cells * inside, axis=1) * inside
