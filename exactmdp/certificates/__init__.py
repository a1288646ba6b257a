"""Writing certificates, and checking them against the user's files.

The names load on first use: checking a certificate needs none of the code that writes one.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exactmdp.certificates.verification import Verification, verify
    from exactmdp.certificates.writing import certify

__all__ = ["Verification", "certify", "verify"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "writing" if name == "certify" else "verification"
    return getattr(import_module(f"{__name__}.{home}"), name)
