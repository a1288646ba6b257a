"""What optimal actions reveal about a kernel: its class, and the distance to that class.

Each name loads on first use, so `identify` never pays for the linear programs.
"""

from exactmdp.lazy import stub_exports

__all__, __getattr__ = stub_exports(__file__)
