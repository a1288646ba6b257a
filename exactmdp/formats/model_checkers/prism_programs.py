"""A PRISM program written out again, with only what is read and with safe expressions."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any

from exactmdp.errors import InputError, quoted
from exactmdp.formats.model_checkers.model_types import refusal
from exactmdp.formats.model_checkers.storm_expressions import (
    Node,
    Step,
    Term,
    Use,
    check_synchronised,
    rewritten,
    shares,
    term,
    variable,
)

_PAID = "exactmdp_paid"
_AS_IN_JANI = dict(
    pair.split(":")
    for pair in (  # noqa: SIM905
        "AND:∧ OR:∨ NOT:¬ IMPLIES:⇒ IFF:= XOR:≠ EQUAL:= NOT_EQUAL:≠ LESS:< LESS_OR_EQUAL:≤ "  # noqa: RUF001
        "GREATER:> GREATER_OR_EQUAL:≥ PLUS:+ MINUS:- TIMES:* DIVIDE:/ POWER:pow MODULO:%"
    ).split()
)
_IN_PRISM = {"∧": "&", "∨": "|", "≠": "!=", "≤": "<=", "≥": ">="}  # noqa: RUF001
_UNREAD = re.compile(r'\bend(system|observables|player|invariant)\b|\b(observable)\s*"')
_FORMULA = re.compile(r"\bformula\s+(\w+)\s*=([^;]*);")
_REWARDS = re.compile(r'\brewards\b\s*("[^"]*")?(.*?)\bendrewards\b', re.DOTALL)
_ATOM = r"(?:[\d.]+[eE][-+]\d+|[\w.`]+)(?:\s*`)?"  # ` stands for anything in brackets
_SIGN = r"(?:[^\w\s`]|\binit|\brewards)\s*-"
_TWO_GROUPINGS = re.compile(rf"{_SIGN}\s*{_ATOM}\s*[%^]|[*/]\s*{_ATOM}\s*%|\^\s*{_ATOM}\s*\^")
_LONGEST = 10**7  # characters, once the formulas are written out


def safe_program(
    text: str,
    values: Mapping[str, Node],
    parse: Callable[[str], Any],
    rescaled: bool = False,
    repairs: bool = False,
) -> tuple[str, list[Step]]:
    """Return an equal program and its steps, given its undefined constants and Storm's parser.

    If it is `rescaled`, the probabilities of each command are divided by their sum. With
    `repairs`, they need not sum to 1.
    """
    text = re.sub(r'(?<!")\blabel\s*"[^"]*"[^;]*;', "", re.sub("//.*", "", text))
    _refuse_doubtful(text)
    text = _without_formulas(text)
    # stormpy does not show reward items, so each is parsed as a command.
    structures = [
        (name, [x.rpartition("]") for x in items.split(";") if x.strip()])
        for name, items in _REWARDS.findall(text)
    ]
    commands = " ".join(_as_command(x[2]) for _, items in structures for x in items)
    program = parse(f"{text} module {_PAID}_items {_PAID} : [0..1]; {commands} endmodule")
    *modules, paying = program.modules
    writer = _Writer(program, values)
    lines = ["dtmc" if program.is_deterministic_model else "mdp"]
    lines += [f"const double {x.name};" for x in values.values() if isinstance(x, Term)]
    shared = writer.declared(program.global_integer_variables, program.global_boolean_variables)
    lines += [f"global {x}" for x in shared]
    own = [writer.declared(x.integer_variables, x.boolean_variables) for x in modules]
    users = Counter(y for x in modules for y in {z.action_name for z in x.commands})
    joint = {x for x, k in users.items() if x and k > 1 and not repairs}
    for module, variables in zip(modules, own):
        lines += [f"module {module.name}", *variables]
        lines += [*(writer.command(x, rescaled, joint) for x in module.commands), "endmodule"]
    if program.has_initial_states_expression:
        lines.append(f"init {writer.text(program.initial_states_expression, 'condition')} endinit")
    parsed = iter(paying.commands)
    for name, items in structures:
        lines.append(f"rewards {name}")
        for (action, bracket, _), command in zip(items, parsed):
            amount = writer.text(command.updates[0].probability_expression.get_operand(0), "amount")
            guard = writer.text(command.guard_expression, "condition")
            lines.append(f"{action}{bracket} {guard} : {amount};")
        lines.append("endrewards")
    return "\n".join(lines), writer.steps


def with_loops(text: str) -> str:
    """Return the program with one more module, which can stay where it is at every state."""
    return f"{text}\nmodule exactmdp_idle [] true -> true; endmodule\n"


def _refuse_doubtful(text: str) -> None:
    if found := _UNREAD.search(re.sub('"[^"]*"', '""', text)):
        raise InputError(
            f"{quoted(found[1] or found[2])} could change the model, but is not read. Only plain "
            "MDPs and Markov chains are. Delete it, if it plays no part."
        )
    if re.search(r"(->|\+)\s*\[", text):  # stormpy shows only the lower end
        raise refusal("interval")
    parts: list[str] = []
    while inner := re.findall(r"\([^()]*\)", text):
        parts, text = parts + inner, re.sub(r"\([^()]*\)", "`", text)
    if any(map(_TWO_GROUPINGS.search, [*parts, text])):
        raise InputError(
            "a form such as -x^2, x^y^2, -x%3 or 2*x%3 can be grouped in two ways. Write it with "
            "pow or mod, as in -pow(x,2) or mod(2*x,3)."
        )


def _without_formulas(text: str) -> str:
    """Write out the formulas, as PRISM does before it renames. Storm would also evaluate them."""
    formulas = dict(_FORMULA.findall(text))
    for renaming in re.findall(r"\bmodule\s+\w+\s*=\s*\w+\s*\[([^]]*)", text):
        if renamed := formulas.keys() & re.findall(r"\w+", renaming):
            raise InputError(
                f"the formula {quoted(min(renamed))} is written out before modules are renamed, "
                "so a renaming cannot name it. Rename its variables, or write out the module."
            )

    @cache
    def expanded(part: str) -> str:
        words = r'"[^"]*"|\[\s*\w+\s*\]|\bmodule\s+\w+(?:\s*=\s*\w+)?|\w+'
        part = re.sub(
            words, lambda x: f"({expanded(formulas[x[0]])})" if x[0] in formulas else x[0], part
        )
        if formulas and len(part) > _LONGEST:
            raise InputError(f"its formulas expand to more than {_LONGEST:,} characters.")
        return part

    return expanded(_FORMULA.sub("", text))


def _as_command(item: str) -> str:
    """Make the amount a probability. A variable is added to it, or Storm would judge its sign.

    >>> _as_command("a?b:c:2")
    '[] (a?b:c) -> (2) + exactmdp_paid : true;'
    """
    if "->" in item:
        raise InputError("Storm cannot build a reward that depends on the successor.")
    colons = (x.start() for x in re.finditer(":", item))
    at = next(i for i in colons if item.count("?", 0, i) == item.count(":", 0, i))
    return f"[] ({item[:at]}) -> ({item[at + 1 :]}) + {_PAID} : true;"


class _Writer:
    """Writes the parts of a parsed program."""

    def __init__(self, program: Any, values: Mapping[str, Node]) -> None:
        self.meanings = dict(values)
        self.steps: list[Step] = []
        self.parametric = any(isinstance(x, Term) for x in values.values())
        self.constants = {x.name: x for x in program.constants}
        self.has_initial_values = not program.has_initial_states_expression

    def declared(self, integers: Any, booleans: Any) -> list[str]:
        """Take note of variables, and return their declarations."""
        lines = []
        for x, is_integer in [*((x, True) for x in integers), *((x, False) for x in booleans)]:
            initial, span, kind = None, None, "int" if is_integer else "bool"
            if self.has_initial_values:
                initial = self.safe(x.initial_value_expression, "integer")
            if is_integer and "[" in str(x):  # asking for a bound that is not there kills Storm
                low, high = x.lower_bound_expression, x.upper_bound_expression
                span = self.safe(low, "integer"), self.safe(high, "integer")
                kind = f"[{span[0]}..{span[1]}]"
            self.meanings[x.name] = variable(x.name, span if is_integer else (False, True), initial)
            start = "" if initial is None else f" init {_printed(initial)}"
            lines.append(f"{x.name} : {kind}{start};")
        return lines

    def command(self, command: Any, rescaled: bool, joint: set[str]) -> str:
        """Return a command's text. The sums of the `joint` actions are checked here."""
        chances = [self.safe(x.probability_expression, "amount") for x in command.updates]
        if command.action_name in joint:
            check_synchronised(chances, command.action_name)
        if rescaled:
            chances = shares(chances, self.parametric)
        updates = []
        for update, chance in zip(command.updates, chances):
            changes = " & ".join(
                f"({x.variable.name}'={self.text(x.expression, 'integer')})"
                for x in update.assignments
            )
            updates.append(f"{_printed(chance)} : {changes or 'true'}")
        guard = self.safe(command.guard_expression, "condition")
        self.steps.append(Step(guard, chances, [command.action_name], "", {}))
        return f"[{command.action_name}] {_printed(guard)} -> {' + '.join(updates)};"

    def text(self, expression: Any, use: Use) -> str:
        """Return the text of an expression's safe form."""
        return _printed(self.safe(expression, use))

    def safe(self, expression: Any, use: Use) -> Node:
        """Return an expression's safe form."""
        return rewritten(node := self._node(expression), use, lambda: _printed(node))

    def _meaning(self, name: str) -> Node:
        if name not in self.meanings:
            if (constant := self.constants.get(name)) is None:
                raise InputError(f"the variable {quoted(name)} stands where a constant must.")
            node = self._node(constant.definition)
            if constant.type.is_integer and isinstance(node, Fraction) and node.denominator > 1:
                raise InputError(f"the integer {quoted(name)} is {node}. Round it with floor.")
            self.meanings[name] = node
        return self.meanings[name]

    def _node(self, expression: Any) -> Node:
        if expression.is_literal():
            if expression.has_boolean_type():
                return bool(expression.evaluate_as_bool())
            if expression.has_integer_type():
                return Fraction(expression.evaluate_as_int())
            return Fraction(str(expression.evaluate_as_rational()))
        if not expression.is_function_application:
            return self._meaning(expression.get_identifier())
        op, operands = _op(expression), list(map(expression.get_operand, range(expression.arity)))
        if op == "ite" and _op(operands[1]) == "%":  # how Storm's parser spells every remainder
            return self._node(operands[1])
        if op == "⇒" and _starts_with_implication(operands[0]):
            raise InputError(
                f"Storm reads a chain of => as {quoted(str(expression), 200)}, and it could be "
                "meant from the right. Write one of the implications as !a | b."
            )
        return term(op, *map(self._node, operands))


