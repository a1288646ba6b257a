"""The places of a PRISM program that hold an expression."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from exactmdp.errors import InputError, quoted
from exactmdp.formats.model_checkers.storm_expressions import Node, Term, Use

_PAID = "exactmdp_paid"
_AS_IN_JANI = dict(
    pair.split(":")
    for pair in (  # noqa: SIM905
        "AND:∧ OR:∨ NOT:¬ IMPLIES:⇒ IFF:= XOR:≠ EQUAL:= NOT_EQUAL:≠ LESS:< LESS_OR_EQUAL:≤ "  # noqa: RUF001
        "GREATER:> GREATER_OR_EQUAL:≥ PLUS:+ MINUS:- TIMES:* DIVIDE:/ POWER:pow MODULO:%"
    ).split()
)


def with_reward_module(text: str) -> str:
    """Add a module with a command for each reward item, since stormpy does not show these.

    The amount stands as a probability. A variable is added to it, or Storm would judge its sign.

    >>> with_reward_module('rewards "r" [go] a?b:c:2; endrewards').partition("[0..1]; ")[2]
    '[] ( a?b:c) -> (2) + exactmdp_paid : true; endmodule'
    """
    program = re.sub("//.*", "", text)
    bare = re.sub('"[^"]*"', " ", program)
    if re.search(r"\bendsystem\b", bare):
        raise InputError("Storm cannot build a program with system ... endsystem.")
    items = ";".join(re.findall(r"\brewards\b(.*?)\bendrewards\b", bare, re.DOTALL))
    commands = []
    for written in filter(str.strip, items.split(";")):
        item = written.rpartition("]")[2]
        if "->" in item:
            raise InputError("Storm cannot build a reward that depends on the successor.")
        colons = (x.start() for x in re.finditer(":", item))
        at = next(i for i in colons if item.count("?", 0, i) == item.count(":", 0, i))
        commands.append(f"[] ({item[:at]}) -> ({item[at + 1 :]}) + {_PAID} : true;")
    return " ".join([program, f"module {_PAID}_items {_PAID} : [0..1];", *commands, "endmodule"])


def expressions(program: Any) -> Iterator[tuple[Node, Use, object]]:
    """Yield all that bears on the model. Labels do not, and formulas count where they are used."""
    program = program.substitute_formulas().substitute_constants()
    commands = [command for module in program.modules for command in module.commands]
    updates = [update for command in commands for update in command.updates]
    conditions = [command.guard_expression for command in commands]
    values = [x.expression for update in updates for x in update.assignments]
    values += [x.definition for x in program.constants if x.defined and x.type.is_integer]
    integers = [x for module in program.modules for x in module.integer_variables]
    integers += program.global_integer_variables
    if program.has_initial_states_expression:
        conditions.append(program.initial_states_expression)
        values += [
            y for x in integers for y in (x.lower_bound_expression, x.upper_bound_expression)
        ]
    else:
        booleans = [x for module in program.modules for x in module.boolean_variables]
        every = (*integers, *booleans, *program.global_boolean_variables)
        values += [x.initial_value_expression for x in every]
    uses: dict[Use, list[Any]] = {
        "integer": [x for x in values if not x.has_boolean_type()],
        "condition": conditions + [x for x in values if x.has_boolean_type()],
        "amount": [update.probability_expression for update in updates],
    }
    for use, found in uses.items():
        yield from ((_node(x), use, _text(x)) for x in found)


def _text(expression: Any) -> str:
    """Print an expression with its decimals, which Storm prints as fractions without spaces."""
    text = str(expression).replace(f" + {_PAID}", "")
    return re.sub(r"\d+/\d+", lambda x: str(float(Fraction(x[0]))), text)


def _node(expression: Any) -> Node:
    if expression.is_literal():
        if expression.has_boolean_type():
            return 0
        value = Fraction(str(expression.evaluate_as_rational()))
        return int(value) if expression.has_integer_type() else value
    if not expression.is_function_application:
        return Term("real" if expression.has_rational_type() else "var")
    operands = tuple(_node(expression.get_operand(k)) for k in range(expression.arity))
    try:
        name = expression.operator.name
    except ValueError:  # stormpy has no name for some of Storm's operators, but prints them first
        name = str(expression).lstrip("(").partition("(")[0]
    if name == "IMPLIES" and isinstance(operands[0], Term) and operands[0].op == "⇒":
        raise InputError(
            f"Storm reads a chain of => as {quoted(_text(expression), 200)}, and it could be meant "
            "from the right. Write one of the implications as !a | b."
        )
    return Term(_AS_IN_JANI.get(name, name.lower()), operands)
