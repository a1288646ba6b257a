"""The process in which Storm builds a model. It reads a request, and writes a pickled answer.

Storm prints its messages on standard output, and a division by zero in a model kills it. Neither
may reach the caller, so it runs apart.
"""

import json
import pickle
import re
import sys
import tarfile
from fractions import Fraction
from pathlib import Path
from typing import IO, Any, cast

import stormpy

from exactmdp.errors import InputError, quoted
from exactmdp.formats.model_checkers import jani_programs, prism_programs
from exactmdp.formats.model_checkers.listing import Listing
from exactmdp.formats.model_checkers.model_types import is_chain
from exactmdp.formats.model_checkers.storm_expressions import Node, Step, Term
from exactmdp.formats.model_checkers.storm_files import Built, MissingConstants
from exactmdp.formats.model_checkers.storm_models import (
    NO_NAMES,
    listing_of,
    parameters_of,
    state_names,
    structure_name,
)
from exactmdp.formats.model_checkers.update_chances import chances_of
from exactmdp.model.validate.limits import MAX_STATES, require_at_most

_WRONG_SUM = re.compile(r"sum to one|evaluates to value \S+ >1")
_REWRITES = {
    r"!\s*\w[\w\s.+*/-]*(?<!-)(!=|=(?!>)|[<>])": "To Storm, !x=1 is (!x)=1. Write !(x=1).",
    "<=>": "Storm does not know a <=> b. Write (a)=(b).",
    r"\bfunc\s*\(": "Storm does not know func(max,a,b). Write max(a,b).",
}
"""Forms of PRISM's language at which Storm's parser stops."""
_UMB_KEYS = {
    *("format-version", "format-revision", "model-data", "file-data"),
    *("transition-system", "annotations", "valuations"),
}


def build(path: str, language: str, settings: dict[str, str], repairs: bool = False) -> Built:
    """Build a file's model exactly. Rational constants that stay undefined are its parameters.

    With `repairs`, rows need not sum to 1, unless Storm weights something by them.
    """
    if language == "umb":
        model = stormpy.build_model_from_umb(path)
        listing = listing_of(model)
        _refuse_unread_parts(path)
        return Built(listing, [], [], [])
    text = Path(path).read_text("utf-8")
    program = _parsed(path, language)
    chain = is_chain(_type_of(program))
    if language == "prism" and sum(x.name in NO_NAMES for x in program.reward_models) > 1:
        raise InputError(
            f"several reward structures have no name, or the name {quoted(NO_NAMES[1])}, and Storm "
            'keeps only one. Name them, as in: rewards "time" ... endrewards'
        )
    document = jani_programs.document_of(text) if language == "jani" else {}
    constants = {constant.name: constant for constant in program.constants}
    given = {x: _value(constants[x], y) for x, y in settings.items() if x in constants}
    values = {x: value for x, value in given.items() if not constants[x].defined}
    for name in given.keys() - values.keys():
        if not _is_defined_as(constants[name], given[name]):
            raise InputError(
                f"the file gives the constant {quoted(name)} a value of its own. Remove the value "
                "there, so that it can be set."
            )
    free = [x for x, constant in constants.items() if not (constant.defined or x in values)]
    if needed := [x for x in free if not constants[x].type.is_rational]:
        raise MissingConstants(*needed)
    if free:
        instance = stormpy.instantiate_constants(program, values)[0]
        if not instance.undefined_constants_are_graph_preserving:
            raise MissingConstants(*free)

    def parse(source: str) -> Any:
        Path(path).write_text(source, "utf-8")  # a copy of the user's file
        return _parsed(path, language)

    meanings: dict[str, Node] = {x: Term("parameter", name=x) for x in free}
    meanings |= {x: y if isinstance(y, bool) else Fraction(str(y)) for x, y in values.items()}

    def written(rescaled: bool) -> tuple[str, list[Step]]:
        if language == "jani":
            return jani_programs.safe_program(document, meanings, rescaled, repairs)
        return prism_programs.safe_program(text, meanings, parse, rescaled, repairs)

    numbers = stormpy.RationalFunction if free else stormpy.Rational
    places = {x["name"]: [y["name"] for y in x["locations"]] for x in document.get("automata", ())}

    def explored(source: str, checked: bool) -> tuple[Any, Any, list[str] | None]:
        # Storm cannot list the variables of a parametric JANI model that has rewards.
        bare = jani_programs.without_rewards(source) if free and language == "jani" else source
        named = _explored(parse(bare), numbers, checked)
        model = named if bare == source else _explored(parse(source), numbers, checked, False)
        return model, named, state_names(named, places)

    (safe, steps), checked = written(False), True
    averaged = jani_programs.pays_destinations(document)
    try:
        model, named, names = explored(safe, checked)
    except (RuntimeError, stormpy.exceptions.StormError) as error:
        if chain or averaged or not repairs or not _WRONG_SUM.search(str(error)):
            raise
        # Storm's checks go on and off together. The rescaled program must pass them in its stead.
        _explored(parse(written(True)[0]), numbers, True, False)
        model, named, names = explored(safe, checked := False)
    listing = listing_of(model, names)
    stuck = list(model.labeling.get_states("deadlock"))
    parameters = parameters_of(model)
    if stuck and any(paid.has_state_rewards for paid in model.reward_models.values()):
        writer = jani_programs if language == "jani" else prism_programs
        looped, _, names = explored(writer.with_loops(safe), checked)
        _pay_deadlocks(listing, stuck, looped, names)
        parameters = parameters_of(looped)
    first = quoted(listing.states[0], 1000)
    listing.notes.append(f"Storm explored the program from the state {first}.")
    asked = jani_programs.minimized(document)
    minimized = [structure_name(model, name) for name in asked]
    chances = chances_of(steps, named, listing.starts) if free else []
    chances = chances if parameters else []
    return Built(listing, parameters, list(given), minimized, averaged, chances, free)


