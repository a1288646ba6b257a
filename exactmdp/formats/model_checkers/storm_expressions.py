"""The expressions of a program that Storm would not evaluate as they are written."""

from fractions import Fraction
from typing import Any

from exactmdp.errors import InputError, quoted

_ROUNDINGS = ("FLOOR", "CEIL")


def refuse_truncation(program: Any) -> None:
    """Refuse a quotient where an integer is due, as Storm would cut its fraction off."""
    updates = (u for module in program.modules for c in module.commands for u in c.updates)
    values = [x.expression for update in updates for x in update.assignments]
    values += [x.definition for x in program.constants if x.defined and x.type.is_integer]
    if not program.has_initial_states_expression:
        own = (x for module in program.modules for x in module.integer_variables)
        values += [x.initial_value_expression for x in (*own, *program.global_integer_variables)]
    for value in values:
        if "/" in str(value) and _is_quotient(value):
            raise InputError(
                f"{quoted(str(value))} must be an integer, but / does not round. Put floor(...) or "
                "ceil(...) around the quotient. If it is meant as a fraction, write const double."
            )


def _is_quotient(value: Any) -> bool:
    if value.has_boolean_type() or not value.is_function_application:
        return False
    if (operator := value.operator.name) in _ROUNDINGS:
        return False
    return operator == "DIVIDE" or any(map(_is_quotient, _operands(value)))


def refuse_rounding(program: Any, language: str) -> None:
    """Refuse a guard or an update that could go the wrong way, as Storm computes it in doubles."""
    if language == "jani":
        edges = (x for part in program.substitute_constants().automata for x in part.edges)
        values = [edge.guard for edge in edges]
    else:
        modules = program.substitute_formulas().substitute_constants().modules
        commands = [command for module in modules for command in module.commands]
        values = [command.guard_expression for command in commands]
        values += [x.expression for c in commands for u in c.updates for x in u.assignments]
    for value in values:
        if "/" in str(value) and _roundings(value) > 1:
            raise InputError(
                f"Storm would compute {quoted(str(value))} in floating point, which can put a "
                "state on the wrong side. Write it in integers, or as one quotient of integers."
            )


def _roundings(value: Any) -> int:
    """Return 0 if doubles give the exact value, 1 if they give it rounded once, and otherwise 2.

    Numbers that are rounded once keep their order, so comparing them, or taking a floor, is safe.
    """
    if value.is_literal() and not value.has_boolean_type():
        return int(Fraction(str(value.evaluate_as_rational())) != value.evaluate_as_double())
    if not value.is_function_application:
        return 0
    operator, operands = value.operator.name, _operands(value)
    worst = max(map(_roundings, operands))
    if value.has_boolean_type() or operator in _ROUNDINGS:
        return 2 if worst == 2 else 0
    if operator in ("MIN", "MAX", "ITE") or len(operands) == 1:
        return worst
    if worst:
        return 2
    return int(operator == "DIVIDE" and str(operands[1]) not in ("2", "4", "8", "16"))


def _operands(value: Any) -> list[Any]:
    return list(map(value.get_operand, range(value.arity)))
