"""What is known while one definition is written: the names in use, and what it needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count

from rulec import ir, lowered
from rulec.python.code import TERNARY, Code, Import, Unit, call
from rulec.python.costs import Costs
from rulec.python.names import ROLLER, SCENE, Key, Names, spelling, unique
from rulec.python.quoting import quoted

_HOMES = {
    "collections.abc": "Callable Sequence",
    "dataclasses": "KW_ONLY",
    "fractions": "Fraction",
    "math": "ceil floor trunc",
    "typing": "TYPE_CHECKING Annotated Any Final",
    ".checks": "argument bad_argument face_of usable_roller",
    ".fight.combat": "Combat Landed Move Plan Preference Started Trigger delayed in_place_of up_to_date",
    ".fight.effects": "Timer",
    ".fight.scene": "NO_FIGHT Delays F Scene Stopped ordinary",
    ".dice": "Dice explode make_dice pool reroll",
    ".errors": "RequirementError RuleError",
    ".fight.fighting": "Fight FightResult fight",
    ".kinds": "key_of",
    ".limits": "charge set_limits",
    ".lists": "best counted fill_in from_to highest in_range item_at joined listed lowest not_empty numbers "
    "copies distinct first sets sorted_by stepped straights weighed with_item without",
    ".lookup": "ANY lookup no_row",
    ".numbers": "Number Percent add_up clamp divide magnitude modulo percent power product "
    "round_half_away sized total whole_power with_chances within",
    ".roller": "DEFAULT_ROLLER Roller ScriptedRoller",
    ".rules": "rule",
    ".schedules": "NO_UNLOCKS Grant Track Unlocks legal_picks unlock_level",
    ".shapes": "Between FaceOf Keys",
    ".values": "ActionResult Choice Per Record Result as_constant from_fields given or_else or_else_call",
}
HOME = {name: module for module, names in _HOMES.items() for name in names.split()}
"""The module of everything that generated code imports. Any other helper is one of Python's built-ins."""
SMALL = 2**30 - 1  # Python compares numbers up to this size most quickly.


class Context:
    """What all the definitions of one module share."""

    def __init__(
        self, program: lowered.Program, write: Callable[[ir.Expr, Scope], Code], traced: Context | None = None
    ) -> None:
        """With `traced`, this is that module's twin whose functions tell a tracer what they do."""
        self.program = program
        self.write = write
        self.book = program.book
        self.names: Names = traced.names if traced else Names(program)
        self.costs: Costs = traced.costs if traced else Costs(program)
        self.tracing = traced is not None
        self.meanings: dict[str, object] = {}  # What each further name at the top of the module stands for.
        self.has_result_class = False  # Whether the module has a FightResult of its own.
        self.figures: Mapping[str, str] = {}  # What each `{= …}` in prose comes to.

    def filled(self, prose: str) -> str:
        """Prose with its figures in it."""
        return (
            re.sub("|".join(map(re.escape, self.figures)), lambda found: self.figures[found[0]], prose)
            if self.figures
            else prose
        )


