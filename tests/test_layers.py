import ast
from pathlib import Path

import warpwise

LAYERS = """__main__ __init__ cli pad signatures estimators torch datasets collection comparison separation synchronise
methods aligner clocks published"""
ORDER = [*LAYERS.split(), "elastic", "alignment", "plots", "io", "core", "kernels"]


def imports_at_run_time(node):
    if isinstance(node, ast.ImportFrom):
        yield node.module
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports_at_run_time(child)


def test_imports_point_one_way():
    package, upwards = Path(warpwise.__file__).parent, []
    for file in package.rglob("*.py"):
        own = file.relative_to(package).parts[0].removesuffix(".py")
        for module in imports_at_run_time(ast.parse(file.read_text("utf-8"))):
            if module.startswith("warpwise.") and ORDER.index(module.split(".")[1]) < ORDER.index(own):
                upwards.append((file.name, module))
    assert upwards == []
