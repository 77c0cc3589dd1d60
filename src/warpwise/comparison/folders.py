"""Groups as folders: their names, and whose each trial is."""

from collections.abc import Sequence
from pathlib import Path

from warpwise.core.errors import WarpwiseError


def group_names(sources: Sequence[Path]) -> list[str]:
    """The shortest that tell them apart."""
    for spelled in (lambda own: own.resolve().name if own.is_dir() else own.stem, str):
        if len(set(names := [spelled(source) for source in sources])) == len(sources):
            return names
    raise WarpwiseError("A group is given twice. Give each once.")


def require_distinct(files: Sequence[list[Path]], names: list[str]) -> None:
    first_in: dict[Path, str] = {}
    for name, own in zip(names, files):
        for file in own:
            if first_in.setdefault(file.resolve(), name) != name:
                raise WarpwiseError(f"{file} is in both {first_in[file.resolve()]} and {name}. Keep it in one.")


def units_in(source: Path, files: list[Path], trials: list[str]) -> list[str]:
    """For each trial, by the name of its series: its subfolder, or else its file, or its place in the only file."""
    units: list[str] = []
    for name in trials:
        file = Path(name if Path(name) in files or len(files) == 1 else name.rpartition("#")[0])
        parts = file.relative_to(source).parts if source.is_dir() else (file.name,)
        own = parts[0] if len(parts) > 1 else file.name.rpartition(".")[0] or file.name
        units.append(own if len(files) > 1 else _within_file(name, len(units)))
    return units


def _within_file(name: str, number: int) -> str:
    """A stacked trial's first id, such as its subject's; or else its number."""
    return f"number {number}" if "#" not in name or Path(name).exists() else name.rpartition("#")[2].partition("/")[0]
