import ast
from pathlib import Path

import warpwise

LAYERS = "__main__ __init__ cli pad signatures estimators datasets collection separation alignment plots files"
ORDER = [*LAYERS.split(), "parallel", "progress", "series", "kernels", "errors"]


def test_imports_point_one_way():
    package, upwards = Path(warpwise.__file__).parent, []
    for file in package.rglob("*.py"):
        own = file.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            module = node.module if isinstance(node, ast.ImportFrom) else ""
            if module.startswith("warpwise.") and ORDER.index(module.split(".")[1]) < ORDER.index(own):
                upwards.append((file.name, module))
    assert upwards == []
