"""A comparison as the command's tables."""

import numpy as np
import pandas as pd

from warpwise.comparison.result import Comparison, Region
from warpwise.separation.trials import trial_table


def tables(found: Comparison) -> list[pd.DataFrame]:
    """The curves, the regions, and a row for each trial."""
    groups, units = (np.array(own, object) for own in zip(*found.members))
    trials = {"group": groups, "unit": units} | trial_table(found.separation)
    return [found.table(), pd.DataFrame(found.regions, columns=Region._fields), pd.DataFrame(trials)]