class Scope:
    """Hands out names within one definition. The author's names win, and whatever they hide gets a second name."""

    def __init__(self, context: Context, node: ir.Node, fixed: Iterable[str] = ()) -> None:
        """`fixed` are local names that are already settled: parameters or fields."""
        self.context = context
        self.book = context.book
        self.names = context.names
        self.costs = context.costs
        self.sizes = context.costs.sizes
        self.unit = Unit(node.span)
        self.values: dict[str, str] = {}  # The Python name of each rulebook value that is in sight.
        self.bits: dict[str, int] = {}
        self.read: set[str] = set()  # Every local name that is read.
        self.has_odds = False
        self.in_action = False
        self.works_ahead = False  # Whether fixed values may be worked out above the definition.
        self.reassigned: set[str] = set()  # The names whose none-tests mypy may have forgotten.
        self.can_name_values = False  # Whether `:=` is allowed here.
        self._locals = {ROLLER, SCENE, *fixed}
        self._globals: set[str] = set()
        self._wished: set[str] = set()
        self._survey(node)

    def _survey(self, root: ir.Node) -> None:
        called, wished = {getattr(root, "name", "")}, set()
        for node in ir.walk(root):
            if isinstance(node, ir.Local):
                self.read.add(node.name)
                self.has_odds |= node.type is ir.CHANCE
            elif isinstance(node, lowered.Assign | ir.Loop):
                wished.add(spelling(node.name))
                if isinstance(node, lowered.Assign) and isinstance(node.value, lowered.Method):
                    self.reassigned.add(node.name)
            elif isinstance(node, ir.Call):
                called.add(node.name)
            elif isinstance(node, ir.Odds):
                self.has_odds = True
        self._wished = wished - called
        self._globals = {name for name in called if name in self.book.functions} - self._locals

    def local(self, wish: str) -> str:
        """A new local name, for the whole function."""
        name = unique(spelling(wish), lambda name: name in self._locals or name in self._globals)
        self._locals.add(name)
        return name

    def temporary(self, wish: str) -> str:
        """A new local name that no step of the author's wants."""
        return self.local(unique(wish, lambda name: name in self._wished or name in self._locals))

    @contextmanager
    def looping(self, *, in_expression: bool) -> Iterator[list[str]]:
        """A stretch in which `bind` names loop variables. Those of a comprehension can be used again after it."""
        values, bits, bound = dict(self.values), dict(self.bits), list[str]()
        yield bound
        for name in bound:
            python_name = self.values.pop(name, "")
            if in_expression:
                self._locals.discard(python_name)
            self.bits.pop(name, None)
            if name in values:
                self.values[name] = values[name]
            if name in bits:
                self.bits[name] = bits[name]

    def bind(self, name: str, bits: int) -> str:
        """Give a step or loop variable its Python name."""
        if name == ir.SCENE:
            self.values[name] = SCENE
        elif name in self.read:
            self.values[name] = self.local(name)
        else:  # Linters know a name that nothing reads by its leading underscore.
            stem = f"_{spelling(name).strip('_') or 'unused'}"
            free = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
            self.values[name] = self.local(next(one for one in free if one not in self._locals | self._globals))
        self.bits[name] = bits
        return self.values[name]

    def _top_level(self, wish: str, meaning: object) -> str:
        """A name at the top of the module that stands for `meaning`, and that nothing here hides."""
        meanings = self.context.meanings

        def is_taken(name: str) -> bool:
            hidden = name in self._locals or name in self._wished
            return hidden or name in self.names.taken or meanings.get(name, meaning) != meaning

        name = unique(spelling(f"_{wish}"), is_taken) if is_taken(wish) else wish
        meanings[name] = meaning
        self._globals.add(name)
        return name

    def helper(self, name: str) -> str:
        """The name here of a built-in, or of something from the standard library or the runtime."""
        alias = self._top_level(name, name)
        if name in HOME or alias != name:
            self.unit.imports.add(Import(HOME.get(name, "builtins"), name, alias))
        return alias

    def call(self, helper: str, *arguments: str) -> Code:
        """A call of a helper."""
        return call(self.helper(helper), *arguments)

    def sized(self, number: Code, type: ir.Type) -> Code:
        """A number that is kept within the limit. In quick code only a long one takes a call."""
        if not (self.context.program.is_quick and self.can_name_values and isinstance(type, ir.Int)):
            return self.call("sized", number.text)
        name = self.temporary("number")
        checked = self.call("sized", name).text
        return Code(f"{name} if ({name} := {number.text}) <= {SMALL} and {name} >= -{SMALL} else {checked}", TERNARY)

    def declared(self, key: Key) -> str:
        """The name here of something that the rulebook declares."""
        self.unit.uses[key] = None
        name = self.names[key]
        if name in self._locals or name in self._wished:
            name = self._top_level(name, key)
            self.unit.aliases[name] = key
        self._globals.add(name)
        return name

    def private(self, wish: str) -> str:
        """A new name at the top of the module, for this definition's own data."""
        return self._top_level(spelling(f"_{wish}"), object())

    def hold(self, wish: str, value: object) -> str:
        """A name for an object of the compiler's, in a module that is never written out."""
        name = self.private(f"{wish}_{len(self.context.meanings)}")
        self.unit.held[name] = value
        return name

    def member(self, choice: str, name: str) -> str:
        """A member of a choice."""
        return f"{self.declared(('choice', choice))}.{self.names.members(choice)[name]}"

    def place(self, node: ir.Node) -> str:
        """The argument that tells a helper where its failure is."""
        place = self.names.place(node.span)
        return quoted(place) if place else ""

    def scene(self) -> str:
        """What can be seen of the fight."""
        return self.values.get(ir.SCENE) or self.helper("NO_FIGHT")

    def rolls(self, node: ir.Node) -> bool:
        """Whether something throws dice."""
        return self.context.program.traits(node).rolls

    def code(self, value: ir.Expr) -> Code:
        """An expression in Python."""
        return self.context.write(value, self)

    def text(self, value: ir.Expr, level: int = 0) -> str:
        """An expression in Python that binds at least as tightly as `level`."""
        return self.context.write(value, self).at(level)
