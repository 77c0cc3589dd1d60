"""BIOPAC AcqKnowledge's export for MATLAB: a matrix of samples, with their labels, units and interval beside it."""

from typing import Any

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.io.clock import steady
from warpwise.io.headings import heading_of
from warpwise.io.table import Column, Contents, Opening, Table

VARIABLES = frozenset({"data", "labels", "units", "isi", "isi_units"})


def of_variables(stored: dict[str, Any], opening: Opening) -> Contents:
    labels, units = ([str(own).strip() for own in np.atleast_1d(stored[key])] for key in ("labels", "units"))
    samples = np.reshape(stored["data"], (len(stored["data"]), len(labels)))
    step = float(stored["isi"]) * (heading_of("time", str(stored["isi_units"])).seconds or 0)
    if not step > 0:
        raise WarpwiseError(f"{opening.file} gives {stored['isi']} {stored['isi_units']} as BIOPAC's sample interval.")
    columns = [Column(*parts, part="channel") for parts in zip(labels, samples.T, units + [""] * len(labels))]
    return Contents([Table(columns, steady(len(samples), 1 / step, step * float(stored.get("start_sample", 0))))])
