"""Refusing at once a job that would not fit in memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from warpwise.core.errors import WarpwiseError

TRIVIAL = 1e8  # Bytes. Smaller jobs are not worth the asking.
USABLE_SHARE = 0.8  # of the free memory
CGROUPS, PROCESS_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# By controller, for version 2 and version 1: the limit, the usage, and the part of it that is only cached files.
_CGROUP_NAMES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def require_memory(needed: float, what: str, advice: str) -> None:
    """Refuse a job that would take more than most of the free memory. `needed` is in bytes."""
    if needed > TRIVIAL and needed > USABLE_SHARE * (free := free_memory()):
        raise WarpwiseError(f"{what} needs {needed / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {advice}")


@contextmanager
def within_memory(what: str, advice: str) -> Iterator[None]:
    """For a job whose needs depend on what it finds. It serves as a decorator too."""
    try:
        yield
    except MemoryError:
        raise WarpwiseError(f"{what} ran out of memory. {advice}") from None


def free_memory() -> int:
    """The bytes that this process may still take, within the machine, its own limits and its container's."""
    return max(min(psutil.virtual_memory().available, *_under_ulimits(), *_under_cgroups(), 1 << 62), 0)


def _under_ulimits() -> list[int]:
    process = psutil.Process()
    if not psutil.LINUX:  # Other systems have no such limits, or do not enforce them.
        return []
    used = process.memory_info()
    limits = [(process.rlimit(psutil.RLIMIT_AS)[0], used.vms), (process.rlimit(psutil.RLIMIT_DATA)[0], used.data)]
    return [limit - taken for limit, taken in limits if limit != psutil.RLIM_INFINITY]


def _under_cgroups() -> list[int]:
    """What is left in this process's control group and in each one above it."""
    left = []
    for line in PROCESS_CGROUPS.read_text().splitlines() if PROCESS_CGROUPS.exists() else ():
        _, controller, group = line.split(":", 2)
        if controller not in _CGROUP_NAMES:
            continue
        innermost = Path(group.lstrip("/"))
        for folder in (innermost, *innermost.parents):
            with suppress(OSError, ValueError, KeyError):  # The group is hidden from us, or its limit is "max".
                left.append(_left_in(CGROUPS / controller / folder, *_CGROUP_NAMES[controller]))
    return left


def _left_in(folder: Path, limit: str, usage: str, cached: str) -> int:
    counts = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
    return int((folder / limit).read_text()) - int((folder / usage).read_text()) + int(counts[cached])
