"""PhysioNet's WFDB records, by wfdb: a header, and the files of samples that it names."""

from datetime import UTC

import wfdb

from warpwise.io.clock import steady
from warpwise.io.files import require_room
from warpwise.io.streams import by_clock
from warpwise.io.table import Column, Contents, Opening


def read(opening: Opening) -> Contents:
    name = str(opening.file.absolute().with_suffix(""))  # wfdb would take some relative names for addresses.
    header = wfdb.rdheader(name)
    require_room(8 * (header.sig_len or 0) * header.n_sig, opening.file)
    record = wfdb.rdrecord(name, smooth_frames=False)
    began = record.base_datetime.replace(tzinfo=UTC).timestamp() if record.base_datetime else None
    signals = zip(record.e_p_signal or (), record.sig_name or (), record.units or (), record.samps_per_frame or ())
    return Contents(
        by_clock(
            (Column(label or "", values, unit or "", "channel"), steady(len(values), record.fs * many, began=began))
            for values, label, unit, many in signals
        )
    )
