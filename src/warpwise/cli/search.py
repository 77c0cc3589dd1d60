"""`warpwise search`."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

import warpwise as ww
from warpwise.cli.cluster import Scheduler, connected
from warpwise.cli.report import (
    Band,
    Clock,
    Columns,
    Cost,
    Json,
    Labels,
    Method,
    Penalty,
    Rate,
    Standardise,
    Steps,
    Summary,
    Wide,
    Workers,
    collection_lines,
    listed,
    report,
    some,
)
from warpwise.core.errors import WarpwiseError

DTW = Method("dtw")
SHOWN = 10  # queries


def search(
    queries: Annotated[Path, typer.Argument(help="A recording, a folder of them, or a file of many series.")],
    database: Annotated[Path, typer.Argument(help="Where to look: a folder, or a file of many series.")],
    k: Annotated[int, typer.Option("-k", min=1, help="How many neighbours to find for each query.")] = 10,
    method: Annotated[Method, typer.Option(case_sensitive=False, help="Whose path to measure along.")] = DTW,
    columns: Columns = None,
    labels: Labels = None,
    clock: Clock = None,
    rate: Rate = None,
    band: Band = None,
    cost: Cost = None,
    penalty: Penalty = None,
    steps: Steps = None,
    standardise: Standardise = False,
    standardise_each: Annotated[
        bool, typer.Option("--standardise-each", help="Also ignore each recording's own level and size.")
    ] = False,
    wide: Wide = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    out: Annotated[Path | None, typer.Option(help="Write every match to this table.", metavar="FILE")] = None,
    as_json: Json = False,
) -> None:
    """Find the recordings most like each query."""
    from warpwise.core.writing import check_outputs, write_all
    from warpwise.io.collection import is_table_of_matches, listed_files, read_alike
    from warpwise.io.export import TABLES, table_writer
    from warpwise.io.files import split_source
    from warpwise.io.reader import Asked

    files = listed_files([queries]), listed_files([database])
    inputs = [] if out and is_table_of_matches(out) else [split_source(file)[0] for file in (*files[0], *files[1])]
    check_outputs([(out, TABLES)], inputs)
    with connected(scheduler) as executor:
        asked, held = read_alike(files, Asked(listed(columns), listed(labels), wide, clock, rate))
        given = {"band": band, "cost": cost, "penalty": penalty, "steps": steps}
        options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        options["standardise"] = "each" if standardise_each else standardise
        found = ww.search(asked.series, held.series, k=k, method=method, workers=workers, executor=executor, **options)

    names = list(held.series)
    matches: list[Summary] = [
        {"query": query, "rank": rank, "match": names[index], "index": int(index), "distance": float(distance)}
        | ({"query_class": asked.classes.get(query)} if asked.classes else {})
        | ({"match_class": held.classes.get(names[index])} if held.classes else {})
        for query, *rows in zip(asked.series, found.indices, found.distances)
        for rank, (index, distance) in enumerate(zip(*rows), 1)
        if distance < math.inf
    ]
    if not matches:
        raise WarpwiseError(
            f"{steps} leaves no path from any query to any series, at these lengths. Choose other --steps."
        )
    if out:
        write_all({out: table_writer({key: [match[key] for match in matches] for key in matches[0]})})
    summary: Summary = {
        "queries": len(asked.series),
        "database": len(names),
        "method": method.value,
        "regression": bool(held.targets),
        "first_file": held.first_file(),
        "notes": asked.notes + held.notes,
        "matches": matches,
        "written": [str(out)] if out else [],
    }
    report(summary, _lines(summary, list(asked.series)), as_json)


def _lines(summary: Summary, queries: list[str]) -> list[str]:
    lines = collection_lines(summary)
    asked = "1 query" if summary["queries"] == 1 else f"{summary['queries']:,} queries"
    lines.append(f"Searched {summary['database']:,} series for {asked} by {summary['method']}.")
    shown, matched = set(queries[:SHOWN]), {match["query"] for match in summary["matches"]}
    for match in (own for own in summary["matches"] if own["query"] in shown):
        if match["rank"] == 1:
            lines += ["", match["query"] + (f" ({match['query_class']})" if match.get("query_class") else "")]
        known = f" ({match['match_class']})" if match.get("match_class") else ""
        lines.append(f"{match['rank']:>4}  {match['distance']:>10.5g}  {match['match']}{known}")
    if summary["queries"] > SHOWN:
        lines += ["", f"That was the first {SHOWN} queries. --out or --json gives them all."]
    if unmatched := [query for query in queries if query not in matched]:
        lines.append(f"The steps leave no path to any series from {some(unmatched)}.")
    firsts = [m for m in summary["matches"] if m["rank"] == 1 and m.get("query_class") and m.get("match_class")]
    if firsts and not summary["regression"]:
        right = sum(match["query_class"] == match["match_class"] for match in firsts)
        lines.append(f"The nearest has the query's class for {right} of {len(firsts)} ({right / len(firsts):.1%}).")
    return lines
