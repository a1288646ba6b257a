"""An independent checker of exactmdp's certificates.

It uses the standard library alone, and shares no code with the solver. It substitutes the evidence
into identities and inequalities and follows graphs; it never guesses, solves or optimises. Copy
this folder anywhere and run `python -S -m checker CERTIFICATE`.

docs/certificates.md gives the format, and the argument for each rule. Read the files in this order:

    guards, reading, rows, models    refusals, strict JSON, arithmetic, the embedded models
    values, maps, hidden, state      optimal actions, and the three kinds of equivalence
    classes                          the dimension and the extremes of a state-action class
    rules, comparing, identifying    each kind of claim, and the sentences printed for it
    claims                           a whole certificate, and the rule for each question
"""

from .claims import Checked, check
from .guards import Refused

__all__ = ["Checked", "Refused", "check"]
