"""Units as files spell them, so that channels of one name are never compared in two."""

import re
import unicodedata
from collections import Counter
from math import pi
from typing import NamedTuple

STANDARD_GRAVITY = 9.80665  # m/s²
_PREFIXES = {"n": 1e-9, "u": 1e-6, "μ": 1e-6, "m": 1e-3, "c": 1e-2, "d": 0.1, "h": 1e2, "k": 1e3, "M": 1e6}
# Each unit's spellings, its size, and what it measures. A sensor's g is gravity, and a mass in g matches only mg.
_UNITS = {
    "m meter meters metre metres": (1, "length"),
    "millimeter millimeters millimetre millimetres": (1e-3, "length"),
    "in inch inches": (0.0254, "length"),
    "ft feet foot": (0.3048, "length"),
    "s sec secs second seconds": (1, "time"),
    "min minute minutes": (60, "time"),
    "h hr hour hours": (3600, "time"),
    "rad radian radians": (1, "angle"),
    "deg degs degree degrees °": (pi / 180, "angle"),
    "dps": (pi / 180, "angle /time"),
    "rpm": (pi / 30, "angle /time"),
    "g G": (STANDARD_GRAVITY, "length /time /time"),
    "Hz": (1, "/time"),
    "V volt volts": (1, "voltage"),
    "A": (1, "current"),
    "N nt newton newtons": (1, "force"),
    "Nm": (1, "force length"),
    "Nmm ntmm": (1e-3, "force length"),
    "Pa": (1, "pressure"),
    "bar": (1e5, "pressure"),
    "mmHg": (133.322, "pressure"),
    "T": (1, "flux"),
    "W": (1, "power"),
    "l L": (1, "volume"),
    "°C degC C celsius": (1, "celsius"),
    "°F degF fahrenheit": (1, "fahrenheit"),
    "kelvin": (1, "kelvin"),
    "gram grams": (1, "mass"),
    "lb lbs pound pounds": (453.59237, "mass"),
    "px pixel pixels": (1, "pixel"),
    "count counts": (1, "count"),
    "% percent": (1, "percent"),
}
_SPELLED = {spelling: unit for spellings, unit in _UNITS.items() for spelling in spellings.split()}
_FACTOR = re.compile(r"([/*·. ]?) *([^/*·. ^\d-]+)\^?(-?\d)?")
_REMARK = re.compile(r"[a-z ]{4,}|[lr]|[-\d]*", re.I)  # Brackets also hold such things as (left) and (2).


class Unit(NamedTuple):
    size: float
    dimensions: dict[str, int]


def parsed(text: str) -> Unit | None:
    """A unit that is known, with any prefix, product or ratio.

    >>> parsed("mm/s²")
    Unit(size=0.001, dimensions={'length': 1, 'time': -2})
    """
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("**", "^")
    factors, size, dimensions = list(_FACTOR.finditer(text)), 1.0, Counter[str]()
    if not factors or "".join(factor[0] for factor in factors) != text:
        return None
    for joint, name, exponent in (factor.groups() for factor in factors):
        if (simple := _simple(name) or _simple(name.lower())) is None:
            return None
        power = int(exponent or 1) * (-1 if joint == "/" else 1)
        size *= simple[0] ** power
        for dimension in simple[1].split():
            dimensions[dimension.lstrip("/")] += -power if dimension[0] == "/" else power
    return Unit(size, dict(dimensions))


def _simple(name: str) -> tuple[float, str] | None:
    if name in _SPELLED:
        return _SPELLED[name]
    if name[0] in _PREFIXES and name[1:] in _SPELLED:
        size, dimensions = _SPELLED[name[1:]]
        return _PREFIXES[name[0]] * size, dimensions
    return None


def conversion(unit: str, into: str) -> float | None:
    """What to multiply values by. It is 1 if either unit is not stated, and None if nothing converts them."""
    if not (unit and into) or unit.casefold() == into.casefold():
        return 1.0
    own, other = parsed(unit), parsed(into)
    if own and other:
        return own.size / other.size if own.dimensions == other.dimensions else None
    remarks = not (own or other) and all(_REMARK.fullmatch(text) for text in (unit, into))
    return 1.0 if remarks or "-" in (unit, into) else None
