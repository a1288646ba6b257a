"""Writing certificates, and checking them against the user's files.

The names load on first use: checking a certificate needs none of the code that writes one.
"""

from typing import TYPE_CHECKING

from exactmdp.lazy import exports

if TYPE_CHECKING:
    from exactmdp.certificates.verification import Verification as Verification, verify as verify
    from exactmdp.certificates.writing import certify as certify

__all__, __getattr__ = exports(
    __name__,
    {
        "verification": "Verification verify",
        "writing": "certify",
    },
)
