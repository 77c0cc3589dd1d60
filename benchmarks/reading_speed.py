"""Reading text against pandas.read_csv, which only parses: time, and the peak of memory that Python traces."""

import tempfile
import tracemalloc
from pathlib import Path

from timing import best_seconds  # isort: skip

import numpy as np
import pandas as pd

import warpwise as ww

ROWS = 1_000_000


def cases(folder):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, 3)).round(4), pd.Index(np.arange(ROWS) / 100, name="time"), list("abc"))
    text = table.to_csv()
    middle = text.index("\n", len(text) // 2)
    dated = table.set_index(pd.date_range("2024-03-05", periods=ROWS, freq="10ms", name="when"))
    wide = pd.DataFrame(rng.normal(size=(1000, 1000)).round(4)).add_prefix("c")
    texts = {
        "a million rows": (text, {}),
        "with decimal commas": (table.to_csv(sep=";", decimal=","), {"sep": ";", "decimal": ","}),
        "with a blank row": (text[:middle] + "\n,,," + text[middle:], {}),
        "with dates": (dated.to_csv(), {"parse_dates": ["when"]}),
        "a thousand columns": (wide.to_csv(index=False), {}),
    }
    for name, (content, options) in texts.items():
        (file := folder / "table.csv").write_text(content)
        yield name, lambda file=file: ww.read(file).values, lambda file=file, own=options: pd.read_csv(file, **own)
    (many := folder / "many").mkdir()
    for k in range(1000):
        table.iloc[200 * k : 200 * (k + 1)].to_csv(many / f"{k}.csv")
    yield "a thousand files", lambda: ww.read_collection(many), lambda: list(map(pd.read_csv, many.iterdir()))


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for what, *calls in cases(Path(name)):
            (ours, plain), sizes = (best_seconds(call, 3) for call in calls), map(peak_megabytes, calls)
            print(
                "{}: {:.2f} s, {:.1f} times pandas; {:.0f} MB against {:.0f}".format(what, ours, ours / plain, *sizes)
            )
