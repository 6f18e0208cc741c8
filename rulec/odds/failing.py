"""Which parts of a rule can raise an error, and so cannot be dropped or moved even if their value is not needed."""

from rulec import ir
from rulec.ir.builtins import BUILTINS
from rulec.ir.lowering import Lowered
from rulec.odds.nodes import Finder, Fold, Folded
from rulec.odds.vague import INFINITY
from rulec.runtime.dice import Dice, Term
from rulec.runtime.numbers import Percent

_NEVER = {ir.Local, ir.Literal, Fold}
_BY_PARTS = {
    ir.Step,
    ir.When,
    ir.Argument,
    ir.Loop,
    ir.Compare,
    ir.Logic,
    ir.If,
    ir.Comprehension,
    ir.MakeRecord,
    Folded,
}


class Failing:
    """Tells whether a node can fail. Passing a limit does not count: that refuses the question instead."""

    def __init__(self, lowered: Lowered, traits: Finder) -> None:
        self._lowered, self._parts = lowered, traits.parts
        self._nodes: dict[int, tuple[ir.Node, bool]] = {}
        self._functions: dict[str, bool] = {}

    def __call__(self, node: ir.Node) -> bool:
        if type(node) in _NEVER:
            return False
        known = self._nodes.get(id(node))
        if known is None:
            itself = type(node) not in _BY_PARTS and self._itself(node)
            known = self._nodes[id(node)] = node, itself or any(map(self.__call__, self._parts(node)))
        return known[1]

    def _itself(self, node: ir.Node) -> bool:
        match node:
            case ir.Arithmetic():
                return any(sign in ("/", "mod") and not _is_nonzero(operand) for sign, operand in node.rest)
            case ir.Call():
                return self._function(node.name)
            case ir.Builtin(name="min" | "max"):
                return len(node.arguments) == 1
            case ir.Builtin(name="highest" | "lowest"):
                return bounds(node.arguments[1])[0] < 0
            case ir.Builtin(name="clamp"):
                return bounds(node.arguments[1])[1] > bounds(node.arguments[2])[0]
            case ir.Builtin():
                return BUILTINS[node.name].can_fail
            case ir.Pool():
                return bounds(node.count)[0] < 0
            case ir.Roll(operand=ir.Literal(value=Percent(points=points))):
                return points.denominator != 1
            case ir.Roll():
                return node.operand.type in (ir.PERCENT, ir.CHANCE)
            case ir.Convert(type=ir.Int(die=Term(faces=tuple()))):
                return True
            case ir.Convert(type=ir.Int()):
                (low, high), (least, most) = bounds(node.operand), _range(node.type)
                return low < least or high > most
            case ir.Convert(type=ir.PerType(value)):
                return ir.has_range(value)
            case ir.Convert():
                return ir.has_range(node.type)
            case ir.FieldOf():
                return node.owner.type is ir.DICE
            case ir.ItemOf():
                return not isinstance(node.owner.type, ir.PerType)
        return isinstance(node, ir.Require | ir.Power | ir.Fight | ir.Odds)

    def _function(self, name: str) -> bool:
        if name not in self._functions:
            self._functions[name] = False  # For a table that names itself.
            if not isinstance(self._lowered.functions[name], ir.Schedule):
                rule = self._lowered.rule(name)
                self._functions[name] = loops(rule) or any(map(self, (*rule.body, rule.result)))
        return self._functions[name]


def results(rule: ir.Rule) -> list[ir.Expr]:
    """Every expression with which a rule can end, branch by branch."""
    found, pending = [], [rule.result, *(line.result for line in rule.body if isinstance(line, ir.When))]
    while pending:
        result = pending.pop()
        if isinstance(result, ir.If):
            pending += [result.otherwise, *(value for _, value in result.branches)]
        else:
            found.append(result)
    return found


def loops(rule: ir.Rule) -> bool:
    return any(isinstance(result, ir.Again) for result in results(rule))


def _is_nonzero(expr: ir.Expr) -> bool:
    low, high = bounds(expr)
    return low > 0 or high < 0


def _range(type: ir.Type) -> tuple[float, float]:
    if not isinstance(type, ir.Int):
        return -INFINITY, INFINITY
    return -INFINITY if type.low is None else type.low, INFINITY if type.high is None else type.high


def bounds(expr: ir.Expr) -> tuple[float, float]:
    """The least and the most that a whole number can be, as far as is plain to see."""
    match expr:
        case ir.Literal(value=int(value)) if abs(value) < 1 << 62:
            return value, value
        case ir.Roll(operand=ir.Literal(value=Dice() as dice), each=False) if len(dice.terms) == 1:
            low, high = dice.terms[0].bounds()
            if dice.terms[0].scale == 1 and abs(dice.adds) < 1 << 62:
                return low + dice.adds, INFINITY if high is None else high + dice.adds
        case ir.Arithmetic() if all(sign in "+-" for sign, _ in expr.rest):
            least, most = bounds(expr.first)
            for sign, operand in expr.rest:
                lower, upper = bounds(operand)
                least, most = (least + lower, most + upper) if sign == "+" else (least - upper, most - lower)
            return least, most
        case ir.Builtin(name="min" | "max") if len(expr.arguments) > 1:
            pick = min if expr.name == "min" else max
            ends = [bounds(argument) for argument in expr.arguments]
            return pick(end[0] for end in ends), pick(end[1] for end in ends)
        case ir.Builtin(name="clamp"):
            return bounds(expr.arguments[1])[0], bounds(expr.arguments[2])[1]
        case ir.Builtin(name="count" | "length" | "abs"):
            return 0, INFINITY
        case ir.If():
            ends = [bounds(value) for value in (expr.otherwise, *(value for _, value in expr.branches))]
            return min(end[0] for end in ends), max(end[1] for end in ends)
    return _range(expr.type)
