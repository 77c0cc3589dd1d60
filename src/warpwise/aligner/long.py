"""Long recordings, and sound: two clocks first, on the samples themselves, and then a warp, coarse to fine."""

from collections.abc import Iterator

import numpy as np

from warpwise.aligner import followed, pieces, sound
from warpwise.aligner.request import Map, Request
from warpwise.aligner.selection import Selection
from warpwise.aligner.verdict import SAME_CHANNELS, Finding, Verdict, descending
from warpwise.clocks.device import Device
from warpwise.clocks.link import Link, link_of
from warpwise.clocks.search import Hint
from warpwise.clocks.seed import seed_of
from warpwise.core.gaps import Observed, observed
from warpwise.core.parallel import Runner
from warpwise.core.recording import Recording

WHOLE = 100_000  # Samples of either series. Longer ones are thinned.
OTHER_RATE = 0.03  # as the log of a ratio


def verdict_of(x: Recording, y: Recording, request: Request, runner: Runner, run: Map) -> Verdict:
    devices = [Device(np.asarray(own.values), own.missing, runner) for own in (x, y)]
    clocks, link = _by_clocks(devices[0], devices[1], request) if request.steady else (None, None)
    if clocks and link and (followed.explains_jumps(link, len(y)) or not request.warping_priors):
        return clocks
    warp = _by_warp(x, y, request, runner, run)
    # Two devices may be related for only a moment. So may two takes that share an edit, and then a warp holds.
    return clocks if clocks and link and link.sure and warp.finding.caveat else warp


def _by_clocks(x: Device, y: Device, request: Request) -> tuple[Verdict, Link] | tuple[None, None]:
    prior = request.steady
    assert prior
    for rate in _rates(x, y, request):
        if seed := seed_of(x, y, rate, Hint(request.stated), known_rate=rate == request.rate):
            break
    else:
        return None, None
    seconds = followed.seconds_for(seed.match.line, [rate], request.x_step)
    link = link_of(x, y, seed, seconds, wanders=bool(request.warping_priors))
    if not followed.meets_anchors(link, seconds, prior):
        return None, None
    same = followed.same_channels(x, y, link, seconds)
    relation = SAME_CHANNELS if same else "their changes come together"
    finding = Finding(None, relation, descending(link.correlations), link.weight, None, same)
    return followed.verdict_of(link, seconds, prior, finding, not request.warping_priors), link


def _rates(x: Device, y: Device, request: Request) -> Iterator[float]:
    tried: list[float] = []
    for rate in [request.rate] if request.rate else [1.0, (len(y) - 1) / (len(x) - 1), y.scale / x.scale]:
        if all(abs(np.log(rate / other)) > OTHER_RATE for other in tried):
            tried.append(rate)
            yield rate


def _by_warp(x: Recording, y: Recording, request: Request, runner: Runner, run: Map) -> Verdict:
    sounds = [own for own in (x, y) if sound.is_sound(own)]

    def judged(a: Observed, b: Observed, own: Request) -> Verdict:
        return Selection(a, b, own, run, takes=len(sounds) == 2).verdict()

    def series(own: Recording) -> Observed | Device:
        if not any(own is other for other in sounds):
            return Device(np.asarray(own.values), own.missing, runner)
        highest = min(sound.HIGHEST, *(0.45 / (other.step or 1) for other in sounds))
        return sound.frames_of(own, sound.hop_for(sounds), highest, runner)

    # Their waves showed no clocks, and a looped beat keeps a tempo too.
    if len(sounds) == 2 and request.warping_priors:
        request = request._replace(steady=None)
    a, b = series(x), series(y)
    counts = np.array([len(a.values), len(b.values)])
    request, steps = request.on(*counts), (np.array([x.length, y.length]) - 1) / (counts - 1)
    if counts.max() > (pieces.COARSEST if sounds else WHOLE):
        first, second = (own if isinstance(own, Device) else Device.of(own, runner) for own in (a, b))
        return pieces.warped(first, second, request, judged).stretched(steps)
    whole = [_observed(own) if isinstance(own, Device) else own for own in (a, b)]
    return judged(whole[0], whole[1], request).stretched(steps)


def _observed(device: Device) -> Observed:
    return Observed(device.values) if device.missing is None else observed(device.values, device.missing)
