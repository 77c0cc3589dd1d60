"""Named arrays as tables, for the formats that hold no more than that. A matrix lies along the times beside it."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.series import TRANSPOSED, as_numbers
from warpwise.io.clock import steady
from warpwise.io.files import require_room
from warpwise.io.headings import heading_of
from warpwise.io.table import MANY_COLUMNS, Column, Contents, Opening, Table

LISTED = 12  # arrays, in a message
_RATES = r"fs|srate|sampl(e|ing)_?(rate|freq(uency)?)|rate"
_INDEX = re.compile(r"(?<!\.signals)[({](\d+)[)}]")  # Simulink's signals(k) are channels.


class Stored(NamedTuple):
    values: Any  # an array, or a dataset that is read when it is made one
    unit: str = ""
    rate: float | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)

    @property
    def is_vector(self) -> bool:
        return max(self.shape) == self.values.size


Arrays = dict[str, Stored]


def rate_among(fields: Mapping[str, Any]) -> float | None:
    """The samples a second, if a lone number beside the arrays is named so."""
    for name in fields:
        if re.fullmatch(_RATES, name, re.I) and (value := np.asarray(fields[name])).size == 1:
            return float(value.item()) if value.dtype.kind in "iuf" and 0 < value.item() < np.inf else None
    return None


def text_of(value: Any) -> str:
    """An attribute that is text, however it is stored."""
    first = next(iter(np.ravel(value)), "")
    return (first.decode("utf-8", "replace") if isinstance(first, bytes) else str(first)).strip()


def contents_of_arrays(opening: Opening, arrays: Arrays, joint: str = ".", *, turns: bool = True) -> Contents:
    """`joint` separates the parts of a name. With `turns`, a matrix of a few very long rows has time along them."""
    every = {name: array for name, array in arrays.items() if array.values.size > 1}
    arrays = _under(opening, every, joint) if opening.part else every
    if not arrays:
        raise WarpwiseError(f"{opening.file} is empty: it holds no array of two or more numbers.")
    tables, skip = _Tables(opening, joint, TRANSPOSED if turns else np.inf), len(opening.part or "")
    indexed = {name: array for name, array in arrays.items() if _INDEX.search(name, skip)}
    if 2 * _size(indexed) > _size(arrays):
        return _members(tables, indexed, skip, {name: every[name] for name in every if not _INDEX.search(name)})
    arrays = {name: array for name, array in arrays.items() if name not in indexed}
    return Contents(tables.of(arrays, every), others=[name for name in every if name not in arrays][:LISTED])


def _size(arrays: Arrays) -> int:
    return sum(array.values.size for array in arrays.values())


def _under(opening: Opening, arrays: Arrays, joint: str) -> Arrays:
    """The variable that is named, or all within the struct, the group or the cell."""
    pattern = rf"{re.escape(opening.part or '')}(?:$|[{re.escape(joint)}({{])"
    for flags in (0, re.I):
        if found := {name: array for name, array in arrays.items() if re.match(pattern, name, flags)}:
            return found
    raise WarpwiseError(f"{opening.file} has no variable {opening.part!r}. It has: {_described(arrays)}.")


def _described(arrays: Arrays) -> str:
    more = f" and {len(arrays) - LISTED} more" * (len(arrays) > LISTED)
    return ", ".join(f"{name} {array.shape}" for name, array in list(arrays.items())[:LISTED]) + more


def _members(tables: "_Tables", indexed: Arrays, skip: int, shared: Arrays) -> Contents:
    """Cells and struct arrays. Several of one length, such as knee{k} and hip{k}, give each member its channels."""
    members: dict[int, Arrays] = {}
    counts: dict[str, int] = {}
    for name, array in indexed.items():
        index = next(_INDEX.finditer(name, skip))
        root, k = name[: index.start()], int(index[1])
        members.setdefault(k, {})[root + name[index.end() :]] = array
        counts[root] = max(counts.get(root, 0), k)
    if len(set(counts.values())) > 1:
        listed, file = ", ".join(f"{root} ({count})" for root, count in counts.items()), tables.opening.file
        raise WarpwiseError(f"{file} holds collections of different sizes: {listed}. Choose one as {file.name}:NAME.")
    # Trials differ in length and not in their channels. If they differ in neither, the time is the longer way.
    matrices = [array.shape for array in indexed.values() if len(array.shape) == 2 and not array.is_vector]
    rows, columns = (len({shape[axis] for shape in matrices}) > 1 for axis in (0, 1))
    tables = tables._replace(sideways=0 if columns and not rows else np.inf if rows and not columns else 1)
    found = [Contents(tables.of(own, own | shared)) for _, own in sorted(members.items())]
    names = dict.fromkeys(name[: next(_INDEX.finditer(name, skip)).end()] for name in indexed)
    return found[0] if len(found) == 1 else Contents([], members=found, others=list(names)[:LISTED])


class _Tables(NamedTuple):
    opening: Opening
    joint: str
    sideways: float  # A matrix of so many times as many columns as rows has its time along them.

    def of(self, arrays: Arrays, every: Arrays) -> list[Table]:
        """One table for the arrays along each vector of times. `every` has the times that were not asked for."""
        clocks = {name: array for name, array in every.items() if array.is_vector and self._tells_time(name, array)}
        groups: dict[tuple[str | None, int, float | None], Arrays] = {}
        for name, array in arrays.items():
            if name not in clocks:
                clock = self._clock_beside(name, array, clocks)
                length = clocks[clock].values.size if clock else self._length(array)
                groups.setdefault((clock, length, None if clock else array.rate), {})[name] = array
        rates = {rate for _, _, rate in groups if rate}
        if (
            len({length for _, length, _ in groups}) <= 1
            and len(rates) <= 1
            and self._agree([clocks[c] for c, _, _ in groups if c])
        ):
            length = next((length for _, length, _ in groups), max(map(self._length, arrays.values())))
            whole = {name: array for name, array in arrays.items() if length in array.shape}
            return [self._table(whole | {clock: clocks[clock] for clock, _, _ in groups if clock}, length)]

        timed = {
            key: own for key, own in groups.items() if key[0] or (key[2] and (self.joint == "/" or len(rates) > 1))
        }
        longest = max((length for _, length, _ in timed), default=0)
        left_out = [name for key, own in groups.items() if key not in timed for name in own]
        fields = [frozenset(map(self._leaf, own)) for own in timed.values()]
        # Groups with the same fields are trials, one after another, and not streams of one.
        if any(key[1] >= longest for key in groups.keys() - timed) or len(set(fields)) < len(fields):
            file = self.opening.file
            raise WarpwiseError(
                f"{file} holds arrays of different lengths or times: {_described(arrays)}. Choose one, or a struct or "
                f"group of them, as {file.name}:NAME."
            )
        tables = [self._table(own | ({key[0]: clocks[key[0]]} if key[0] else {}), key[1]) for key, own in timed.items()]
        tables[0].notes += [f"left out {', '.join(left_out[:LISTED])}, whose lengths fit no times"] * bool(left_out)
        return tables

    def _leaf(self, name: str) -> str:
        return name.rpartition(self.joint)[2]

    def _tells_time(self, name: str, array: Stored) -> bool:
        heading = heading_of(_INDEX.sub("", self._leaf(name)))
        return heading.time or heading.only_time or array.values.dtype.kind == "M"

    def _clock_beside(self, name: str, array: Stored, clocks: Arrays) -> str | None:
        """The nearest that fits: in the same struct before an outer one, and then by what their names share."""
        fitting = [
            own
            for own, clock in clocks.items()
            if clock.values.size in array.shape and name.startswith(own.removesuffix(self._leaf(own)))
        ]
        return max(fitting, key=lambda own: (own.count(self.joint), self._leaf(name) in own), default=None)

    def _agree(self, clocks: list[Stored]) -> bool:
        return all(np.array_equal(clock.values, clocks[0].values) for clock in clocks[1:])

    def _length(self, array: Stored) -> int:
        least = 1 if array.rate else self.sideways
        turned = len(array.shape) == 2 and self.sideways < np.inf and array.shape[1] >= least * array.shape[0]
        return array.shape[1] if turned and not self.opening.wide else array.shape[0]

    def _table(self, arrays: Arrays, length: int) -> Table:
        file, columns, notes = self.opening.file, [], []
        require_room(4 * _size(arrays), file)
        timed = any(self._tells_time(*item) for item in arrays.items())
        for name, array in arrays.items():
            if len(array.shape) > 2 and not (timed and array.shape.count(length) == 1):
                raise WarpwiseError(f"{file} holds an array of shape {array.shape}. Save it as (time, channels).")
            values = np.moveaxis(np.asarray(array.values), array.shape.index(length), 0).reshape(length, -1)
            if values.shape[1] > MANY_COLUMNS:
                self.opening.require_upright(*values.shape)
            if array.shape[0] != length and values.shape[1] > 1:
                notes.append(f"took the time to run along the rows of {name}, whose shape is {array.shape}")
            if values.dtype.kind == "m":
                values, array = values / np.timedelta64(1, "s"), array._replace(unit="s")
            elif values.dtype.kind in "SU" and len(arrays) > 1:
                values = values.astype(str).astype(object)
            elif values.dtype.kind not in "iufM":
                values = as_numbers(values, str(file))
            lone = name and array.is_vector and values.shape[1] == 1
            for k, own in enumerate(values.T):
                columns.append(Column(name if lone else f"{name}_{k}" if len(arrays) > 1 else "", own, array.unit))
        for column in columns:
            column.part = (
                "clock"
                if self._leaf(column.name) != column.name and heading_of(self._leaf(column.name)).only_time
                else None
            )
        rate = None if timed else next((array.rate for array in arrays.values() if array.rate), None)
        name, named = next(iter(arrays)), any(column.name for column in columns)
        name = name.rpartition(self.joint)[0] or name
        return Table(columns, steady(length, rate) if rate else None, name, named, notes=notes)
