"""Signature files: SVC2004, SigComp2011's HWR, MOBISIG, and any table with named columns."""

import re

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.names import bare_name
from warpwise.core.types import Array, File
from warpwise.io.clock import as_clock, read_times
from warpwise.io.table import Column, Table, read_table
from warpwise.signatures.signature import USUAL_RATE, Signature

ENDINGS = (".csv", ".tsv", ".txt", ".hwr", ".xlsx", ".npy", ".mat")
HWR_RATE = 200  # points a second
SVC2004 = ("x", "y", "time", "button", "azimuth", "altitude", "pressure")
NAMES = {
    "x": "x|posx|xpos|xposition|positionx|xcoordinate",
    "y": "y|posy|ypos|yposition|positiony|ycoordinate",
    "time": "(?:t|time|timestamp|ms|seconds)(?:s|ms|us)?",
    "pressure": "p|z|pressure|force|druck|pression|presión",
    "azimuth": "azimuth|az",
    "altitude": "altitude|alt",
    "stroke": "stroke|strokeid",
    "button": "button|buttonstatus|down|pendown|pen|touch",
}


def read(file: File) -> Signature:
    """Read a signature. Its format is told by its header, or else by its ending and its number of columns.

    Parameters
    ----------
    file : path

    Returns
    -------
    Signature

    Raises
    ------
    WarpwiseError
        If the file cannot be read, has no x and y, or has a missing value.
    """
    table = read_table(file)
    channels = {key: _values(column) for key, column in _columns(table).items()}
    if "button" in channels:
        up = channels.pop("button") == 0
        channels.setdefault("stroke", np.cumsum(up))
        # In SVC2004 a lone 0 marks a stroke's first point. Runs of them are the pen in the air.
        if 2 * np.sum(up[1:] & up[:-1]) > up.sum() > 0 and not up.all():
            channels = {key: values[~up] for key, values in channels.items()}
    hwr = table.file.suffix.lower() == ".hwr"
    return Signature(**channels, rate=HWR_RATE if hwr else USUAL_RATE, name=str(file))


def _columns(table: Table) -> dict[str, Column]:
    count, ending = len(table.columns), table.file.suffix.lower()
    if table.named:
        spelled = {re.sub(r"[\W_]", "", bare_name(column.name)): column for column in reversed(table.columns)}
        found = {key: spelled[name] for key, names in NAMES.items() for name in spelled if re.fullmatch(names, name)}
        if "x" in found and "y" in found:
            clocks = (as_clock(c, c is table.columns[0], False) for c in table.columns if c not in found.values())
            clock = None if "time" in found else next((c for c in clocks if c and not c.counts_rows), None)
            return found | ({"time": clock.column} if clock else {})
        names = ", ".join(column.name for column in table.columns)
        raise WarpwiseError(f"{table.file} needs columns named x and y, and best also time. It has: {names}.")
    if ending == ".hwr" and count == 3:
        return dict(zip(("x", "y", "pressure"), table.columns))
    if ending in (".npy", ".mat") and 2 <= count <= 4:
        return dict(zip(("x", "y", "time", "pressure"), table.columns))
    if count == 2 or (count in (4, 7) and table.lines and table.lines[0] > 1):  # SVC2004 begins with a count.
        return dict(zip(SVC2004, table.columns))
    raise WarpwiseError(f"{table.file} has {count} columns without names. Add a header, such as x,y,time,pressure.")


def _values(column: Column) -> Array:
    if column.kind == "text" and {cell.lower() for cell in column.cells} <= {"true", "false"}:
        return np.array([cell.lower() == "true" for cell in column.cells])
    values = read_times(column)[0] if column.kind == "time" else column.numbers
    if np.isnan(values).any():
        raise column.fault(int(np.isnan(values).argmax()), "is missing or NaN, and no part of a signature is guessed")
    return values
