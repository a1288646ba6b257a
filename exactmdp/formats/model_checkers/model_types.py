"""The types of model that model checkers know, of which MDPs and Markov chains are read."""

from exactmdp.errors import InputError, quoted

_REFUSED = {
    "a continuous-time model": "ctmc ctmdp ma markov-automaton",
    "an interval model": "imdp idtmc ipomdp interval",
    "a partially observed model": "pomdp popta",
    "a timed model": "pta ta sta ha pha sha",
    "a game": "smg s2pg csg tsg",
    "a transition system without probabilities": "lts",
}
INVENTED_STATES = {"unexplored", "out_of_bounds"}
"""Storm's labels for the states to which it gives a loop in place of the program's transitions."""


def refusal(name: str) -> InputError:
    """Say why a type of model is not read."""
    word = "-".join(name.lower().split())
    for kind, names in _REFUSED.items():
        if word in names.split():
            short = "" if word == "interval" else f" ({name.upper()})"
            return InputError(
                f"this is {kind}{short}. exactmdp reads MDPs and Markov chains in discrete time, "
                "with observed states and one number for each probability."
            )
    return InputError(f"{quoted(name)} is no type of model. Expected MDP or DTMC.")


def is_chain(name: str) -> bool:
    """Tell a Markov chain from an MDP, and refuse every other type."""
    if name.lower() not in ("mdp", "dtmc"):
        raise refusal(name)
    return name.lower() == "dtmc"
