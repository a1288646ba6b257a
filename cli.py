"""Run the command line from a checkout: `python cli.py --help`."""

from pathlib import Path

import exactmdp
from exactmdp.__main__ import main

if __name__ == "__main__":
    # In a checkout, proofs/ is beside the package and not yet inside it.
    exactmdp.__path__.append(str(Path(__file__).parent))
    main()
