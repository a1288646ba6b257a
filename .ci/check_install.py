"""Check that an installation holds every module of the checkout, and no stray top-level one."""

import sys
from importlib.util import find_spec
from pathlib import Path

import exactmdp

checkout, installed = Path(sys.argv[1]), Path(exactmdp.__file__).parent
wanted = [path.relative_to(checkout / "exactmdp") for path in checkout.glob("exactmdp/**/*.py")]
wanted += [path.relative_to(checkout) for path in checkout.glob("proofs/**/*.py")]
problems = [f"{path} is not installed" for path in wanted if not (installed / path).exists()]
problems += [f"{name} is a top-level module" for name in ("cli", "proofs") if find_spec(name)]
if installed.is_relative_to(checkout):
    problems.append("exactmdp was imported from the checkout")
sys.exit("\n".join(problems) or None)
