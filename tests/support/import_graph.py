"""The imports between the package's modules, inside functions and under TYPE_CHECKING too."""

import ast
from pathlib import Path

from exactmdp.algebra.graphs import strong_components


def modules(root):
    """Map each module's name to its file. proofs/ is installed inside the package."""
    found = {}
    for folder, prefix in (("exactmdp", ()), ("proofs", ("exactmdp",))):
        for path in sorted(Path(root, folder).rglob("*.py")):
            parts = (*prefix, *path.relative_to(root).with_suffix("").parts)
            found[".".join(parts).removesuffix(".__init__")] = path
    return found


def imported(name, path, known):
    package = name.split(".") if path.name == "__init__.py" else name.split(".")[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else []
            source = ".".join(filter(None, [*above, node.module]))
            for alias in node.names:
                yield inner if (inner := f"{source}.{alias.name}") in known else source


def cycles(root):
    """Return each set of modules that import one another."""
    known = modules(root)
    names = list(known)
    graph = [
        [names.index(x) for x in set(imported(name, path, known)) if x in known]
        for name, path in known.items()
    ]
    return [sorted(names[i] for i in group) for group in strong_components(graph) if len(group) > 1]
