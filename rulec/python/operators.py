"""Writes arithmetic, comparisons and choices between values."""

from collections.abc import Sequence

from rulec import ir
from rulec.python.code import AND, COMPARISON, NOT, OR, PRODUCT, SIGN, SUM, TERNARY, Code, tuple_of
from rulec.python.loops import gone_through, unwrapped
from rulec.python.quoting import quoted
from rulec.python.scope import Scope
from rulec.python.values import is_path, is_simple, is_unbounded, unless_none

_LONG_RUN = 24  # Python nests a run of operators, and its compiler gives up on a very deep one.
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<", "in": "not in", "not in": "in"}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def _has_chances(value: ir.Expr, scope: Scope) -> bool:
    return value.type is ir.CHANCE or (scope.has_odds and value.type is ir.NUMBER)


def _run(helper: str, first: ir.Expr, rest: Sequence[tuple[str, ir.Expr]], node: ir.Expr, scope: Scope) -> Code:
    start = scope.text(first)
    pairs = [tuple_of([quoted(sign), scope.text(operand)]) for sign, operand in rest]
    return scope.call(helper, start, *pairs, scope.place(node) and f"place={scope.place(node)}")


def arithmetic(value: ir.Arithmetic, scope: Scope) -> Code:
    if not value.rest:
        return scope.code(value.first)
    operands = [value.first, *(operand for _, operand in value.rest)]
    if value.type is ir.TEXT:
        return scope.call("fill_in", *map(scope.text, operands))
    if isinstance(value.type, ir.ListType):
        joined = scope.call("joined", *map(scope.text, operands))
        return scope.call("weighed", joined.text) if scope.sizes.is_open(value.type.item) else joined
    if _has_chances(value, scope):
        return _run("with_chances", value.first, value.rest, value, scope)
    if value.rest[0][0] not in "+-":
        return _product(value, scope)
    code = plain_sum(value, scope)
    if isinstance(value.type, ir.Int):
        # Adding small numbers to a big one cannot make it grow in any number of steps that the limits allow.
        grows = sum(is_unbounded(operand, scope) for operand in operands) > 1
    else:
        grows = value.type is ir.NUMBER and is_unbounded(value, scope)
    return scope.sized(code, value.type) if grows else code


def plain_sum(value: ir.Arithmetic, scope: Scope) -> Code:
    """A run of `+` and `-`, with no check on its size."""
    if len(value.rest) < _LONG_RUN:
        first = scope.text(value.first, SUM)
        return Code(" ".join([first, *(f"{sign} {scope.text(term, PRODUCT)}" for sign, term in value.rest)]), SUM)
    terms = [scope.text(value.first)]
    terms += [scope.text(term) if sign == "+" else f"-{scope.text(term, SIGN + 1)}" for sign, term in value.rest]
    return added_up(f"[{', '.join(terms)}]", value.type, scope)


def zero_of(type: ir.Type, scope: Scope) -> str:
    """What a sum of one type starts from."""
    if type is ir.PERCENT or type is ir.DICE:
        return scope.call("Percent" if type is ir.PERCENT else "Dice", "0").text
    return "0"


def added_up(terms: str, type: ir.Type, scope: Scope, *, is_generator: bool = False) -> Code:
    """The sum of a list of one type."""
    if type is ir.PERCENT or type is ir.DICE:
        return scope.call("add_up", f"({terms})" if is_generator else terms, zero_of(type, scope))
    return scope.call("total" if type is ir.NUMBER and not scope.has_odds else "sum", terms)


def is_divisor(value: ir.Expr) -> bool:
    """Whether a value is a whole number that cannot be zero."""
    if isinstance(value, ir.Literal):
        return type(value.value) is int and value.value != 0
    return isinstance(value.type, ir.Int) and value.type.low is not None and value.type.low > 0


