"""Ordering a rule's lines so that few random values are alive at once, and what repeats can be remembered."""

from collections.abc import Sequence
from dataclasses import replace

from rulec import ir
from rulec.odds.failing import Failing
from rulec.odds.nodes import ITEM, Block, Finder, Folded, Steps, assigned, packed, substituted

_LOOK_AHEAD = 60  # How many lines a roll is moved by at most, which keeps a very long rule quick to arrange.
_LOOPS = (ir.Comprehension, ir.Best, Folded, Block, ir.Repeat)


class Arranger:
    """Each rewrite keeps the odds of every result and of every error."""

    def __init__(self, traits: Finder, can_fail: Failing) -> None:
        self.traits = traits
        self.can_fail = can_fail

    def delayed(self, body: Sequence[ir.Statement]) -> list[ir.Statement]:
        """The lines with each roll put off until it is read. Pools go last, when most is known of how they are read."""
        lines: list[ir.Statement] = []
        for line in body:
            if (
                isinstance(line, ir.Step)
                and isinstance(line.value, ir.Roll)
                and self._may_fail_first(line.value.operand)
            ):
                dice = ir.Local(line.span, line.value.operand.type, f"the dice of {line.name}")
                lines.append(ir.Step(line.span, dice.name, line.value.operand))
                lines.append(ir.Step(line.span, line.name, replace(line.value, operand=dice)))
            else:
                lines.append(line)
        for pools in (True, False):
            for index in reversed(range(len(lines) - 1)):
                line = lines[index]
                if self._rolls(line) and self._is_pool(line) == pools and (pools or not self.can_fail(line)):
                    end = index + 1
                    while end < min(len(lines), index + _LOOK_AHEAD) and self._passes(line, lines[end]):
                        end += 1
                    lines.insert(end - 1, lines.pop(index))
        return lines

    def _may_fail_first(self, dice: ir.Expr) -> bool:
        """Whether working out the dice has to stay in its place, though throwing them need not."""
        return self.can_fail(dice) and not self.traits(dice).rolls

    def _rolls(self, line: ir.Statement) -> bool:
        return isinstance(line, ir.Step) and self.traits(line).rolls

    def _is_pool(self, line: ir.Statement) -> bool:
        return isinstance(line, ir.Step) and self._rolls(line) and isinstance(line.value.type, ir.ListType)

    def _passes(self, step: ir.Statement, other: ir.Statement) -> bool:
        (name,) = assigned(step)
        if name in self.traits(other).names or not (self.traits(step).names | {name}).isdisjoint(assigned(other)):
            return False
        if self.can_fail(step) and (not isinstance(other, ir.Step) or self.can_fail(other)):
            return False
        return self._is_pool(step) or not self._is_pool(other)

    def arranged(self, block: Block) -> Block:
        """A pruned block with numbers that are read once put in their place, and self-contained runs set apart."""
        lines: list[ir.Statement] = []
        live = self.traits.live(block.body, self.traits(block.result).names)
        ending = ir.Step(block.span, "the result", block.result)
        for line, after in zip((*block.body, ending), (*live[1:], frozenset()), strict=True):
            while lines and (merged := self._inlined(lines[-1], line, after)):
                line = merged
                lines.pop()
            lines.append(line)
        last = lines.pop()
        assert isinstance(last, ir.Step)
        return Block(block.span, block.type, self._grouped(lines, self.traits(last).names), last.value)

    def _inlined(self, step: ir.Statement, line: ir.Statement, after: frozenset[str]) -> ir.Statement | None:
        """A line with the random number just before it written in, so that sums are convolved and not enumerated."""
        if not (isinstance(step, ir.Step) and self._rolls(step)):
            return None
        if not (isinstance(step.value.type, ir.Int) or self._is_one_number(step, line)):
            return None
        if step.name in after.difference(assigned(line)) or self._uses(line, step.name) != 1:
            return None
        if self.can_fail(step) and (self.can_fail(line) or not self._always_reads(line, step.name)):
            return None
        if any(count > _LOOK_AHEAD for count, _ in enumerate(ir.walk(step))):
            return None
        return ir.map_children(line, lambda part: substituted(part, {step.name: step.value}, self.traits))

    def _is_one_number(self, step: ir.Step, line: ir.Statement) -> bool:
        """Whether a step is a rule's result of which the line takes a number."""
        return isinstance(step.value, ir.Call) and any(
            isinstance(part.type, ir.Int) and isinstance(part.owner, ir.Local) and part.owner.name == step.name
            for part in ir.walk(line)
            if isinstance(part, ir.FieldOf)
        )

    def _uses(self, node: ir.Node, name: str) -> int:
        """How often a name is read; in a loop, more than once."""
        if name not in self.traits(node).names:
            return 0
        if isinstance(node, (*_LOOPS, ir.Local)):
            return 1 if isinstance(node, ir.Local) else 2
        return sum(self._uses(part, name) for part in ir.children(node))

    def _always_reads(self, node: ir.Node, name: str) -> bool:
        if isinstance(node, ir.Local):
            return node.name == name
        parts = ir.children(node)
        if isinstance(node, ir.If | ir.Logic | ir.Otherwise | ir.When | ir.Require):
            parts = parts[:1]
        return any(self._always_reads(part, name) for part in parts if name in self.traits(part).names)

    def _grouped(self, lines: list[ir.Statement], at_end: frozenset[str]) -> tuple[ir.Statement, ...]:
        """Each run of steps from a roll to its last use as one step, which depends only on what goes into it."""
        live = self.traits.live(lines, at_end)
        grouped: list[ir.Statement] = []
        start = 0
        while start < len(lines):
            end = self._end_of_run(lines, live, start)
            run = [line for line in lines[start:end] if isinstance(line, ir.Step)]
            if len(run) > 1:
                inputs: list[ir.Statement] = []
                own = {ITEM, *(step.name for step in run)}
                steps = [replace(step, value=self._hoisted(step.value, own, inputs)) for step in run]
                outputs = {step.name: step.value.type for step in run if step.name in live[end]}
                result = packed(run[0], (ir.Local(run[0].span, type, name) for name, type in outputs.items()))
                body = (steps[0], *self._grouped(list(steps[1:]), frozenset(outputs)))
                grouped += [*inputs, Steps(run[0].span, tuple(outputs), Block(result.span, result.type, body, result))]
            else:
                grouped.append(lines[start])
            start = end
        return tuple(grouped)

    def _end_of_run(self, lines: list[ir.Statement], live: list[frozenset[str]], start: int) -> int:
        """The first place at which no roll since the start is still to be read, or failing that, the first roll."""
        rolled: list[str] = []
        ends = []
        for index in range(start, min(len(lines), start + _LOOK_AHEAD // 4) if self._rolls(lines[start]) else 0):
            line = lines[index]
            if not isinstance(line, ir.Step):
                break
            if self._is_pool(line) or index == start:
                rolled.append(line.name)
            if live[index + 1].isdisjoint(rolled):
                return index + 1
            if rolled[0] not in live[index + 1]:
                ends.append(index + 1)
        return ends[0] if ends else start + 1

    def _hoisted(self, expr: ir.Expr, own: set[str], inputs: list[ir.Statement]) -> ir.Expr:
        """An expression whose plain parts are worked out ahead: `min(3, troops)` takes fewer values than `troops`."""
        traits = self.traits(expr)
        if isinstance(expr, ir.Local) or traits.names <= own:
            return expr
        if isinstance(expr.type, ir.Int) and not traits.rolls and traits.names.isdisjoint(own) and self._is_safe(expr):
            name = f"input {len(inputs)} of {min(own - {ITEM})}"
            inputs.append(ir.Step(expr.span, name, expr))
            return ir.Local(expr.span, expr.type, name)
        if isinstance(expr, ir.Comprehension | ir.Best):
            own = own | {loop.name for loop in expr.loops}
        return ir.map_children(expr, lambda part: self._hoisted(part, own, inputs))

    def _is_safe(self, expr: ir.Expr) -> bool:
        """Whether it may be worked out even where the rule would skip it."""
        simple = (ir.Local, ir.Literal, ir.ConstantRef, ir.Arithmetic, ir.Builtin, ir.FieldOf)
        return all(isinstance(part, simple) for part in ir.walk(expr)) and not self.can_fail(expr)
