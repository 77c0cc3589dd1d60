"""What a column's name and unit say about the part that it plays."""

import re
from functools import lru_cache
from typing import NamedTuple

from warpwise.core.clock import DAY
from warpwise.core.names import bare_name, folded, unit_in

_TIMES = r"time|times|timestamps?|stamp|datetime|date|clock|elapsed|epoch|zeit|uhrzeit|tiempo|tijd|czas"
_ALSO_SIGNALS = r"t|temps|tempo"  # the time, a temperature, or a speed
_SECONDS_IN = {
    r"s|secs?|seconds?": 1.0,
    r"ms|msec|millis|milliseconds?": 1e-3,
    r"us|μs|usec|micros|microseconds?": 1e-6,
    r"ns|nanos|nanoseconds?": 1e-9,
    r"min|minutes?": 60.0,
    r"h|hrs?|hours?": 3600.0,
}
_TIME_UNITS = "|".join(_SECONDS_IN)
_MEASURES = (  # the usual units of anything but time
    r"[nuμmcdhk]?(?:m|g|v|a|n|nm|nmm|nt|pa|t|w|l|hz|bar)|(?:micro|milli|centi|kilo)?(?:met(?:er|re)|volt|amp|gram|newton|"
    r"watt)s?|in|inch(?:es)?|ft|feet|lbs?|rad(?:ians?)?|deg(?:s|rees?)? ?[cf]?|°?[cf]|°|[dr]p[sm]|bpm|mmhg|px|pixels?|"
    r"counts?|%|percent|celsius|fahrenheit|kelvin"
)
_LAYERS = r"depth|dept|ztop|zbot|md|tvd|mbsf|mcd|tiefe|profondeur|profundidad|age|years?|yrs?|ka|kyr|bp"
_SPECTRA = r"wavelength|wavenumber|frequency|freq|mz|retention|rt"
_AXES = rf"{_LAYERS}|{_SPECTRA}|distance|dist|distanz|chainage|station|odometer|days?|doy|weeks?|months?|m?jd"
_PACKETS = r"packet|package|pkt|seq|sequence|counter|ctr"
_SAMPLES = r"frames?|subframe|samples?|packet|pkt"
_ROWS = rf"{_SAMPLES}|{_PACKETS}|index|idx|rows?|unnamed|ticks?|nr|no|n|i"
_BESIDE_COUNTS = r"sub|number|num|id|count"
_SIGNALS = r"heading|yaw|azimuth|bearing|course|compass|direction|temp|temperature|population"
_QUANTITIES = r"angle|rotation|phase|pressure|volume|mass|weight|load|force|strain|setpoint|total|cumulative"
_CODES = (
    r"subjects?|subj|participant|patient|person|user|trial|session|run|condition|group|class|device|sensor|site|"
    r"station|id|code"
)
_EVENTS = r"events?|markers?|marks?|triggers?|trig|labels?|annotations?|codes?|stim|stimulus|status|flags?|tags?"
_DEGREES_OF_HEAT = r"(°|deg ?)?[cfk]|celsius|fahrenheit|kelvin"
_SOURCES = r"sensor|device|channel|variable|parameter|station|subject|participant|id"
_BESIDE_SOURCES = r"name|type|eye"
_SPECTRAL = r"ppm|(chemical|raman) shift|(2|two)[- _]?(theta|θ)|mass"
_SPECTRAL_UNITS = r"|ppm|1/cm|cm.*1|°|deg(rees?)?|da|a?m?u"
_DATE_PARTS = {"year": "year", "month": "month", "day": "day", "hour": "hour", "min": "minute", "minute": "minute"}
_DATE_PARTS |= {"sec": "second", "second": "second", "millisec": "millisecond", "millisecond": "millisecond"}


class Heading(NamedTuple):
    only_time: bool  # as "Time [ms]": whatever its values do, it is the clock
    time: bool  # as "logged time" or "t": a clock if it runs like one
    perhaps_time: bool  # as "T", "tempo" or "X [s]"
    seconds: float | None  # in its unit
    axis: bool  # depth, distance, age and the like
    spectral: bool  # as "ppm" or "mass": an axis only as the first column
    spectrum: bool  # as "wavelength": each value belongs to its place on it, wherever a scan starts
    layers: bool  # depth or age, of which a sample's number tells nothing
    counts: bool  # rows, frames or packets, unless it is a population's N
    samples: bool  # surely so
    numbering: bool  # as "world_index": it may number another stream's frames
    packets: bool
    signal: bool  # never a clock or a counter, however it rises
    measured: bool  # as "x [m]": a clock only as a first column of equal steps
    code: bool
    event: bool
    source: bool  # as "sensor": it may say whose each row is
    date_part: str  # "year", "month" and so on, or empty
    stamps: bool  # as "gaze_timestamp"
    dates: bool  # as "Date": its numbers may be a spreadsheet's days
    stopwatch: bool  # Its 00:05:00 is no time of day.
    minutes_first: bool  # Its 12:30 is minutes and seconds.


