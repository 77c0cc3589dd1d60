"""The one rule for channels' names: letter case and a bracketed unit do not count, unless they tell two apart."""

import re
import unicodedata
from collections.abc import Sequence

_BRACKETED_UNIT = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]$")


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def bare_name(name: str) -> str:
    """A name without its letter case and its bracketed unit."""
    return _BRACKETED_UNIT.sub("", folded(name)) or folded(name)


def unit_in(name: str) -> str:
    """The unit that a name such as `knee [deg]` gives, or nothing."""
    match = _BRACKETED_UNIT.search(name)
    return match[1].strip() if match else ""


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