def _refuse_unread_parts(path: str) -> None:
    """Refuse what a UMB archive holds besides a model, its labels and its rewards."""
    with tarfile.open(path) as archive:
        member = next(x for x in archive if Path(x.name) == Path("index.json"))
        index = json.load(cast(IO[bytes], archive.extractfile(member)))
    system, annotations = index["transition-system"], index.get("annotations", {})
    unread = index.keys() - _UMB_KEYS | annotations.keys() - {"rewards", "aps"}
    unread |= {
        x for x, paid in annotations.get("rewards", {}).items() if "probability-type" in paid
    }
    if system["#players"] and system.get("#branch-actions"):
        unread.add("#branch-actions")
    if index["format-version"] > 1:
        unread.add("format-version")
    if unread:
        raise InputError(
            f"{quoted(min(unread))} in its index could change the model, but is not read. Export "
            "the model without it, or in another format."
        )


def _parsed(path: str, language: str) -> Any:
    if language == "jani":
        return stormpy.parse_jani_model(path, property_filter=[])[0]
    return stormpy.parse_prism_program(path, prism_compatibility=True, simplify=False)


def _pay_deadlocks(
    listing: Listing, stuck: list[int], looped: Any, names: list[str] | None
) -> None:
    """Fill in the state rewards that Storm leaves out where no command is enabled."""
    index = {x: s for s, x in enumerate(names or listing.states)}
    for name, paid in looped.reward_models.items():
        if paid.has_state_rewards:
            amounts = ((s, str(paid.get_state_reward(index[listing.states[s]]))) for s in stuck)
            by_state = listing.structures[structure_name(looped, name)].by_state
            by_state.update((s, r) for s, r in amounts if r != "0")


def _type_of(program: Any) -> str:
    try:
        return str(program.model_type.name)
    except ValueError:  # stormpy has no name for some of Storm's types, but prints them first
        return str(program).split()[0]


def _value(constant: Any, text: str) -> Any:
    value: Any
    if constant.type.is_boolean:
        wanted, value = "true or false", {"true": True, "false": False}.get(text)
    elif constant.type.is_integer:
        wanted, value = "an integer", int(text) if re.fullmatch(r"-?\d{1,18}", text) else None
    else:
        wanted, value = "a number", None if text in ("true", "false") else stormpy.Rational(text)
    if value is None:
        raise InputError(f"the constant {quoted(constant.name)} is {wanted}, not {text}.")
    return value


def _is_defined_as(constant: Any, value: Any) -> bool:
    definition = getattr(constant, "definition", None)
    if definition is None or definition.contains_variables():
        return False
    found = (
        definition.evaluate_as_bool() if type(value) is bool else definition.evaluate_as_rational()
    )
    return str(found) == str(value)


def _explored(program: Any, numbers: Any, checked: bool, named: bool = True) -> Any:
    """Build the reachable states, and stop once there are more than the limit."""
    options = stormpy.BuilderOptions()
    options.set_build_all_reward_models(True)
    options.set_build_all_labels(True)
    options.set_build_choice_labels(True)
    options.set_build_state_valuations(named)
    options.set_exploration_checks(checked)
    limits = stormpy.developer.ExplicitModelBuilderOptions[numbers]()
    limits.exploration_state_limit = MAX_STATES + 1
    description = stormpy.io.SymbolicModelDescription(program)
    model = stormpy.developer.build_sparse_model[numbers](description, options, limits)
    require_at_most(model.nr_states, MAX_STATES, "states")
    return model


def main() -> None:
    """Answer the request on standard input, in the file that the argument names."""
    request = json.load(sys.stdin)
    sys.setrecursionlimit(5000)
    answer: Built | InputError
    try:
        answer = build(**request)
    except InputError as error:
        answer = error
    except RecursionError:
        answer = InputError("a function calls itself, or an expression is nested too deeply.")
    except (RuntimeError, stormpy.exceptions.StormError) as error:
        said = re.sub(r"^\w+Exception: ", "", str(error)).replace(request["path"], "the file")
        line = said.partition("here:")[2].partition("//")[0]
        advice = [x for form, x in _REWRITES.items() if re.search(form, line)]
        if "expecting <model type>" in said:
            advice = ["Start the program with mdp or dtmc. A ctmc, or stochastic, one is not read."]
        answer = InputError(" ".join(["Storm cannot build it:", *said.split(), *advice]))
        if re.search(r"edge \(actually sum to (-|\d{50,}\))", said):  # see sign_checked
            answer = InputError("a probability is negative at some state.")
        if re.search("bad_any_cast|into a rational function", said):
            answer = InputError(
                "while a constant has no value, Storm can compute probabilities and rewards only "
                "with + - * / and pow. Give every constant a value."
            )
    with open(sys.argv[1], "wb") as stream:
        pickle.dump(answer, stream)


if __name__ == "__main__":
    main()
