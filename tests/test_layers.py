"""Imports point one way, down these lists."""

import ast
from pathlib import Path

import pytest

import warpwise

LAYERS = """__main__ cli __init__ pad signatures estimators torch datasets collection comparison separation methods
timing.retime timing.sync timing.align timing.selection timing.warping timing.results timing.clocks timing.warps
timing.judge timing features published elastic alignment plots io core kernels"""
ORDER = LAYERS.split()


def imports_at_run_time(node):
    if isinstance(node, ast.Import):
        yield from (name.name for name in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "A relative import would hide its layer."
        yield from (f"{node.module}.{name.name}" for name in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports_at_run_time(child)


def layer(module):
    """A name that is no layer's is one of the package's own, and so comes from `__init__`."""
    parts = module.split(".")[1:]
    return next(ORDER.index(name) for name in (".".join(parts[:2]), ".".join(parts[:1]), "__init__") if name in ORDER)


def upwards(module, source):
    ours = [name for name in imports_at_run_time(ast.parse(source)) if name.split(".")[0] == "warpwise"]
    return [(module, name) for name in ours if layer(name) < layer(module)]


def test_imports_point_one_way():
    package, found = Path(warpwise.__file__).parent, []
    for file in package.rglob("*.py"):
        parts = file.relative_to(package.parent).with_suffix("").parts
        assert parts[1] in ORDER
        found += upwards(".".join(parts), file.read_text("utf-8"))
    assert set(found) == {("warpwise.core.cluster", "warpwise")}  # which compares the versions on two machines


@pytest.mark.parametrize(
    "line", ["import warpwise.cli", "import warpwise", "from warpwise import cli", "from warpwise.timing import sync"]
)
def test_every_spelling_of_an_import_is_seen(line):
    assert upwards("warpwise.timing.judge.verdict", f"def late():\n    {line}")