def is_measure(unit: str) -> bool:
    """Whether it is a usual unit of anything but time, or begins with one, as m/s does."""
    return _is(rf"(?:{_MEASURES})(?:[/*·. ^\d].*)?", folded(unit))


@lru_cache(maxsize=4096)  # The files of a collection have the same names.
def heading_of(name: str, unit: str = "") -> Heading:
    unit = unit or unit_in(name)
    words, all_words = _words(bare_name(_spaced(name))), _words(_spaced(f"{name} {unit}"))
    known = is_measure(unit) or bool(re.fullmatch("[munµμ]S", unit) and not _has(_TIMES, words))  # siemens
    timed = not known and "/" not in unit and any(_is(_TIME_UNITS, word) for word in _words(unit))
    lone, last = words[0] if len(words) == 1 else "", words[-1] if words else ""
    per = "/" in name + unit or _has(r"per|[mkc]?[mlg]|deg|rad|rev", words[-2:-1]) or known
    seconds = None if per else _seconds_in(unit, name)
    other_unit = not timed and ("°" in unit or per)
    axis = _has(_AXES, words) or words == ["m", "z"]
    in_time_units = _is(_TIME_UNITS, lone) or (_is(_TIME_UNITS, last) and last not in ("h", "hr", "min"))
    in_time_units = in_time_units and lone != "hr"
    time = _has(f"{_TIMES}|ts", words)
    time = time or (not other_unit and (in_time_units or _has("t", re.findall(r"[^\W\d_]+", name))))
    counts = not other_unit and _has(_ROWS, words) and all(_is(f"{_ROWS}|{_BESIDE_COUNTS}", word) for word in words)
    minutes_first = bool(re.search(r"(?<![:a-z])(mm?|min):s", folded(f"{name} {unit}")))
    unclaimed = not (axis or time or timed)
    return Heading(
        only_time=_has(_TIMES, words[:1]) and all(_is(f"{_TIMES}|{_TIME_UNITS}", w) for w in all_words),
        time=time,
        perhaps_time=not (other_unit or axis) and (timed or _has(_ALSO_SIGNALS, words)),
        seconds=seconds,
        axis=axis and not time,
        spectral=_is(_SPECTRAL, folded(bare_name(name))) and _is(_SPECTRAL_UNITS, folded(unit)),
        spectrum=not time and (_has(_SPECTRA, words) or words == ["m", "z"] or _is(_SPECTRAL, bare_name(name))),
        layers=_has(_LAYERS, words),
        counts=counts,
        samples=counts and _has(_SAMPLES, words),
        numbering=not other_unit and (name.endswith("#") or _has(r"index|idx|id|frames?|seq|record", words[-1:])),
        packets=_has(_PACKETS, words),
        signal=unclaimed and (_has(_SIGNALS, words) or _is(_DEGREES_OF_HEAT, folded(unit))),
        measured=unclaimed and (other_unit or _has(_QUANTITIES, words)),
        code=_has(_CODES, words) and all(_is(f"{_CODES}|{_BESIDE_COUNTS}|nr|no", word) for word in words),
        event=_has(_EVENTS, words[-1:]),
        source=_has(_SOURCES, words) and all(_is(f"{_SOURCES}|{_BESIDE_SOURCES}", word) for word in words),
        date_part=_DATE_PARTS.get(folded(name), ""),
        stamps=_has(r"timestamps?|stamp", words),
        dates=_has(r"date|datetime|datenum|datum", words),
        stopwatch=minutes_first or _has(r"elapsed|duration|lap|timer", words),
        minutes_first=minutes_first,
    )


def _seconds_in(unit: str, name: str) -> float | None:
    """By the unit, or else by the name. A short word such as HR or S counts only at its end."""
    if _is(r"d|days?", "".join(_words(unit)[:1])):
        return DAY
    if re.search(r"ss\.ms(ec)?$", folded(name)):  # as ELAN names seconds with their fraction
        return 1.0
    *earlier, last = re.findall(r"[^\W_]+", folded(_spaced(name))) or [""]
    for word in (*_words(unit), last, *(word for word in earlier if not _is("s|h|hr|min", word))):
        if size := next((size for pattern, size in _SECONDS_IN.items() if _is(pattern, word)), None):
            return size
    return None


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", folded(name))


def _is(pattern: str, word: str) -> bool:
    return bool(re.fullmatch(pattern, word))


def _has(pattern: str, words: list[str]) -> bool:
    return any(_is(pattern, word) for word in words)
