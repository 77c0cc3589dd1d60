"""From the names and numbers that a user gives to the columns of a file."""

from collections.abc import Sequence

from warpwise.core.errors import WarpwiseError
from warpwise.core.names import bare_name, position_of
from warpwise.io.table import Column

Name = str | int
Names = Sequence[Name]
LISTED = 40  # columns, in a message


def listed(names: Names | Name | None) -> Names:
    return () if names is None else [names] if isinstance(names, str | int) else list(names)


def matching(wanted: Name, columns: Sequence[Column]) -> list[Column]:
    """A column by its name, in any letter case and with or without its unit, or by its number from 0.

    Failing that, all that have the name as their group, as "Heel X" has "Heel", or the one that has it in a group.
    """
    text = str(wanted).strip()
    if isinstance(wanted, str) and (k := position_of(text, [column.name for column in columns])) is not None:
        return [columns[k]]
    if text.isdecimal():
        return list(columns[int(text) : int(text) + 1])
    group = [column for column in columns if bare_name(column.name).startswith(f"{bare_name(text)} ")]
    within = [column for column in columns if bare_name(column.name).endswith(f" {bare_name(text)}")]
    return group if len(group) > 1 else within if len(within) == 1 else []


def required(names: Names | Name | None, columns: Sequence[Column], title: str) -> list[Column]:
    found = []
    for wanted in listed(names):
        if not (own := matching(wanted, columns)):
            some = ", ".join(f"{k} {column.name!r}" for k, column in enumerate(columns[:LISTED]))
            more = f", and {len(columns) - LISTED} more" * (len(columns) > LISTED)
            raise WarpwiseError(f"{title} has no column {wanted!r}. Its columns are: {some}{more}.")
        found += own
    return found


def required_one(name: Name, columns: Sequence[Column], title: str) -> Column:
    first, *others = required(name, columns, title)
    if others:
        raise WarpwiseError(f"{title} has {len(others) + 1} columns under {name!r}. Name one, such as {first.name!r}.")
    return first