def _product(value: ir.Arithmetic, scope: Scope) -> Code:
    if len(value.rest) >= _LONG_RUN:
        return _run("product", value.first, value.rest, value, scope)
    code, is_number = scope.code(value.first), value.first.type not in (ir.PERCENT, ir.DICE)
    may_grow = is_unbounded(value, scope) or not isinstance(value.type, ir.Int) and value.type is not ir.NUMBER
    for sign, operand in value.rest:
        if sign == "*":
            is_number = is_number and operand.type not in (ir.PERCENT, ir.DICE)
            code = Code(f"{code.at(PRODUCT)} * {scope.text(operand, SIGN)}", PRODUCT)
            code = scope.sized(code, value.type) if is_number and may_grow else code
        elif sign == "mod" and is_divisor(operand):
            code = Code(f"{code.at(PRODUCT)} % {scope.text(operand, SIGN)}", PRODUCT)
        else:
            is_number = is_number or operand.type is ir.PERCENT
            place = "" if is_divisor(operand) else scope.place(operand)
            code = scope.call("divide" if sign == "/" else "modulo", code.text, scope.text(operand), place)
    return code


def power(value: ir.Power, scope: Scope) -> Code:
    if _has_chances(value, scope):
        return _run("with_chances", value.base, [("^", value.exponent)], value, scope)
    helper = "whole_power" if isinstance(value.type, ir.Int) else "power"
    return scope.call(helper, scope.text(value.base), scope.text(value.exponent), scope.place(value))


def opposite(condition: ir.Expr, scope: Scope) -> Code:
    """The condition that holds when this one does not."""
    match condition:
        case ir.Not(operand=operand):
            return scope.code(operand)
        case ir.Compare(operator=operator):
            return compared(condition.left, _OPPOSITE[operator], condition.right, scope)
    return Code(f"not {scope.text(condition, COMPARISON + 1)}", NOT)


def logic(value: ir.Logic, scope: Scope) -> Code:
    codes: list[Code] = []
    index = 0
    while index < len(value.operands):
        code, taken = (_one_of if value.operator == "or" else _between)(value.operands, index, scope)
        codes.append(code)
        index += taken
    if len(codes) == 1:
        return codes[0]
    return Code(f" {value.operator} ".join(code.at(NOT) for code in codes), OR if value.operator == "or" else AND)


def _is_test(value: ir.Expr, operators: Sequence[str], subject: ir.Expr | None = None) -> bool:
    """Whether this compares a name with something that takes no work."""
    if not isinstance(value, ir.Compare) or value.operator not in operators:
        return False
    return is_path(value.left) and is_simple(value.right) and (subject is None or subject == value.left)


def _one_of(operands: Sequence[ir.Expr], start: int, scope: Scope) -> tuple[Code, int]:
    """`x == 1 or x == 2` as one test, and how many operands that takes in."""
    tests: list[ir.Compare] = []
    for operand in operands[start:]:
        if not isinstance(operand, ir.Compare) or not _is_test(operand, ["=="], tests[0].left if tests else None):
            break
        if operand.right.type is ir.NONE or operand.right == ir.Literal(operand.span, operand.right.type, None):
            break
        tests.append(operand)
    if len(tests) < 2:
        return scope.code(operands[start]), 1
    options = tuple_of(scope.text(test.right) for test in tests)
    return Code(f"{scope.text(tests[0].left)} in {options}", COMPARISON), len(tests)


def _between(operands: Sequence[ir.Expr], start: int, scope: Scope) -> tuple[Code, int]:
    """`x >= 1 and x <= 6` as one test, and how many operands that takes in."""
    match operands[start : start + 2]:
        case [ir.Compare() as low, ir.Compare() as high] if _is_test(low, [">", ">="]) and _is_test(
            high, ["<", "<="], low.left
        ):
            lower = f"{scope.text(low.right)} {_MIRRORED[low.operator]} {scope.text(low.left)}"
            return Code(f"{lower} {high.operator} {scope.text(high.right)}", COMPARISON), 2
    return scope.code(operands[start]), 1


