"""Signature files: SVC2004, SigComp2011's HWR, MOBISIG, signature_pad's JSON, and any table with named columns."""

import json
import re
from pathlib import Path

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.names import bare_name
from warpwise.core.types import Array, File
from warpwise.io.claims import as_clock
from warpwise.io.clock import Claim
from warpwise.io.files import modified, read_text, split_source, suffix_of
from warpwise.io.reader import Asked
from warpwise.io.table import Column, Table
from warpwise.signatures.signature import USUAL_RATE, Signature

ENDINGS = (".csv", ".tsv", ".txt", ".hwr", ".xlsx", ".npy", ".mat", ".json")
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
    path = split_source(file)[0]
    if suffix_of(path) == ".json":
        return _of_signature_pad(path)
    tables = Asked().contents(file).streams
    if len(tables) != 1:
        raise WarpwiseError(f"{file} holds several recordings. Name the signature, as in {path.name}:NAME.")
    channels = {key: _values(column) for key, column in _columns(tables[0], path).items()}
    if "button" in channels:
        up = channels.pop("button") == 0
        channels.setdefault("stroke", np.cumsum(up))
        # In SVC2004 a lone 0 marks a stroke's first point. Runs of them are the pen in the air.
        if 2 * np.sum(up[1:] & up[:-1]) > up.sum() > 0 and not up.all():
            channels = {key: values[~up] for key, values in channels.items()}
    rate = HWR_RATE if suffix_of(path) == ".hwr" else USUAL_RATE
    return Signature(**channels, rate=rate, name=str(file), signed=modified(path))


def _of_signature_pad(file: Path) -> Signature:
    """What `toData()` gives: a list of strokes, each its `points` or, before version 3, only those."""
    text = read_text(file)
    try:
        strokes = [stroke["points"] if isinstance(stroke, dict) else stroke for stroke in json.loads(text)]
        rows = [(p["x"], p["y"], p["time"], p.get("pressure") or 0, k) for k, own in enumerate(strokes) for p in own]
        x, y, time, pressure, stroke = np.array(rows, float).T
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise WarpwiseError(f"{file} is not signature_pad's list of strokes of x, y and time ({error!r}).") from None
    if "destination-out" in text:
        raise WarpwiseError(f"{file} has strokes of an eraser, so its points are not what was seen. Sign again.")
    # Every point was drawn, so a pressure of 0 means only that the device gave none.
    felt = np.maximum(pressure, pressure[pressure > 0].min()) if pressure.any() else None
    return Signature(x, y, time, felt, stroke=stroke, name=str(file), signed=modified(file))


def _columns(table: Table, file: Path) -> dict[str, Column]:
    count, ending = len(table.columns), suffix_of(file)
    if table.named:
        spelled = {re.sub(r"[\W_]", "", bare_name(column.name)): column for column in reversed(table.columns)}
        found = {key: spelled[name] for key, names in NAMES.items() for name in spelled if re.fullmatch(names, name)}
        if "x" in found and "y" in found:
            clocks = (as_clock(c, c is table.columns[0]) for c in table.columns if c not in found.values())
            clock = (
                None
                if "time" in found
                else next((c for c in clocks if c and c.claim not in (Claim.COUNT, Claim.AXIS)), None)
            )
            return found | ({"time": clock.column} if clock else {})
        names = ", ".join(column.name for column in table.columns)
        raise WarpwiseError(f"{file} needs columns named x and y, and best also time. It has: {names}.")
    if ending == ".hwr" and count == 3:
        return dict(zip(("x", "y", "pressure"), table.columns))
    if ending in (".npy", ".mat") and 2 <= count <= 4:
        return dict(zip(("x", "y", "time", "pressure"), table.columns))
    if count == 2 or (count in (4, 7) and table.first_line > 1):  # SVC2004 begins with a count.
        pressed = count == 4 and not _is_button(_values(table.columns[3]))
        return dict(zip(("x", "y", "time", "pressure") if pressed else SVC2004, table.columns))
    raise WarpwiseError(f"{file} has {count} columns without names. Add a header, such as x,y,time,pressure.")


def _is_button(values: Array) -> bool:
    """It is 0 or 1, but some of SVC2004's files also set the bits of the pen's two side buttons."""
    return bool(np.isin(values, range(8)).all())


def _values(column: Column) -> Array:
    if column.kind == "text" and {str(cell).lower() for cell in column.cells} <= {"true", "false"}:
        return np.array([str(cell).lower() == "true" for cell in column.cells])
    values = column.times().seconds if column.kind == "time" else column.floats()
    if np.isnan(values).any():
        raise column.fault(int(np.isnan(values).argmax()), "is missing or NaN, and no part of a signature is guessed")
    return values
