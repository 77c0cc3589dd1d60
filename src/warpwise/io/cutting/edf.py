"""EDF and BDF keep every signal's own numbers, their header and their annotations."""

import math
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from edfio import EdfAnnotation

from warpwise.io.cutting.kept import Cutting, Kept
from warpwise.io.formats.edf import store_of
from warpwise.io.table import Table

SHORTEST_RECORD = 0.05  # Seconds. A file may stop this much early, so that its records need be no shorter.
FIELD = 8  # characters of a number in the header


def cut(kept: Kept, table: Table) -> Cutting | None:
    store = store_of(kept.file)
    if not store.signals:
        return Cutting(lambda draft: _write(store, kept, 0, 0, draft))
    lasting = min(kept.stop - kept.start + 1 / max(own.sampling_frequency for own in store.signals), _left(store, kept))
    record = _record_duration(store, lasting)
    if not (records := int(lasting / record + 1e-9)):
        return None
    early = lasting - records * record
    notes = (f"stops {early:.2f} s early, with its last whole record",) * bool(early > SHORTEST_RECORD)
    return Cutting(lambda draft: _write(store, kept, record, records, draft), notes)


def _first_sample(signal: Any, kept: Kept) -> int:
    return max(round(kept.start * signal.sampling_frequency), 0)


def _left(store: Any, kept: Kept) -> float:
    """The seconds that every signal has from its first sample that is kept."""
    return min(store.duration - _first_sample(own, kept) / own.sampling_frequency for own in store.signals)


def _record_duration(store: Any, lasting: float) -> float:
    """A file holds whole records, of whole samples. The longest that loses next to nothing, or else the shortest."""
    own, common = store.data_record_duration, math.gcd(*(signal.samples_per_data_record for signal in store.signals))
    choices = [own / parts for parts in range(2, int(own / SHORTEST_RECORD) + 1) if common % parts == 0]
    choices = [own, *(seconds for seconds in choices if len(str(seconds)) <= FIELD)]
    return next((seconds for seconds in choices if (lasting + 1e-9) % seconds < SHORTEST_RECORD), choices[-1])


def _write(store: Any, kept: Kept, record: float, records: int, draft: Path) -> None:
    """edfio's own slicing needs a start at which every signal has a sample, and so this uses its private parts."""
    marks, annotated, began = _within(store.annotations, kept), bool(store.reserved.endswith("+C")), _began(store)
    if signals := store.signals:
        for signal in signals:
            count = records * round(record * signal.sampling_frequency)
            signal._digital = signal.digital[_first_sample(signal, kept) :][:count]
        store._set_data_record_duration(record)
        store._set_signals(signals)
    if annotated or marks:
        store.set_annotations(marks)
    if began:
        began += timedelta(seconds=kept.start if annotated else round(kept.start))
        store.starttime = began.time()
        with suppress(ValueError):  # A date that was taken out stays out.
            store.startdate += began.date() - date.min
    store.write(draft)


def _began(store: Any) -> datetime | None:
    """Its time of day, on the first day there is."""
    with suppress(ValueError):
        return datetime.combine(date.min, store.starttime)
    return None


def _within(marks: list[EdfAnnotation], kept: Kept) -> list[EdfAnnotation]:
    """One that lasts across an end, as a stage of sleep may, is cut there."""
    found = []
    for onset, duration, text in marks:
        start, stop = max(onset, kept.start), min(onset + (duration or 0), kept.stop)
        if start < stop or kept.start <= onset <= kept.stop:
            found.append(EdfAnnotation(round(start - kept.start, 6), duration and round(stop - start, 6), text))
    return found
