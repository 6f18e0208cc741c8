"""How much work each part of a rulebook can come to, so that most need no meter when they run."""

from collections.abc import Iterable
from typing import NamedTuple, assert_never, cast

from rulec import ir, lowered
from rulec.python.sizes import UNBOUNDED, Sizes

_PARTS_A_STEP = 10  # So many operators and names count as one step of work.
_LIGHT_STEPS = 200  # A function that can take more is metered.
_LIGHT_DEPTH = 8
_RECURRING = 24  # The depth of a function that can lead back to itself.
_FIXED_LOOP_STEPS = 100


class Cost(NamedTuple):
    """The most work that is not counted as it happens, and whether there is any that is."""

    parts: int = 0
    open: bool = False
    depth: int = 0  # Of the calls that are not metered.

    @property
    def steps(self) -> int:
        return max(1, self.parts // _PARTS_A_STEP)

    @property
    def is_metered(self) -> bool:
        return self.open or self.steps > _LIGHT_STEPS or self.depth > _LIGHT_DEPTH

    @property
    def is_deep(self) -> bool:
        return self.depth >= _RECURRING


def _together(costs: Iterable[Cost], parts: int = 0) -> Cost:
    is_open, depth = False, 0
    for cost in costs:
        parts += cost.parts
        is_open |= cost.open
        depth = max(depth, cost.depth)
    return Cost(parts, is_open, depth)


def _one_of(costs: Iterable[Cost]) -> Cost:
    listed = list(costs)
    return _together(listed)._replace(parts=max(cost.parts for cost in listed))


def is_data(value: ir.Expr) -> bool:
    """Whether an expression is a value written out, which cannot fail."""
    match value:
        case ir.Literal() | ir.MemberRef():
            return True
        case ir.MakeText(parts=parts):
            return all(isinstance(part, str) for part in parts)
        case ir.MakeRecord(arguments=arguments):
            return all(is_data(argument.value) for argument in arguments)
        case ir.MakeList(items=items):
            return all(map(is_data, items))
        case ir.Convert(operand=ir.Literal()) | ir.Negate(operand=ir.Literal()):
            return True
    return False


def is_looked_up(table: ir.Table) -> bool:
    """Whether a table can be held as data, rather than as tests."""
    fractional = any(ir.without_none(key.type) in (ir.NUMBER, ir.PERCENT) for key in table.keys)
    return bool(table.keys) and not fractional and all(is_data(c.value) for row in table.rows for c in row.cells)


class Costs:
    """The costs of one rulebook's functions, worked out as they are asked for."""

    def __init__(self, program: lowered.Program) -> None:
        self._program = program
        self._functions: dict[str, Cost] = {}
        self._nodes: dict[int, tuple[ir.Node, Cost]] = {}  # Holding the node keeps its id from being used again.
        self._result_bits: dict[str, int] = {}
        self.sizes = Sizes(program, self._bits_of_result)

    def of_function(self, name: str) -> Cost:
        """The cost of a function's own lines."""
        if name not in self._functions:
            self._work_out(name)
        return self._functions[name]

    def is_metered(self, cost: Cost) -> bool:
        """Whether a function counts its own work. Quick code is called under a meter, so its loops need no other."""
        return cost.steps > 2 * _LIGHT_STEPS or cost.is_deep if self._program.is_quick else cost.is_metered

    def _bits_of_result(self, name: str) -> int:
        self.of_function(name)
        return self._result_bits.get(name, UNBOUNDED)

    def _work_out(self, root: str) -> None:
        """Callees come first, without recursion: a chain of calls may be thousands long."""
        pending, recurring = [(root, False)], set[str]()
        while pending:
            name, is_ready = pending.pop()
            function = self._program.function(name)
            if is_ready:
                cost, self._result_bits[name] = self._measure(function)
                self._functions[name] = cost._replace(depth=_RECURRING) if name in recurring else cost
            elif name in self._functions and name not in self._result_bits:
                recurring.add(name)
            elif name not in self._functions:
                self._functions[name] = Cost(open=True, depth=_RECURRING)  # What leads back to it sees this.
                pending.append((name, True))
                pending += [(node.name, False) for node in ir.walk(function) if isinstance(node, ir.Call)]

    def _measure(self, rule: lowered.Function) -> tuple[Cost, int]:
        if rule.role is lowered.Role.SCHEDULE:
            return Cost(_PARTS_A_STEP), UNBOUNDED
        function = self._program.book.functions.get(rule.owner)
        if isinstance(function, ir.Table) and is_looked_up(function):
            cells = [cell.value for row in function.rows for cell in row.cells]
            return Cost(len(cells) // 200), max(self.sizes.bits(cell, {}) for cell in cells)
        lines = [line.condition if isinstance(line, lowered.Return) else line for line in rule.body]
        results = [rule.result, *(line.result for line in rule.body if isinstance(line, lowered.Return))]
        cost = _together([*map(self.of, lines), _one_of(map(self.of, results))])
        steps: dict[str, int] = {}
        for line in rule.body:
            self.sizes.note(line, steps)
        return cost, max(self.sizes.bits(result, steps) for result in results)

    def of(self, node: ir.Node) -> Cost:
        """The cost of an expression or a line."""
        if isinstance(node, ir.Local | ir.Literal | ir.MemberRef):
            return Cost(1)
        known = self._nodes.get(id(node))
        if known is None:
            known = self._nodes[id(node)] = node, self._find(node)
        return known[1]

    def _find(self, node: ir.Node) -> Cost:
        if isinstance(node, lowered.Repeat):
            return self._looped(node, 0)
        if isinstance(node, ir.BaseExpr):
            return self._of_expression(cast(ir.Expr, node))
        return self._of_parts(node, 0 if isinstance(node, ir.Argument) else 1)

    def _of_parts(self, node: ir.Node, own: int = 1) -> Cost:
        return _together(map(self.of, ir.children(node)), own)

    def _of_expression(self, node: ir.Expr) -> Cost:
        match node:
            case ir.If(branches=branches, otherwise=otherwise):
                results = _one_of(map(self.of, [otherwise, *(result for _, result in branches)]))
                return _together([*(self.of(test) for test, _ in branches), results])
            case ir.Comprehension() | ir.Best() | ir.SortedBy():
                return self._looped(node, 0)
            case ir.Odds() | ir.Local() | ir.Literal() | ir.MemberRef():
                return Cost(1)
            case ir.Call(name=name):
                callee = self.of_function(name)
                own = callee._replace(depth=callee.depth + 1)
                if self.is_metered(callee):  # In quick code it counts its steps, but its depth only if that is great.
                    own = Cost(open=True, depth=own.depth * (self._program.is_quick and not callee.is_deep))
                return _together([self._of_parts(node), own], _PARTS_A_STEP)
            case ir.Roll():
                return self._of_parts(node, 1 + 2 * _PARTS_A_STEP)
            case ir.Again() | ir.Fight() | ir.Builtin(name="draw"):
                return self._of_parts(node)._replace(open=True)
            case ir.FieldOf() | ir.Arithmetic() | ir.Compare() | ir.Convert() | ir.Builtin() | ir.Logic() | ir.Not():
                return self._of_parts(node)
            case ir.AllMembers() | ir.ConstantRef() | ir.MakeText() | ir.Pool() | ir.MakeList() | ir.Range():
                return self._of_parts(node)
            case ir.MakeRecord() | ir.With() | ir.ItemOf() | ir.Power() | ir.Negate() | ir.Otherwise() | ir.Plan():
                return self._of_parts(node)
            case ir.SharedRef() | ir.Extension():
                return self._of_parts(node)
        assert_never(node)

    def turn(self, node: ir.Comprehension | ir.Best | ir.SortedBy | lowered.Repeat, index: int) -> Cost:
        """The cost of one turn of a loop, with the loops inside it."""
        return _together([self._looped(node, index + 1)], _PARTS_A_STEP // 2)

    def is_fixed(self, loop: ir.Loop, turn: Cost) -> bool:
        """Whether a loop is so short that it is part of the fixed cost."""
        turns = self._turns(loop.source)
        return turns is not None and turns * turn.steps <= _FIXED_LOOP_STEPS

    def _looped(self, node: ir.Comprehension | ir.Best | ir.SortedBy | lowered.Repeat, start: int) -> Cost:
        cost = _together(map(self.of, ir.children(node)[len(node.loops) :]))
        for loop in reversed(node.loops[start:]):
            turn = _together([cost], _PARTS_A_STEP // 2)
            if self.is_fixed(loop, turn):
                turn = turn._replace(parts=turn.parts * (self._turns(loop.source) or 0))
            else:
                turn = turn._replace(parts=0, open=True)
            cost = _together([self.of(loop.source), turn])
        return cost

    def _turns(self, source: ir.Expr) -> int | None:
        match source:
            case ir.AllMembers(choice=choice):
                return len(self._program.book.choices[choice].members)
            case ir.MakeList(items=items):
                return len(items)
            case ir.Range(low=ir.Literal(value=int(low)), high=ir.Literal(value=int(high))):
                return max(0, high - low + 1)
        return None
