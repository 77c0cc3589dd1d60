"""A table in long form, whose rows take turns among several sensors, is not one recording."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from warpwise.core.errors import WarpwiseError
from warpwise.io.headings import heading_of
from warpwise.io.roles import Roles
from warpwise.io.table import JUDGED, Column

FEWEST_TURNS = 10  # rows for each source
OFTEN = 0.25  # the share of rows at which the source changes


def require_one_source(roles: Roles, allowed: Collection[Column], title: str) -> None:
    """Refuse a column that names sources by turns: by its heading, or since each has one row at every time."""
    for column in roles.table.columns:
        if not roles.clock or column.part or column in allowed or roles.parts[column] == "clock":
            continue
        heading = heading_of(column.name, column.unit)
        named = heading.source
        if not (named or column.kind == "text"):
            continue
        turns, sources = pd.factorize(column.cells[:JUDGED])
        changes = np.diff(turns) != 0
        if len(turns) < FEWEST_TURNS * len(sources) or (turns < 0).any() or "" in sources.tolist():
            continue
        if not changes.any() or changes.mean() < OFTEN:
            continue
        times = roles.clock.times[:JUDGED]
        in_step = np.mean(np.diff(times) == 0) > OFTEN and len(set(zip(times, turns))) == len(turns)
        if in_step or (named and (column.kind == "text" or heading.numbering)):
            raise WarpwiseError(
                f"{title}: the rows take turns between {str(sources[0])!r} and {str(sources[1])!r} in column "
                f"{column.name!r}, as if they were of several recordings. Give each its own columns or its own file. "
                "If they are one recording, name that column in `labels`."
            )
