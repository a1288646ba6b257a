"""`python -m exactmdp`."""

from exactmdp.cli.main import main

main()
