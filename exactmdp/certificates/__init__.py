"""Writing certificates, and checking them against the user's files.

The names load on first use: checking a certificate needs none of the code that writes one.
"""

from exactmdp.lazy import stub_exports

__all__, __getattr__ = stub_exports(__file__)
