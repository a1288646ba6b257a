"""Reading and writing model, reward, policy and matrix files.

Each name loads on first use, so a plain JSON model never pays for the other formats.
"""

from exactmdp.lazy import stub_exports

__all__, __getattr__ = stub_exports(__file__)