def _starts_with_implication(expression: Any) -> bool:
    """Look down the left of a chain, in which Storm gives "|" and "=>" one precedence."""
    while _op(expression) == _AS_IN_JANI["OR"]:
        expression = expression.get_operand(0)
    return _op(expression) == "⇒"


def _op(expression: Any) -> str:
    if not expression.is_function_application:
        return ""
    try:
        name: str = expression.operator.name
    except ValueError:  # stormpy has no name for some of Storm's operators, but prints them first
        name = str(expression).lstrip("(").partition("(")[0]
    return _AS_IN_JANI.get(name, name.lower())


def _printed(node: Node) -> str:
    if isinstance(node, bool):
        return str(node).lower()
    if isinstance(node, Fraction):
        parts = [f"{x}.0" if abs(x) >= 2**53 else str(x) for x in node.as_integer_ratio()]
        text = "/".join(parts[: 1 + (node.denominator > 1)])
        return text if text.isdecimal() else f"({text})"
    op, parts = node.op, list(map(_printed, node.operands))
    if op == "ite":
        return "({} ? {} : {})".format(*parts)
    if op == "¬":
        return f"(!{parts[0]})"
    if op.isalpha() or op == "%":
        return node.name or f"{op.replace('%', 'mod')}({','.join(parts)})"
    if op in "∧∨+*" and isinstance(first := node.operands[0], Term) and first.op == op:  # noqa: RUF001
        parts[0] = parts[0][1:-1]  # a long chain must not nest deeply
    return f"({parts[0]} {_IN_PRISM.get(op, op)} {parts[1]})"
