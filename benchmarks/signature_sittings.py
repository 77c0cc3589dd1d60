"""What three references from a second sitting gain on SVC2004, against three more from the first.

The tests are the rest of that second sitting, so these figures are not comparable with the set's own protocol.
"""

import argparse
from pathlib import Path

import numpy as np

from warpwise.signatures import enroll, equal_error_rate, read
from warpwise.signatures.layouts import find_layout

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="SVC2004's Task1 or Task2")
layout = find_layout(parser.parse_args().folder)
writers = [[[read(file) for file in files] for files in writer] for writer in layout.writers.values()]

for title, from_first, from_second in (("five", 5, 0), ("eight from one sitting", 8, 0), ("five and three", 5, 3)):
    genuine, forged = [], []
    for first, second, forgeries in writers:
        template = enroll(first[:from_first] + second[:from_second])
        genuine += [template.verify(signature).score for signature in second[3:]]
        forged += [template.verify(signature).score for signature in forgeries]
    passed, rejected = np.mean(np.less_equal(forged, template.limit())), np.mean(np.greater(genuine, template.limit()))
    print(f"{title} | EER {equal_error_rate(genuine, forged):.1%} | FAR {passed:.1%} | FRR {rejected:.1%}")
