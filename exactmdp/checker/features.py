"""The claim of `compare` on features: the same optimal actions for all the weights, or not."""

from collections.abc import Iterator
from typing import Any

from .comparing import check_witness, label_set
from .coverage import check_regions
from .guards import need, quote, within
from .maps import check_map
from .models import Model
from .reading import fields, items, number, one_of, typed
from .rules import Rule, Subject
from .weights import Family


def _features(subject: Subject, claims: list[Any]) -> Iterator[str]:
    kind, verdict, witness, given, evidence = fields(
        claims[0], "rewards verdict witness family evidence"
    )
    one_of(kind, ["features"])
    with within("the family"):
        family = Family(given, subject.models)
    if one_of(verdict, ("equivalent", "different")) == "different":
        lines = list(_different(subject.models, family, witness, evidence))
    else:
        need(witness is None, "an equivalence has a witness")
        if "regions" in typed(evidence, dict):
            check_regions(subject.models, family, fields(evidence, "regions")[0])
        else:
            need(family.terms[0] == family.terms[1], "the kernels expect different rewards")
            check_map(subject.models[0], subject.models[1], evidence)
        lines = ["  All such weights give them the same optimal actions at every state."]
    base = "" if given["base"] is None else " and the base"
    yield f"P and Q are {verdict} for the features{base} that the certificate lists."
    yield f"  The weights of {', '.join(map(quote, family.names))} {family.allowed_text()}."
    yield from lines


def _different(models: list[Model], family: Family, witness: Any, evidence: Any) -> Iterator[str]:
    written, state, *sets = fields(witness, "weights state first second")
    weights = list(map(number, items(written, len(family.names))))
    need(family.allows(weights), "the witness's weights are outside the family")
    check_witness(models, (family.gains(side, weights) for side in (0, 1)), state, sets, evidence)
    yield (
        f"  With the weights ({', '.join(written)}), the optimal actions at state {quote(state)} "
        f"are {label_set(sets[0])} under P and {label_set(sets[1])} under Q."
    )


FEATURES = Rule(_features, 2, symmetric=True)
