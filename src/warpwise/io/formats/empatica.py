"""Empatica's E4: a row of start times, a row of rates, and then samples. The file's name says of what."""

import re

from warpwise.io.clock import stated, steady
from warpwise.io.dates import unix_time
from warpwise.io.sheet import Sheet
from warpwise.io.table import Contents

UNITS = {"ACC": "g/64", "BVP": "", "EDA": "µS", "HR": "bpm", "TEMP": "°C", "IBI": "s"}
_UNIX, _DATE = r"[12]\d{9}(?:[.,]\d+)?", r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?"
_RATE = r"(?:1|4|32|64)(?:[.,]0+)?"


def recognises(sheet: Sheet) -> bool:
    if not re.match(rf'"?(?:{_UNIX}|{_DATE})', sheet.line(0)):
        return False
    starts, rates = ([cell for cell in sheet.cells_of(k) if cell] for k in (0, 1))
    if starts[1:] == ["IBI"]:
        return True
    dated = not re.fullmatch(_UNIX, starts[0])  # A date alone might be any table's title.
    repeated = len(set(starts)) == len(set(rates)) == 1 and len(starts) == len(rates)
    return repeated and bool(re.fullmatch(_RATE, rates[0])) and (not dated or _sensor(sheet) in UNITS)


def _sensor(sheet: Sheet) -> str:
    return next((word for word in re.findall(r"[A-Z]+", sheet.opening.file.name.upper()) if word in UNITS), "")


def read(sheet: Sheet) -> Contents:
    start, *others = (cell for cell in sheet.cells_of(0) if cell)
    began = sheet.signed(start) if re.fullmatch(_UNIX, start) else unix_time(start)
    if others == ["IBI"]:
        table = sheet.table(1, ["time", "IBI"], ["s", "s"]).stating(["clock"])
        times = table.columns[0].floats()
        if (times[1:] > times[:-1]).all():
            table.clock = stated(times, None if began is None else began + times[0])
        return Contents([table])
    sensor = "ACC" if len(others) == 2 else _sensor(sheet)
    names = ["ACC X", "ACC Y", "ACC Z"] if len(others) == 2 else [sensor] * (1 + len(others))
    table = sheet.table(2, names, [UNITS.get(sensor, "")] * len(names)).stating([])
    table.clock = steady(len(table), sheet.signed(sheet.cells_of(1)[0]), began=began)
    return Contents([table])
