"""Package attributes that load on first use, so that a job imports only what it runs."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any


def stub_exports(init_file: str) -> tuple[list[str], Callable[[str], Any]]:
    """Return a package's `__all__` and `__getattr__`, from the imports in its `__init__.pyi`.

    Type checkers read the same stub, so they see every name's type and refuse a misspelt one.
    """
    with open(f"{init_file}i", encoding="utf-8") as stub:
        imports = re.findall(r"^from (\S+) import (\([^)]*|.*)", stub.read(), re.MULTILINE)
    homes = {name: module for module, names in imports for name in re.findall(r" as (\w+)", names)}

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"the package has no attribute {name!r}", name=name)
        return getattr(import_module(homes[name]), name)

    return sorted(homes), find
