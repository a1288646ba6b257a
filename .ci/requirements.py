"""Print requirements from pyproject.toml: the `lowest` declared versions, or the tests' `peers`."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
declared = project["dependencies"] + extras["plot"]
if unbounded := [line for line in declared if ">=" not in line]:
    sys.exit(f"no lowest version is declared for {', '.join(unbounded)}")
lists = {
    "lowest": [line.replace(">=", "==") for line in declared],
    "peers": [line for line in extras["test"] if not line.startswith(("exactmdp", "pytest"))],
}
sys.stdout.write("\n".join(lists[sys.argv[1]]) + "\n")