def _is_fixed(value: ir.Expr) -> bool:
    if isinstance(value, ir.Convert | ir.Negate):
        return _is_fixed(value.operand)
    return isinstance(value, ir.Literal | ir.MemberRef | ir.ConstantRef)


def compared(left: ir.Expr, operator: str, right: ir.Expr, scope: Scope) -> Code:
    if operator.endswith("in"):
        return _membership(left, operator, right, scope)
    if _is_fixed(left) and not isinstance(right, ir.Literal | ir.MemberRef):
        left, operator, right = right, _MIRRORED[operator], left
    if operator in ("==", "!="):
        written = unwrapped(right)
        if isinstance(written, ir.Literal) and isinstance(written.value, bool) and left.type is ir.BOOL:
            return scope.code(left) if written.value == (operator == "==") else opposite(left, scope)
        is_single = isinstance(written, ir.Literal) and (written.value is None or isinstance(written.value, bool))
        if (is_single and not isinstance(left, ir.Literal)) or isinstance(ir.without_none(left.type), ir.ChoiceType):
            operator = "is" if operator == "==" else "is not"
        elif left.type is not ir.TEXT and scope.sizes.is_open(left.type) and not isinstance(right, ir.MakeList):
            return Code(f"{scope.call('weighed', scope.text(left)).text} {operator} {_side(right, scope)}", COMPARISON)
    return Code(f"{_side(left, scope)} {operator} {_side(right, scope)}", COMPARISON)


def _side(value: ir.Expr, scope: Scope) -> str:
    """One side of a comparison. A sum that is only compared is never kept, so its size does not matter."""
    if isinstance(value, ir.Arithmetic) and isinstance(value.type, ir.Int) and value.rest and value.rest[0][0] in "+-":
        return plain_sum(value, scope).text
    return scope.text(value, SUM)


def _membership(item: ir.Expr, operator: str, items: ir.Expr, scope: Scope) -> Code:
    items = unwrapped(items)
    if not isinstance(items, ir.Range):
        return Code(f"{_side(item, scope)} {operator} {gone_through(items, scope, deeply=True).at(SUM)}", COMPARISON)
    if isinstance(item.type, ir.Int) and is_simple(items.low) and is_simple(items.high):
        test = Code(f"{_side(items.low, scope)} <= {_side(item, scope)} <= {_side(items.high, scope)}", COMPARISON)
    else:
        test = scope.call("in_range", scope.text(item), scope.text(items.low), scope.text(items.high))
    return test if operator == "in" else Code(f"not {test.text}", NOT)


def otherwise(value: ir.Otherwise, scope: Scope) -> Code:
    if not is_path(value.value) and is_simple(value.fallback):
        return scope.call("or_else", scope.text(value.value), scope.text(value.fallback))
    named = unless_none(value.value, scope)
    if named is None:
        return scope.call("or_else_call", scope.text(value.value), f"lambda: {scope.text(value.fallback)}")
    return Code(f"{named[1]} if {named[0]} is not None else {scope.text(value.fallback)}", TERNARY)


def conditional(value: ir.If, scope: Scope) -> Code:
    if len(value.branches) >= _LONG_RUN:  # A tuple of one is always true, so `and` and `or` choose without nesting.
        options = [f"({scope.text(test, NOT)} and ({scope.text(result)},))" for test, result in value.branches]
        return Code(f"({' or '.join(options)} or ({scope.text(value.otherwise)},))[0]")
    match value.branches, value.otherwise:
        case [(test, ir.Literal(value=bool(first)))], ir.Literal(value=bool(second)) if first != second:
            return scope.code(test) if first else opposite(test, scope)
    branches = [f"{scope.text(result, OR)} if {scope.text(test, OR)} else " for test, result in value.branches]
    return Code("".join(branches) + scope.text(value.otherwise), TERNARY)
