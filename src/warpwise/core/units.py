"""Units as files spell them, so that channels of one name are never compared in two. Pint knows their sizes."""

import re
import unicodedata
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

UNSTATED = ("", "-", "a.u.", "au", "no_units")
# Instruments' spellings that Pint does not know, or takes for something else. Each stands for a whole word.
_SPELLINGS = {
    r"(?i:(?:°|deg(?:rees?)?) ?(?:c|celsius))|^C$": "degC",
    r"(?i:(?:°|deg(?:rees?)?) ?(?:f|fahrenheit))|^F$": "degF",
    r"(?P<force>k?N)-?(?P<length>[mc]?m)": r"(\g<force>*\g<length>)",
    r"nt(?P<length>m{1,2})": r"(N*\g<length>)",
    r"(?P<prefix>[nuμmk]?)v": r"\g<prefix>V",
    r"(?P<prefix>k?)hz": r"\g<prefix>Hz",
    r"(?P<prefix>[hk]?)pa": r"\g<prefix>Pa",
    r"nt": "N",
    r"dps": "(deg/s)",
    r"bpm": "(1/min)",
    r"px": "pixel",
    r"(?P<prefix>[kM]?)Ohms?": r"\g<prefix>ohm",
    r"mb": "mbar",
    r"permil": "permille",
    r"Lux": "lux",
    r"(?P<prefix>m?)gauss": r"(\g<prefix>T/10000)",
}
_G = re.compile(r"\b([uμm]?)[gG]\b")
_EXPONENT = re.compile(r"(?<=[^\W\d])(?:\^|\*\*)?(-?\d)\b")
_ARITHMETIC = re.compile(r"\^|\*\*(?!-?\d(?![\d. ]*\*\*)\b)|[\d)] *\*\*|.{60}")  # that no unit needs
_REMARK = re.compile(r"[^\W\d_]{3}[\w ]+|[lr]", re.I)  # Brackets also hold such things as a person's name.


class Conversion(NamedTuple):
    """Values are multiplied by the factor, and then shifted, as a temperature must be."""

    factor: float = 1.0
    shift: float = 0.0


SAME = Conversion()


@cache
def conversion(unit: str, into: str) -> Conversion | None:
    """None if nothing converts them. A unit that is not stated is taken to be the other.

    >>> conversion("g", "m/s²").factor
    9.80665
    """
    if unit == into or unit in UNSTATED or into in UNSTATED:
        return SAME
    own, other = _readings(unit), _readings(into)
    found = next(filter(None, (_between(*pair) for pair in product(own, other))), None)
    if unit.casefold() == into.casefold():  # MV may be megavolts, or mV from a program that writes in capitals.
        return SAME if found in (None, SAME) else None
    sides = {unit.lower(), into.lower()} == {"l", "r"}
    remarks = not (own or other) and all(_REMARK.fullmatch(text) for text in (unit, into))
    return SAME if sides or remarks else found


def _readings(text: str) -> list[Any]:
    """What it may mean, as Pint's quantities, the likeliest first. A g is gravity, or else a gram or a gauss."""
    text = unicodedata.normalize("NFKC", text.replace("º", "°")).replace("−", "-")
    spelled = _respelled(text)
    spellings = [_G.sub(r"\1gravity", spelled), spelled, _G.sub(r"(\1T/10000)", spelled) if "G" in text else spelled]
    if text.isupper() or _REMARK.fullmatch(text):  # Only then does the letter case say nothing.
        spellings.append(_respelled(text.lower()))
    found = []
    for spelling in dict.fromkeys(spellings):
        try:
            found += [] if _ARITHMETIC.search(spelling) else [_registry().Quantity(spelling)]
        except Exception:  # Pint's parser fails in many ways on what is no unit.
            continue
    return found


def _respelled(text: str) -> str:
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(rf"(?<![^\W\d])(?:{pattern})(?![^\W\d])", spelling, text)
    return _EXPONENT.sub(r"**\1", text)


def _between(own: Any, other: Any) -> Conversion | None:
    """Root units tell an angle from a share and rad/s from Hz, which have the same dimensions."""
    if own.to_root_units().units != other.to_root_units().units or not (own.magnitude and other.magnitude):
        return None
    with np.errstate(all="ignore"):
        zero, one, two = type(own)(np.arange(3.0) * own.magnitude, own.units).m_as(other.units) / other.magnitude
    linear = abs(two - 2 * one + zero) < 1e-9 * abs(one - zero)  # Decibels are not.
    return (
        Conversion(1.0 if np.isclose(one - zero, 1, 1e-12, 0) else float(one - zero), float(zero)) if linear else None
    )


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
