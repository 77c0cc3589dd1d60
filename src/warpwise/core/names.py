"""The one rule for channels' names: letter case and a bracketed unit do not count, unless they tell two apart."""

import re
import unicodedata
from collections.abc import Sequence

# A joined table marks a repeated name after its brackets, as in "knee [deg]_y".
_BRACKETED = re.compile(r" ?(?:\[([^\[\]]*)\]|\(((?:[^()]|\([^()]*\))*)\))((?:_y|_\d*)*)$")
_NARROW_BRACKETS = str.maketrans("（）［］", "()[]")
_AFTER_A_COMMA = re.compile(r" ?, ?([^\s,()]+)$")  # as in "Temp, °C (S/N: 5501)"
_REMARK = re.compile(r".*(?:: |=|#\d|s/n).*|[-\d]{2,}|\d|left|right|raw|filtered|smoothed|mean|avg|average", re.I)


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def bare_name(name: str) -> str:
    """A name without its letter case, its unit and any remark in brackets."""
    return folded(_parts(name)[0]) or folded(name)


def unit_in(name: str) -> str:
    """The unit that a name gives, or nothing.

    >>> [unit_in(name) for name in ("knee [deg]", "knee (left)", "Temp, °C (S/N: 5501)")]
    ['deg', '', '°C']
    """
    return _parts(name)[1]


def _parts(name: str) -> tuple[str, str]:
    if not (match := _BRACKETED.search(name := name.strip().translate(_NARROW_BRACKETS))):
        unit = _AFTER_A_COMMA.search(name)
        return (name[: unit.start()], unit[1]) if unit and re.search("[°%]", unit[1]) else (name, "")
    stem, inside, mark = name[: match.start()], (match[1] or match[2] or "").strip(), match[3]
    if not _REMARK.fullmatch(inside):
        return stem + mark, inside
    unit = _AFTER_A_COMMA.search(stem) if ":" in inside else None
    return (stem[: unit.start()] + mark, unit[1]) if unit else (stem + mark, "")


_SPELLINGS = (bare_name, folded, str)  # from the loosest to the strictest


def position_of(wanted: str, names: Sequence[str]) -> int | None:
    """Which of the names is meant, if exactly one is."""
    for spelled in reversed(_SPELLINGS):
        found = [k for k, name in enumerate(names) if spelled(name) == spelled(wanted)]
        if len(found) == 1:
            return found[0]
    return None


def with_unit(name: str, unit: str) -> str:
    return name if unit_in(name) or not unit else f"{name} [{unit}]"


def matching_order(names: Sequence[str], model: Sequence[str]) -> list[int]:
    """The order that puts each name where `model` has it. Names that it lacks fill the other places in turn.

    >>> matching_order(["Hip [deg]", "toe", "KNEE"], ["knee", "hip", "ankle"])
    [2, 0, 1]
    """
    if len(names) == len(model) and list(names) != list(model):
        for spelled in _SPELLINGS:
            own, wanted = {spelled(name): k for k, name in enumerate(names)}, [spelled(name) for name in model]
            if len(own) == len(set(wanted)) == len(names):
                others = (k for name, k in own.items() if name not in wanted)
                return [own[name] if name in own else next(others) for name in wanted]
    return list(range(len(names)))
