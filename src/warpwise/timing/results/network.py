"""Linking devices in pairs, outwards from the first. All times are seconds from a device's own first sample."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from warpwise.core.events import Events
from warpwise.core.recording import Recording
from warpwise.core.timemap import TimeMap
from warpwise.core.types import Array
from warpwise.core.video import view_of
from warpwise.features.prepared import Prepared
from warpwise.features.video import Views, likely_views
from warpwise.timing.clocks.brief import refined_within
from warpwise.timing.clocks.curve import DRIFTS
from warpwise.timing.clocks.link import Jump, Link, link
from warpwise.timing.clocks.lists import Device, pairs_of
from warpwise.timing.clocks.pair import Hint, Pair, dated_line
from warpwise.timing.clocks.scan import Line
from warpwise.timing.judge.views import by_best_views
from warpwise.timing.results.loops import Edge, reconciled

MOST_LINKS = 3  # of each device to those that are placed before it
LEAST_OVERLAP = 1 / 5  # of the shorter of two placed devices, for a further link between them to be worth a search
BESIDE_AN_ANCHOR = 1.0  # Seconds. The signals may have a delay of their own, which an exact anchor takes out.
CONTRADICTS = 3.0  # standard deviations of the signals' times
CRYSTAL_STD = min(DRIFTS)
PASSED_ON = 0.5  # Of a jump. One that shows less on the first clock was the other device's.
How = Literal["first", "signals", "anchors", "event", "clocks", "contradicted", "nothing"]


class Node(NamedTuple):
    recording: Recording
    prepared: Callable[[str], Prepared]  # of each view
    anchors: Array  # (time on the first, its own)

    def device(self, view: str) -> Device:
        return view_of(self.recording, view), self.prepared(view)

    @property
    def is_list(self) -> bool:
        return isinstance(self.recording, Events)

    @property
    def step(self) -> float:
        """Between samples. A list has none."""
        return 0.0 if self.is_list else self.recording.step or 1.0

    @property
    def duration(self) -> float:
        return self.recording.duration

    def has_gap_at(self, time: float) -> bool:
        if self.is_list:  # Nothing shows where it was not running.
            return False
        missing = self.prepared("").missing
        return bool(missing[int(np.clip(time / self.step, 0, len(missing) - 1))].all())


class Placement(NamedTuple):
    how: How
    map: TimeMap | None = None  # to the first one's times
    through: int | None = None  # the device that it was linked to
    link: Link | None = None
    drift: float | None = None
    drift_std: float | None = None
    jumps: tuple[Jump, ...] = ()
    disagreement: float = 0.0  # seconds, around the loops that it is part of
    overruled: float | None = None  # seconds by which the signals put it later than the user's word does
    refined: float | None = None  # seconds by which too brief signals moved it from its anchors, within the bound

    @property
    def reliable(self) -> bool:
        return self.how in ("first", "signals", "anchors")


def _as_seen_by_x(jump: Jump, found: Link) -> Jump:
    at, earliest, latest = found.map([jump.at, jump.earliest, jump.latest]).tolist()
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
        self.far = max(sum(node.duration for node in nodes) + reach, 1.0)
        ends = np.array([-4 * self.far, 5 * self.far])
        self.placements = {0: Placement("first", TimeMap(ends, ends), drift=0.0, drift_std=0.0)}
        self.guesses: dict[int, Placement] = {}
        self.overruled: dict[int, float] = {}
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
        return [self.placements.get(k) or self.guesses.get(k) or self._by_clocks(k) for k in range(count)]

    def _try(self, a: int, b: int) -> bool:
        """Whether b is newly placed."""
        known = b in self.placements
        if known and (sum(edge.b == b for edge in self.edges) >= MOST_LINKS or not self._overlap(a, b)):
            return False
        hint = self._hint(a, b)
        if not (found := self._link(a, b, hint)):
            return False
        if not found.keeps(hint):
            if found.event is None and hint.stated:
                self.overruled.setdefault(b, float(found.map(hint.at) - hint.stated(hint.at)))
            return False
        if not found.reliable:
            self.guesses.setdefault(b, self._through(a, b, found)._replace(how="event"))
            return False
        self.edges.append(Edge(a, b, found))
        if self._learn_losses(a, b, found):
            for k, placement in self.placements.items():  # They stand in the order in which they were placed.
                if placement.link and placement.through is not None:
                    self.placements[k] = self._through(placement.through, k, placement.link)
        if not known:
            self.placements[b] = self._through(a, b, found)
        return not known

    def _learn_losses(self, a: int, b: int, found: Link) -> bool:
        """A device may lose samples where the one that placed it was not running. Says whether the link shows any."""
        learned = False
        for jump in found.jumps:
            k, lost = (b, jump) if jump.size > 0 else (a, _as_seen_by_x(jump, found))
            placing = self.placements[k].link if k in self.placements else None
            set_forward = jump.size < 0 and self.nodes[b].has_gap_at(jump.at - jump.size / 2)
            if placing is None or set_forward or placing.confirmed.min() < lost.at < placing.confirmed.max():
                continue
            if not any(
                other.earliest <= lost.latest and lost.earliest <= other.latest for other in self.later_jumps[k]
            ):
                self.later_jumps[k].append(lost)
                learned = True
        return learned

    def _views(self, a: int, b: int) -> list[Views]:
        return likely_views(self.nodes[a].recording, self.nodes[b].recording)

    def _pairs(self, a: int, b: int, views: Views) -> Iterator[Pair]:
        return pairs_of(self.nodes[a].device(views.x), self.nodes[b].device(views.y), views)

    def _link(self, a: int, b: int, hint: Hint) -> Link | None:
        return by_best_views(
            self._views(a, b), lambda views, price: self._link_by(a, b, views, hint._replace(price=price))
        )

    def _link_by(self, a: int, b: int, views: Views, hint: Hint) -> Link | None:
        """Every event of a list looks like any other, so no one of them makes a guess."""
        listed = self.nodes[a].is_list or self.nodes[b].is_list
        for pair in self._pairs(a, b, views):
            if (found := link(pair, hint, self.far)) and (found.event is None or not (listed or pair.events)):
                return found._replace(views=views)
        return None

    def _is_pinned(self, k: int) -> bool:
        return bool(len(self.nodes[k].anchors)) and self.max_offset is None

    def _map(self, k: int) -> TimeMap:
        time_map = self.placements[k].map
        assert time_map
        return time_map

    def _overlap(self, a: int, b: int) -> bool:
        (a_first, a_last), (b_first, b_last) = (self._map(k)([0, self.nodes[k].duration]) for k in (a, b))
        return min(a_last, b_last) - max(a_first, b_first) > LEAST_OVERLAP * min(a_last - a_first, b_last - b_first)

    def _hint(self, a: int, b: int) -> Hint:
        """The user's word applies at an anchor, or else at the start, and is carried from the first clock to a's."""
        y, within, dated = self.nodes[b], self.max_offset, dated_line(self.nodes[0].recording, self.nodes[b].recording)
        if len(y.anchors):
            on_first, at = y.anchors[len(y.anchors) // 2]
            within = within or BESIDE_AN_ANCHOR
        elif within is not None or dated:
            on_first, at = dated.offset if dated else 0.0, 0.0
        else:
            return Hint(dated_line(self.nodes[a].recording, y.recording))
        to_first = self._map(a)
        late = on_first - np.interp(on_first, to_first.target, to_first.target - to_first.source) - at
        return Hint(Line(float(late), 1.0), within, float(at))

    def _through(self, a: int, b: int, found: Link) -> Placement:
        time_map, first = found.map, found.confirmed.min()
        for jump in sorted(self.later_jumps[b], key=lambda jump: -abs(jump.at - first)):
            time_map = _with_loss(time_map, jump, later=jump.at > first)
        before, time_map = self.placements[a], time_map.then(self._map(a))
        zones = np.reshape([(jump.earliest - 1e-6, jump.latest + 1e-6) for jump in found.jumps], (-1, 2))
        shown = np.abs(np.diff(time_map(zones)) - np.diff(zones))[:, 0]
        jumps = [jump for jump, size in zip(found.jumps, shown) if size > PASSED_ON * abs(jump.size)]
        drift = (1 + (before.drift or 0)) * (1 + found.drift) - 1
        drift_std = float(np.hypot(before.drift_std or 0, found.drift_std))
        jumps = sorted([*jumps, *self.later_jumps[b]])
        placement = Placement("signals", time_map, a, found, drift, drift_std, tuple(jumps))
        return self._pinned(placement, self.nodes[b]) if self._is_pinned(b) else placement

    @staticmethod
    def _pinned(placement: Placement, node: Node) -> Placement:
        time_map = placement.map
        assert time_map
        on_first, times = node.anchors.T
        source = np.sort(np.r_[time_map.source, times])
        order = np.argsort(np.r_[time_map.source, times], kind="stable")
        target, std = (
            np.r_[knots, at][order]
            for knots, at in ((time_map.target, time_map(times)), (time_map.std, time_map.std_at(times)))
        )
        later = time_map(times) - on_first
        moved = TimeMap(source, np.maximum.accumulate(target - np.interp(source, times, later)), std)
        doubtful = later[np.abs(later) > CONTRADICTS * np.maximum(time_map.std_at(times), node.step)]
        return placement._replace(map=moved, overruled=max(doubtful.tolist(), key=abs, default=None))

    def _by_anchors(self, k: int) -> Placement:
        """Between two anchors the drift is theirs, and beyond them it is a crystal's, unknown."""
        node = self.nodes[k]
        on_first, times = node.anchors.T
        pair = next(self._pairs(0, k, self._views(0, k)[0]), None) if self.max_offset else None
        refined = pair and refined_within(pair, self._hint(0, k))
        on_first = on_first + (refined[0] if refined else 0)
        drift = float(np.ptp(on_first) / np.ptp(times) - 1) if len(times) > 1 else None
        source, beyond = np.r_[times[0] - self.far, times, times[-1] + self.far], self.far * (1 + (drift or 0))
        near = refined[1] if refined else max(self.max_offset or 0, self.nodes[0].step, node.step) / np.sqrt(3)
        drift_std = min(np.sqrt(2) * near / np.ptp(times), 1.0) if len(times) > 1 else CRYSTAL_STD
        std = near + drift_std * np.r_[self.far, np.zeros(len(times)), self.far]
        time_map = TimeMap(source, np.r_[on_first[0] - beyond, on_first, on_first[-1] + beyond], std)
        found = Placement("anchors", time_map, drift=drift, drift_std=None if drift is None else float(drift_std))
        return found._replace(overruled=self.overruled.get(k), refined=refined[0] if refined else None)

    def _by_clocks(self, k: int) -> Placement:
        if (dated := dated_line(self.nodes[0].recording, self.nodes[k].recording)) is None:
            return Placement("nothing", overruled=self.overruled.get(k))
        ends = np.array([0, self.nodes[k].duration])
        time_map = TimeMap(ends, dated(ends), self.max_offset or self.far / 2)
        return Placement("clocks", time_map, overruled=self.overruled.get(k))

    def _reconcile(self) -> None:
        fixed = {k for k, placement in self.placements.items() if placement.how != "signals" or self._is_pinned(k)}
        maps = {k: self._map(k) for k in self.placements}
        for k, change in reconciled(maps, self.edges, fixed).items():
            before = self.placements[k]
            self.placements[k] = before._replace(
                how="contradicted" if change.contradicted else before.how,
                map=change.map,
                drift=None if before.drift is None else before.drift + change.drift,
                drift_std=before.drift_std and float(np.hypot(before.drift_std, change.drift)),
                disagreement=change.disagreement,
            )
        for k, placement in list(self.placements.items()):  # They stand in the order in which they were placed.
            if placement.through is not None and not self.placements[placement.through].reliable:
                self.placements[k] = placement._replace(how="contradicted")
