"""The claim of a `confirm` or `infer` result: a bound on the regret, given optimal answers."""

from exactmdp.algebra.numbers import number_text, over_common_denominator
from exactmdp.certificates import encoding
from exactmdp.certificates.presenter import Claims, claims
from exactmdp.errors import OutOfBudget
from exactmdp.inference.results import Confirmation, Inference
from exactmdp.inference.transcripts import Query


@claims.register
def _outcome(result: Confirmation | Inference) -> Claims:
    if (kernel := result.kernel) is None or not result.proof:
        raise OutOfBudget(f"an undecided result has no certificate: {result.reason}")
    space = kernel.space
    factors, whole = over_common_denominator(result.worth)

    def written(query: Query) -> encoding.Document:
        """Write the reward as a gain that is paid at every step."""
        gains = [factor * x for factor, x in zip(factors, query.units)]
        answer = list(map(space.action_of, query.answer))
        return {"reward": encoding.vector(gains, whole << query.bits), "answer": answer}

    m, asked = max(map(len, space.actions)), list(map(written, result.proof))
    queries = {x: asked[k : k + m] for x, k in zip(space.states, range(0, len(asked), m))}
    if result.regret is None:
        state, (*_, last) = queries.popitem()
        return Claims("confirm", [{"regret": None, "queries": {state: [last]}}], [kernel])
    return Claims("confirm", [{"regret": number_text(result.regret), "queries": queries}], [kernel])
