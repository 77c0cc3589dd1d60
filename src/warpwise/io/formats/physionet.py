"""PhysioNet's WFDB records, by wfdb: a header, and the files of samples that it names."""

import wfdb

from warpwise.io.clock import steady
from warpwise.io.files import require_room
from warpwise.io.streams import by_clock, starting_at
from warpwise.io.table import Column, Contents, Opening


def read(opening: Opening) -> Contents:
    name = str(opening.file.absolute().with_suffix(""))  # wfdb would take some relative names for addresses.
    header = wfdb.rdheader(name)
    require_room(8 * (header.sig_len or 0) * header.n_sig, opening.file)
    record = wfdb.rdrecord(name, smooth_frames=False)
    signals = zip(record.e_p_signal or (), record.sig_name or (), record.units or (), record.samps_per_frame or ())
    tables = by_clock(
        (Column(label or "", values, unit or "", "channel"), steady(len(values), record.fs * many))
        for values, label, unit, many in signals
    )
    return Contents(starting_at(tables, record.base_datetime or record.base_time))
