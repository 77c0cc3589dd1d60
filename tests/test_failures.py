"""What happens when the machine, and not the input, is at fault."""

import os
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from pathlib import Path

import numpy as np
import psutil
import pytest

import warpwise as ww
from warpwise.core import memory
from warpwise.core.parallel import Runner
from warpwise.core.writing import write_all


def python(code, **environment):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)


def test_users_own_numba_code_compiles_beside_ours():
    done = python(
        "import numba, warpwise.kernels.jit\n"
        "from numba.experimental import jitclass\n"
        "names = {}\n"
        "exec('def one(): return 1', names)\n"
        "@jitclass([])\n"
        "class Own:\n"
        "    def __init__(self): pass\n"
        "Own()\n"
        "print(numba.njit(names['one'])())"
    )
    assert (done.stdout, done.stderr) == ("1\n", "")


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_kernel_cache_is_mended(tmp_path, ending):
    code = "from warpwise.kernels.powers import whole_power; print(whole_power(3.0))"
    assert python(code, NUMBA_CACHE_DIR=str(tmp_path)).stdout == "8.0\n"
    for file in tmp_path.rglob(f"*.{ending}"):
        file.write_bytes(b"")
    damaged, mended = (python(code, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert damaged.stdout == mended.stdout == "8.0\n" and "compiling" in damaged.stderr and not mended.stderr


def test_a_cached_kernel_under_anothers_name_is_not_used(tmp_path):
    """Two processes that compile one kernel for different types at once can leave this behind."""
    code = "from warpwise.kernels.powers import whole_power; print(whole_power({}))"
    for argument in ("3", "3.0"):
        python(code.format(argument), NUMBA_CACHE_DIR=str(tmp_path))
    for_integers, for_floats = sorted(tmp_path.rglob("*whole_power*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    crossed, mended = (python(code.format("3.0"), NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert crossed.stdout == mended.stdout == "8.0\n" and "compiling" in crossed.stderr and not mended.stderr


@pytest.mark.parametrize("failure", [EOFError, KeyboardInterrupt, MemoryError, RuntimeError])
def test_no_failure_exits_as_a_rejection_does(command, monkeypatch, failure):
    def load(file):
        raise failure

    monkeypatch.setattr(ww.signatures, "load", load)
    assert command("verify", "a", "b.csv").code > 1


@pytest.mark.parametrize("links", [True, False])
def test_outputs_are_taken_back_if_a_later_one_cannot_be_replaced(tmp_path, monkeypatch, links):
    replace = Path.replace

    def refused(*files):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "replace", lambda own, to: refused() if to.name == "open" else replace(own, to))
    if not links:
        monkeypatch.setattr(Path, "hardlink_to", refused)
    for name in ("old", "open"):
        (tmp_path / name).write_text("earlier")
    with pytest.raises(ww.WarpwiseError, match="open: Permission denied"):
        write_all({tmp_path / name: lambda file: file.write_text("later") for name in ("old", "new", "open")})
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old": "earlier", "open": "earlier"}


@pytest.mark.skipif(not psutil.LINUX, reason="needs ulimit -v")
@pytest.mark.parametrize(
    "job", ["sync([long, long])", "align(long, long)", "find(np.arange(50.0), long, standardise=True)"]
)
def test_a_job_that_runs_out_of_memory_says_so(job):
    """The cap comes after the free memory was looked at, as when another process takes it."""
    done = python(
        "import numpy as np, psutil, resource, warpwise as ww\n"
        "from warpwise.core import memory\n"
        "long = ww.Recording(np.random.default_rng(0).normal(size=2000), rate=100)\n"
        f"ww.{job}\n"
        "long = ww.Recording(np.random.default_rng(0).normal(size=6_000_000), rate=100)\n"
        "memory.free_memory = lambda: 1 << 40\n"
        "resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**7, -1))\n"
        f"ww.{job}\n"
    )
    last_line = done.stderr.splitlines()[-1]
    assert "WarpwiseError" in last_line and "ran out of memory" in last_line


@pytest.mark.skipif(not psutil.LINUX, reason="needs ulimit -v")
def test_a_ulimit_counts_as_the_free_memory():
    done = python(
        "import numpy as np, psutil, resource, warpwise as ww\n"
        "lsdtw, x = ww.lsdtw, np.arange(4e4)\n"
        "resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**9, -1))\n"
        "lsdtw(x, x)"
    )
    assert "WarpwiseError: LSDTW of 40,000 by 40,000 samples needs 1.6 GB" in done.stderr


@pytest.mark.parametrize(
    ("line", "folder", "names"),
    [
        ("0::/box/job", "box", ("memory.max", "memory.current", "inactive_file")),
        ("4:memory:/hidden", "memory", ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")),
    ],
)
def test_a_containers_cap_counts_as_the_free_memory(tmp_path, monkeypatch, line, folder, names):
    (tmp_path / folder).mkdir()
    for name, text in ((names[0], "9000"), (names[1], "5000"), ("memory.stat", f"anon 1\n{names[2]} 300\n")):
        (tmp_path / folder / name).write_text(text)
    (tmp_path / "own").write_text(f"2:cpu:/\n{line}\n")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "PROCESS_CGROUPS", tmp_path / "own")
    assert memory.free_memory() == 4300


def test_a_thread_stops_once_its_caller_has():
    x, begun, left = np.arange(50.0), threading.Event(), threading.Event()

    def job(first):
        if first:
            begun.wait(30)
            raise KeyboardInterrupt
        begun.set()
        left.wait(30)
        return ww.soft_align(x, x, nu=1).log_kernel

    with pytest.raises(KeyboardInterrupt), Runner(2) as runner:
        list(runner.map(job, [(True,), (False,)]))
    left.set()
    assert isinstance(runner.pending[-1].exception(30), CancelledError)
