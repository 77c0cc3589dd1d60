"""Linking devices in pairs, outwards from the first. All times are seconds from a device's own first sample."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from warpwise.clocks.curve import DRIFTS
from warpwise.clocks.device import Device
from warpwise.clocks.link import Jump, Link, link_of
from warpwise.clocks.scan import Line
from warpwise.clocks.search import LEAST_OVERLAP, Hint
from warpwise.clocks.seed import seed_of
from warpwise.core.recording import Recording
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array
from warpwise.synchronise.loops import Edge, reconciled

MOST_LINKS = 3  # of each device to those that are placed before it
BESIDE_AN_ANCHOR = 1.0  # Seconds. The signals may have a delay of their own, which an exact anchor takes out.
BOUND_DEVIATIONS = 3.0  # by which an answer may lie beyond the user's bound
CRYSTAL = min(DRIFTS)
PASSED_ON = 0.5  # Of a jump. One that shows less on the first clock was the other device's.
How = Literal["first", "signals", "anchors", "clocks", "contradicted", "doubted", "nothing"]


class Node(NamedTuple):
    recording: Recording
    device: Device
    anchors: Array  # (time on the first, its own)

    @property
    def step(self) -> float:
        return self.recording.step or 1.0

    @property
    def duration(self) -> float:
        return self.recording.duration

    def has_gap_at(self, time: float) -> bool:
        missing = self.device.missing
        return missing is not None and bool(missing[int(np.clip(time / self.step, 0, len(missing) - 1))].all())

    @property
    def expected_at(self) -> float:
        """The time of its own at which the user's word places it."""
        return float(self.anchors[len(self.anchors) // 2, 1]) if len(self.anchors) else 0.0


class Placement(NamedTuple):
    how: How
    map: TimeMap | None = None  # to the first one's times
    through: int | None = None  # the device that it was linked to
    link: Link | None = None
    drift: float | None = None
    drift_std: float | None = None
    jumps: tuple[Jump, ...] = ()
    disagreement: float = 0.0  # seconds, around the loops that it is part of
    overruled: float | None = None  # seconds by which the signals put it later than its anchors do

    @property
    def reliable(self) -> bool:
        return self.how in ("first", "signals", "anchors")


def _as_seen_by_x(jump: Jump, link: Link) -> Jump:
    at, earliest, latest = link.map([jump.at, jump.earliest, jump.latest]).tolist()
    return Jump(at, -jump.size, earliest, latest)


def _with_loss(time_map: TimeMap, jump: Jump, later: bool) -> TimeMap:
    """The side of the jump that was not confirmed moves: the `later` one, or the earlier."""
    edges = np.array([jump.earliest, jump.at, jump.latest])
    source = np.union1d(time_map.source, np.r_[edges - 1e-9, edges + 1e-9])
    moved = jump.size * ((source > jump.at) - float(not later))
    near = (source > jump.earliest) & (source < jump.latest)
    target = np.maximum.accumulate(np.interp(source, time_map.source, time_map.target) + moved)
    return TimeMap(source, target, np.hypot(np.interp(source, time_map.source, time_map.std), near * jump.size / 2))


class Network:
    def __init__(self, nodes: list[Node], max_offset: float | None) -> None:
        self.nodes, self.max_offset = nodes, max_offset
        reach = max((np.abs(node.anchors).max(initial=0) for node in nodes), default=0)
        self.far = sum(node.duration for node in nodes) + reach
        ends = np.array([-2 * self.far, 3 * self.far])
        self.placements = {0: Placement("first", TimeMap(ends, ends), drift=0.0, drift_std=0.0)}
        self.doubted: dict[int, Placement] = {}
        self.edges: list[Edge] = []
        self.later_jumps: dict[int, list[Jump]] = defaultdict(list)  # which only a later link showed

    def placed(self, advance: Callable[[float], None]) -> list[Placement]:
        queue, count = [0], len(self.nodes)
        for a in queue:
            for b in range(1, count):
                if b not in queue[: queue.index(a) + 1] and self._try(a, b):
                    queue.append(b)
                advance(1 / (count - 1) / 2 ** (queue.index(a) + 1))
            if a == queue[-1]:  # The signals lead no further, so the user's word may.
                pinned = [b for b in range(1, count) if b not in self.placements and len(self.nodes[b].anchors)]
                self.placements |= {b: self._by_anchors(b) for b in pinned[:1]}
                queue += pinned[:1]
        self._reconcile()
        return [self.placements.get(k) or self.doubted.get(k) or self._by_clocks(k) for k in range(count)]

    def _try(self, a: int, b: int) -> bool:
        """Whether b is newly placed."""
        x, y, known = self.nodes[a], self.nodes[b], b in self.placements
        if known and (sum(edge.b == b for edge in self.edges) >= MOST_LINKS or not self._overlap(a, b)):
            return False
        if not (x.device.varies and y.device.varies):
            return False
        hint = self._hint(a, b)
        if not (seed := seed_of(x.device, y.device, x.step / y.step, hint)):
            return False
        link = link_of(x.device, y.device, seed, (x.step, y.step), self.far)
        if not self._within_bounds(link, hint, x, y):
            return False
        if not link.sure:
            self.doubted.setdefault(b, self._through(a, b, link)._replace(how="doubted"))
            return False
        self.edges.append(Edge(a, b, link, x.duration, y.duration))
        if self._learn_losses(a, b, link):
            for k, own in self.placements.items():  # They stand in the order in which they were placed.
                if own.link and own.through is not None:
                    self.placements[k] = self._through(own.through, k, own.link)
        if not known:
            self.placements[b] = self._through(a, b, link)
        return not known

    def _learn_losses(self, a: int, b: int, link: Link) -> bool:
        """A device may lose samples where the one that placed it was not running. Says whether the link shows any."""
        learned = False
        for jump in link.jumps:
            k, lost = (b, jump) if jump.size > 0 else (a, _as_seen_by_x(jump, link))
            own = self.placements[k].link if k in self.placements else None
            set_forward = jump.size < 0 and self.nodes[b].has_gap_at(jump.at - jump.size / 2)
            if own is None or set_forward or own.confirmed[0] < lost.at < own.confirmed[1]:
                continue
            if not any(
                other.earliest <= lost.latest and lost.earliest <= other.latest for other in self.later_jumps[k]
            ):
                self.later_jumps[k].append(lost)
                learned = True
        return learned

    @staticmethod
    def _within_bounds(link: Link, hint: Hint, x: Node, y: Node) -> bool:
        """Where the user's word applies: at an anchor, or else at the start."""
        if hint.stated is None or hint.within is None:
            return True
        own = y.expected_at
        miss = link.map(own) - hint.stated(np.array(own / y.step)) * x.step
        return bool(abs(miss) <= hint.within * x.step + BOUND_DEVIATIONS * link.map.std_at(own))

    def _is_pinned(self, k: int) -> bool:
        return bool(len(self.nodes[k].anchors)) and self.max_offset is None

    def _map(self, k: int) -> TimeMap:
        time_map = self.placements[k].map
        assert time_map
        return time_map

    def _overlap(self, a: int, b: int) -> bool:
        (a_first, a_last), (b_first, b_last) = (self._map(k)([0, self.nodes[k].duration]) for k in (a, b))
        return min(a_last, b_last) - max(a_first, b_first) > LEAST_OVERLAP * min(a_last - a_first, b_last - b_first)

    def _dated(self, a: int, b: int) -> float | None:
        """When b starts on a's clock, if both give the date or the time of day."""
        first, second = self.nodes[a].recording.clock, self.nodes[b].recording.clock
        return second.reads_ahead_of(first) if first and second and first.absolute and second.absolute else None

    def _hint(self, a: int, b: int) -> Hint:
        x, y, within = self.nodes[a], self.nodes[b], self.max_offset
        if len(y.anchors):
            on_first, own = y.anchors[len(y.anchors) // 2]
            within = within or BESIDE_AN_ANCHOR
        elif within is not None or self._dated(0, b) is not None:
            on_first, own = self._dated(0, b) or 0.0, 0.0
        else:
            late = self._dated(a, b)
            return Hint(None if late is None else Line(late / x.step, y.step / x.step))
        to_first = self._map(a)
        late = on_first - np.interp(on_first, to_first.target, to_first.target - to_first.source) - own
        # An anchor bounds the offset where it lies, and the clocks drift from there.
        room = None if within is None else (within + 3 * CRYSTAL * y.duration) / x.step
        return Hint(Line(float(late) / x.step, y.step / x.step), room)

    def _through(self, a: int, b: int, link: Link) -> Placement:
        time_map = link.map
        for jump in sorted(self.later_jumps[b], key=lambda own: -abs(own.at - link.confirmed[0])):
            time_map = _with_loss(time_map, jump, later=jump.at > link.confirmed[0])
        before, time_map = self.placements[a], time_map.then(self._map(a))
        ends = time_map(
            np.reshape([(own.earliest, own.latest) for own in link.jumps], (-1, 2)) + np.array([-1e-6, 1e-6])
        )
        jumps = [
            own
            for own, (start, stop) in zip(link.jumps, ends)
            if abs(stop - start - (own.latest - own.earliest)) > PASSED_ON * abs(own.size)
        ]
        drift = (1 + (before.drift or 0)) * (1 + link.drift) - 1
        drift_std = float(np.hypot(before.drift_std or 0, link.drift_std))
        found = Placement("signals", time_map, a, link, drift, drift_std, tuple(sorted([*jumps, *self.later_jumps[b]])))
        return self._pinned(found, self.nodes[b]) if self._is_pinned(b) else found

    @staticmethod
    def _pinned(placement: Placement, node: Node) -> Placement:
        time_map = placement.map
        assert time_map
        on_first, own = node.anchors.T
        source = np.sort(np.r_[time_map.source, own])
        order = np.argsort(np.r_[time_map.source, own], kind="stable")
        target, std = (
            np.r_[knots, at][order]
            for knots, at in ((time_map.target, time_map(own)), (time_map.std, time_map.std_at(own)))
        )
        moved = target + np.interp(source, own, on_first - time_map(own))
        return placement._replace(map=TimeMap(source, np.maximum.accumulate(moved), std))

    def _by_anchors(self, k: int) -> Placement:
        """Between two anchors the drift is theirs, and beyond them it is a crystal's, unknown."""
        node = self.nodes[k]
        on_first, own = node.anchors.T
        drift = float(np.ptp(on_first) / np.ptp(own) - 1) if len(own) > 1 else None
        source, beyond = np.r_[own[0] - self.far, own, own[-1] + self.far], self.far * (1 + (drift or 0))
        near = max(self.max_offset or 0, self.nodes[0].step, node.step) / np.sqrt(3)
        drift_std = min(np.sqrt(2) * near / np.ptp(own), 1.0) if len(own) > 1 else CRYSTAL
        std = near + drift_std * np.r_[self.far, np.zeros(len(own)), self.far]
        time_map = TimeMap(source, np.r_[on_first[0] - beyond, on_first, on_first[-1] + beyond], std)
        found = Placement("anchors", time_map, drift=drift, drift_std=None if drift is None else float(drift_std))
        return found._replace(overruled=self._against_anchors(node))

    def _against_anchors(self, y: Node) -> float | None:
        """An anchor is the user's word, but a slip of the hand should show."""
        x = self.nodes[0]
        if not (x.device.varies and y.device.varies and (seed := seed_of(x.device, y.device, x.step / y.step, Hint()))):
            return None
        link = link_of(x.device, y.device, seed, (x.step, y.step), self.far)
        return float(link.map(y.anchors[0, 1]) - y.anchors[0, 0]) if link.sure else None

    def _by_clocks(self, k: int) -> Placement:
        if (late := self._dated(0, k)) is None:
            return Placement("nothing")
        ends = np.array([0, self.nodes[k].duration])
        return Placement("clocks", TimeMap(ends, ends + late, self.max_offset or self.far / 2))

    def _reconcile(self) -> None:
        fixed = {k for k, own in self.placements.items() if own.how != "signals" or self._is_pinned(k)}
        maps = {k: self._map(k) for k in self.placements}
        for k, change in reconciled(maps, self.edges, fixed).items():
            before = self.placements[k]
            self.placements[k] = before._replace(
                how="contradicted" if change.contradicted else before.how,
                map=change.map,
                drift=None if before.drift is None else before.drift + change.drift,
                disagreement=change.disagreement,
            )
        for k, own in list(self.placements.items()):  # They stand in the order in which they were placed.
            if own.through is not None and not self.placements[own.through].reliable:
                self.placements[k] = own._replace(how="contradicted")
