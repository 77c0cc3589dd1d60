"""What a column's name and unit say about the part that it plays."""

import re
from functools import lru_cache
from typing import NamedTuple

from warpwise.core.names import bare_name, folded, unit_in
from warpwise.core.units import parsed

_TIMES = r"time|times|timestamps?|stamp|datetime|date|clock|elapsed|epoch|zeit|uhrzeit|tiempo|tijd|czas"
_ALSO_SIGNALS = r"t|temps|tempo"  # the time, a temperature, or a speed
_SECONDS_IN = {
    r"s|secs?|seconds?": 1.0,
    r"ms|msec|millis|milliseconds?": 1e-3,
    r"us|μs|usec|micros|microseconds?": 1e-6,
    r"ns|nanos|nanoseconds?": 1e-9,
    r"min|minutes?": 60.0,
    r"h|hours?": 3600.0,
}
_TIME_UNITS = "|".join(_SECONDS_IN)
_AXES = (
    r"depth|dept|md|tvd|mbsf|mcd|tiefe|profondeur|profundidad|distance|dist|distanz|chainage|station|odometer|age|"
    r"years?|yrs?|ka|kyr|bp|days?|weeks?|months?|wavelength|wavenumber|frequency|freq|mz|retention|rt"
)
_PACKETS = r"packets?|packages?|pkt|seq|sequence|counter|ctr"
_ROWS = rf"frames?|subframe|samples?|index|idx|rows?|unnamed|ticks?|nr|no|n|i|{_PACKETS}"
_BESIDE_COUNTS = r"sub|number|num|id|count"
_SIGNALS = (
    r"heading|yaw|angle|azimuth|bearing|course|direction|phase|temp|temperature|population|pressure|volume|mass|"
    r"weight|load|force|strain|setpoint|total|cumulative"
)
_CODES = r"subjects?|subj|participant|patient|person|user|trial|session|run|condition|group|class|device|sensor|id|code"
_EVENTS = r"events?|markers?|marks?|triggers?|trig|labels?|annotations?|codes?|stim|stimulus|status|flags?|tags?"
_DATE_PARTS = r"year|month|day|hour|min(ute)?|(milli)?sec(ond)?"


class Heading(NamedTuple):
    only_time: bool  # as "Time [ms]": whatever its values do, it is the clock
    time: bool  # as "logged time" or "t": a clock if it runs like one
    perhaps_time: bool  # as "T", "tempo" or "X [s]"
    seconds: float | None  # in its unit
    axis: bool  # depth, distance, age and the like
    counts: bool  # rows, frames or packets
    packets: bool
    signal: bool  # never a clock or a counter, however it rises
    code: bool
    event: bool
    date_part: bool


@lru_cache(maxsize=4096)  # The files of a collection have the same names.
def heading_of(name: str, unit: str = "") -> Heading:
    unit = unit or unit_in(name)
    words, all_words = _words(bare_name(_spaced(name))), _words(_spaced(f"{name} {unit}"))
    known = parsed(unit)
    timed = known.dimensions == {"time": 1} if known else any(_is(_TIME_UNITS, word) for word in _words(unit))
    seconds = next((size for pattern, size in _SECONDS_IN.items() if _has(pattern, all_words)), None)
    other_unit = not timed and bool(known or "°" in unit)
    lone = words[0] if len(words) == 1 else ""
    axis = _has(_AXES, words) or words == ["m", "z"]
    in_time_units = bool(words) and _is(_TIME_UNITS, words[-1]) and words[-1] not in ("h", "min")
    time = _has(f"{_TIMES}|ts", words) or _is(_TIME_UNITS, lone) or in_time_units
    time = not other_unit and (time or _has("t", re.findall(r"[^\W\d_]+", name)))
    counts = _has(_ROWS, words) and all(_is(f"{_ROWS}|{_BESIDE_COUNTS}", word) for word in words)
    return Heading(
        only_time=time and _has(_TIMES, words[:1]) and all(_is(f"{_TIMES}|{_TIME_UNITS}", w) for w in all_words),
        time=time,
        perhaps_time=not (other_unit or axis) and (timed or _has(_ALSO_SIGNALS, words)),
        seconds=None if other_unit else seconds,
        axis=axis and not time,
        counts=counts or _has(_PACKETS, words),
        packets=_has(_PACKETS, words),
        signal=not (axis or time or timed) and (other_unit or _has(_SIGNALS, words)),
        code=_has(_CODES, words) and all(_is(f"{_CODES}|{_BESIDE_COUNTS}|nr|no", word) for word in words),
        event=_has(_EVENTS, words[-1:]),
        date_part=_is(_DATE_PARTS, folded(name)),
    )


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", folded(name))


def _is(pattern: str, word: str) -> bool:
    return bool(re.fullmatch(pattern, word))


def _has(pattern: str, words: list[str]) -> bool:
    return any(_is(pattern, word) for word in words)
