"""An independent checker of exactmdp's certificates.

It uses the standard library alone, and shares no code with the solver. It substitutes the evidence
into identities and inequalities and follows graphs; it never guesses, solves or optimises. Copy
this folder anywhere and run `python -S -m checker CERTIFICATE`.

docs/reference/certificate-format.md gives the format, and docs/theory/certificates.md the argument
for each rule. Read the files in this order:

    guards, reading, rows, graphs    refusals, strict JSON, arithmetic, reachability
    models                           the embedded models and rewards
    values, goals                    optimal actions, for any reward and for a gain at one state
    maps, hidden, state              the three kinds of equivalence
    classes                          the dimension and the extremes of a state-action class
    weights, coverage                a family of features, and the regions that cover its weights
    gaps, ceilings                   the loss of one reward, and a bound on that of all rewards
    rules                            what each kind of claim is given
    comparing, identifying, episodes, tasks, features, losses, planners
                                     each kind of claim, and the sentences printed for it
    claims                           a whole certificate, and the rule for each question
"""

from .claims import Checked, check
from .guards import Refused

__all__ = ["Checked", "Refused", "check"]
