"""A rulebook's generated code, run in memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from rulec import ir, lowered
from rulec.diagnostics import Diagnostic, Note, Source, Span
from rulec.evaluate.memory import MemoryModule
from rulec.evaluate.tabulating import tabulated
from rulec.python.calls import MEASURE
from rulec.python.names import Key
from rulec.python.quick import REACHED
from rulec.python.statements import TRACER
from rulec.runtime.errors import LimitError, RequirementError, RuleError, ScriptError
from rulec.runtime.fight.roster import among
from rulec.runtime.fight.scene import NO_FIGHT
from rulec.runtime.limits import LIMITS, THREAD, metering, over_limit
from rulec.runtime.roller import DEFAULT_ROLLER, Roller, WatchedRoller
from rulec.runtime.values import Choice, Record

if TYPE_CHECKING:
    from rulec.evaluate.explain import Trace, Tracer
    from rulec.odds import Engine
    from rulec.runtime.fight.combat import Combat

T = TypeVar("T")


class Session:
    """Runs a rulebook's functions and expressions. Nothing is written or compiled until it is needed.

    Whatever runs code can raise RuleError, which `failure` turns into a finding.
    """

    def __init__(self, book: ir.Rulebook) -> None:
        self.book = book
        self.scene = NO_FIGHT  # What questions see of a fight.
        self.measure: Callable[[ir.Odds, Mapping[str, Any]], object] | None = None  # Set to stand in for exact odds.
        self.reached = defaultdict[tuple[str, int], int](int)  # The `do` lines of quick code, by action and fighter.
        self._work = 0
        self._payer = self
        self._results: dict[int, tuple[ir.Node, Any]] = {}  # Holding the node keeps its id from being used again.

    @cached_property
    def program(self) -> lowered.Program:
        return lowered.Program(self.standalone)

    @cached_property
    def standalone(self) -> ir.Rulebook:
        """The rulebook as its generated module has it, with its odds worked out. Raises RulebookError."""
        return tabulated(self.book, self._helper)

    def _helper(self, book: ir.Rulebook) -> Session:
        """A session in which odds are worked out as they are asked for, and are paid for by this one."""
        helper = Session(book)
        helper.standalone, helper._payer = book, self
        return helper

    def paid_for(self, expr: ir.Expr) -> Any:
        """The value of an expression, as part of the whole rulebook's work."""
        with self._payer.budgeted():
            return self.value(expr)

    @cached_property
    def _module(self) -> MemoryModule:
        return MemoryModule(self.program, {MEASURE: self._measure})

    @cached_property
    def _traced(self) -> tuple[MemoryModule, Tracer]:
        from rulec.evaluate.explain import Tracer

        tracer = Tracer()
        return MemoryModule(self.program, {MEASURE: self._measure, TRACER: tracer}, self._module), tracer

    @cached_property
    def _quick(self) -> MemoryModule:
        given = {MEASURE: self._measure, REACHED: self.reached}
        return MemoryModule(lowered.QuickProgram(self.program), given, self._module)

    @cached_property
    def odds(self) -> Engine:
        """What works out exact odds."""
        from rulec.odds import Engine

        return Engine(self)

    def _measure(self, node: ir.Odds, values: Mapping[str, Any]) -> object:
        return (self.measure or self.odds.measure)(node, values)

    def compile(self, expr: ir.Expr, names: Sequence[str] = ()) -> Callable[..., Any]:
        """A function of the free `names` of an expression that throws no dice. It has no roller to throw any with."""
        assert not self.program.traits(expr).rolls, "Dice are thrown only through `runner`."
        return self._module.function_for(expr, names)

    def runner(self, expr: ir.Expr, roller: Roller, names: Mapping[str, Any] | None = None) -> Callable[[], Any]:
        """A function that works an expression out afresh, given the values of its free names."""
        return self._ready(self._module, expr, roller, names or {})

    def thrower(self, expr: ir.Expr, names: Mapping[str, Any]) -> Callable[..., Any]:
        """The same in quick code, for sampling, to call many times as `f(roller=…)` with a plain Roller."""
        function = self._ready(self._quick, expr, DEFAULT_ROLLER, names)
        return function if self.program.traits(expr).rolls else lambda roller: function()

    def value(self, expr: ir.Expr, roller: Roller | None = None, names: Mapping[str, Any] | None = None) -> Any:
        """The value of an expression, given those of its free names."""
        function = self.runner(expr, roller or DEFAULT_ROLLER, names)
        with metering():
            return function()

    def _ready(
        self, module: MemoryModule, expr: ir.Expr, roller: Roller, names: Mapping[str, Any]
    ) -> Callable[[], Any]:
        traits = self.program.traits(expr)
        names = {ir.SCENE: self.scene, **names}
        free = sorted(traits.names & names.keys())
        function = partial(module.function_for(expr, free), *(names[name] for name in free))
        return partial(function, roller=roller) if traits.rolls else function

    def explain(self, expr: ir.Expr, roller: Roller | None = None) -> tuple[Any, Trace]:
        """The value of an expression, and the tree of calls, steps, dice, rows and modifiers behind it."""
        module, tracer = self._traced
        function = self._ready(module, expr, WatchedRoller(roller or DEFAULT_ROLLER, tracer.dice), {})
        root = tracer.start(expr.span.text)
        with metering():
            value = function()
        return tracer.end(value), root

    def among(self, sides: Sequence[ir.Expr], expr: ir.Expr) -> ir.Expr:
        """Set these sides up for later questions, and give an expression in which a listed constant is that fighter.

        With no sides, questions are again outside any fight.
        """
        self.scene = NO_FIGHT
        listed = [self.value(side) for side in sides]
        if not listed:
            return expr
        self.scene = among(listed)
        seats = dict(
            reversed(list(zip((id(one) for side in listed for one in side), self.scene.fighters, strict=True)))
        )

        def seated(value: Any) -> Any:
            return tuple(map(seated, value)) if type(value) is tuple else seats.get(id(value), value)

        def change(part: ir.Expr) -> ir.Expr:
            if not isinstance(part, ir.ConstantRef):
                return ir.map_children(part, change)
            value = self.constant(part.name)
            is_listed = any(id(one) in seats for one in (value if type(value) is tuple else (value,)))
            return ir.Literal(part.span, part.type, seated(value)) if is_listed else part

        return change(expr)

    def quick_combat(self, name: str) -> Combat[Any]:
        """A combat for playing many times, under a meter. It says nothing, and counts each `do` in `reached`."""
        combat: Combat[Any] = self._quick["combat", name]
        return combat

    def traced_combat(self, name: str) -> tuple[Combat[Any], Tracer]:
        """A combat whose functions tell a tracer what they do."""
        module, tracer = self._traced
        return module["combat", name], tracer

    def defined(self, key: Key) -> Any:
        """Anything that the generated module defines."""
        return self._module[key]

    def function(self, name: str) -> Callable[..., Any]:
        """The function for anything that `program.function` knows."""
        function: Callable[..., Any] = self._module["function", name]
        return function

    def constant(self, name: str) -> Any:
        """The value of a constant."""
        return self._module["constant", name]

    def combat(self, name: str) -> Combat[Any]:
        """What `fight` takes for a combat."""
        combat: Combat[Any] = self._module["combat", name]
        return combat

    def record(self, name: str) -> type[Record]:
        """The class of a record."""
        record: type[Record] = self._module["record", name]
        return record

    def choice(self, name: str) -> type[Choice]:
        """The class of a choice."""
        choice: type[Choice] = self._module["choice", name]
        return choice

    def attribute(self, record: str, field: str) -> str:
        """The Python name of a record's field."""
        return self._module.context.names.fields(record)[field]

    def place(self, span: Span) -> str:
        """A span's line, as errors name it."""
        return self._module.context.names.place(span)

    def once(self, node: ir.Node, work_out: Callable[[], T]) -> T:
        """The result for an example or a chart, which is worked out and paid for only the first time."""
        if id(node) not in self._results:
            self._results[id(node)] = node, work_out()
        result: T = self._results[id(node)][1]
        return result

    @property
    def is_exhausted(self) -> bool:
        """Whether constants, examples and charts have used up the work that one rulebook may take."""
        return self._work > LIMITS.rulebook_work

    @contextmanager
    def budgeted(self) -> Iterator[None]:
        """Count a block as one call, and as part of the whole rulebook's work."""
        self._check_work()
        before = THREAD.meter.used
        try:
            try:
                with metering():
                    yield
            finally:
                self._work += max(1, used := THREAD.meter.used - before)
        except LimitError:  # One that runs away counts for more, so that a rulebook full of them is soon refused.
            self._work += 4 * used
            self._check_work()
            raise
        self._check_work()

    def _check_work(self) -> None:
        if self.is_exhausted:
            raise over_limit("rulebook_work", "This rulebook's constants, examples and charts take too many steps.")

    def failure(self, error: RuleError, fallback: Span) -> Diagnostic:
        """An error as a finding, at the line that failed. `fallback` is what was being worked out."""
        span = self._line_at(error.place)
        if span is None or (span.source is fallback.source and fallback.line <= span.line <= fallback.end_line):
            span = fallback
        notes = () if span is fallback else (Note(fallback, "while working this out"),)
        if isinstance(error, ScriptError):
            thrown = () if span is fallback else (Note(span, "the dice are thrown in this rule"),)
            return Diagnostic("scripted-rolls", fallback, error.reason, error.fix, thrown)
        if isinstance(error, LimitError):
            return Diagnostic("limit", span, error.problem, error.fix, notes)
        if isinstance(error, RequirementError):
            message = f"A requirement of {error.rule or 'this rule'} is not met: {error.reason}"
            return Diagnostic("requirement-failed", span, message, error.fix, notes)
        return Diagnostic("rule-failed", span, error.reason, error.fix, notes)

    def _line_at(self, place: str) -> Span | None:
        file, _, number = place.rpartition(":")
        sources: list[Source] = [source for layer in self.book.layers for source in layer.sources]
        for source in sources if number.isdigit() else ():
            if self._module.context.names.file(source.name) == file:
                line = source.line(int(number)).rstrip()
                return Span(source, int(number), len(line) - len(line.lstrip()) + 1, int(number), len(line) + 1)
        return None
