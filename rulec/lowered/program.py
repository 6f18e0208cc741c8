"""A whole rulebook, lowered."""

from typing import assert_never

from rulec import ir
from rulec.lowered.actions import ActionLowering
from rulec.lowered.combats import CombatLowering, named_by, on_menu, usable
from rulec.lowered.failure import Fallibility
from rulec.lowered.linker import Linker
from rulec.lowered.nodes import Assign, Function, Line, Require, Return, Role
from rulec.lowered.tables import modifiers_total, table_lines
from rulec.lowered.triggers import at_event, lower_trigger


class Program:
    """`added` are the functions that no author declared. The others are lowered when they are first asked for."""

    is_quick = False
    works_in_place = False  # Whether its fights change their fighters rather than copy them.

    def __init__(self, book: ir.Rulebook) -> None:
        linker = Linker(book)
        self.book = book = linker.reach.book
        self.records, self.added, self.timers = linker.records, linker.added, linker.timers
        self.callees, self.traits, reach = linker.callees, linker.traits, linker.reach
        self.can_fail = Fallibility(self, self.traits)
        self.constants: dict[str, ir.Constant | ir.Shared] = {**book.constants, **book.shared}
        fields = (field.type for record in book.records.values() for field in record.fields)
        self.per_keys = {
            key
            for type in fields
            if isinstance(type, ir.PerType)
            for key in type.keys
            if isinstance(key, ir.RecordType)
        }
        self.changed_records = {type for type in reach.fighters if isinstance(type, ir.RecordType)}
        self._scenic = reach.scenic
        self._functions: dict[str, Function] = {}

        planning = [each for each in book.functions.values() if ir.without_none(each.returns) is ir.Internal.PLAN]
        played = {name for combat in book.combats.values() for name in usable(combat, linker)}
        played.update(named_by(linker, *planning))
        offered = {name for combat in book.combats.values() for name in on_menu(combat, linker)}
        self._actions = {name: ActionLowering(action, linker, name in played) for name, action in reach.actions.items()}
        # A scenic action and a trigger can each lead to the other, so triggers go by what those actions promise.
        for name in [name for name in self._actions if name not in reach.scenic]:
            self._actions[name].lower()
        for trigger in book.triggers.values():
            lower_trigger(trigger, linker)
        for name in [name for name in self._actions if name in reach.scenic]:
            self._actions[name].lower()
        self.moves = {name: each.move(name in offered) for name, each in self._actions.items() if name in played}
        events = {trigger.name: at_event(trigger, linker) for trigger in reach.triggers_on(None)}
        self.combats = {
            name: CombatLowering(combat, linker).lowered(self._declared, self.moves, events)
            for name, combat in book.combats.items()
        }

        self.defaults: dict[tuple[str, str], Function] = {}  # By record and field: those that use other fields.
        self.requirements: dict[str, list[Function]] = {}
        for record in book.records.values():
            self._fields(record, linker)

    def function(self, name: str) -> Function:
        """What a Call names."""
        if name not in self._functions:
            self._functions[name] = self.added.get(name) or self._declared(self.book.functions[name])
        return self._functions[name]

    def is_scenic(self, action: str) -> bool:
        """Whether an action hands a changed scene from line to line."""
        return action in self._scenic

    def has_requirements(self, type: ir.Type) -> bool:
        """Whether a value of this type can hold a record that has any."""
        type = ir.without_none(type)
        if isinstance(type, ir.ListType | ir.PerType):
            return self.has_requirements(type.item if isinstance(type, ir.ListType) else type.value)
        if not (isinstance(type, ir.RecordType) and self.requirements):
            return False
        fields = self.records[type.name].fields
        return type.name in self.requirements or any(self.has_requirements(field.type) for field in fields)

    def is_worked_out(self, record: ir.Type) -> bool:
        """Whether making such a record reads its fields, for a default or a requirement."""
        name = record.name if isinstance(record, ir.RecordType) else ""
        return name in self.requirements or any(owner == name for owner, _ in self.defaults)

    def _fields(self, record: ir.Record, linker: Linker) -> None:
        for field in record.fields:
            if field.default and (read := linker.free(field.default)):
                names = f"{record.name} {field.name} default", record.name, record.name
                self.defaults[record.name, field.name] = linker.add(field, Role.FIELD, names, read, field.default)
        for number, line in enumerate(record.requirements, 1):
            names, holds = (
                (f"{record.name} requires {number}", record.name, record.name),
                ir.Literal(line.span, ir.BOOL, True),
            )
            function = linker.add(line, Role.FIELD, names, linker.free(line), holds, [_rule_line(line)])
            self.requirements.setdefault(record.name, []).append(function)

    def _declared(self, declared: ir.Function) -> Function:
        span, name = declared.span, declared.name

        def function(role: Role, body: list[Line], result: ir.Expr) -> Function:
            signature = declared.parameters, declared.returns
            return Function(span, name, role, name, name, *signature, tuple(body), result, *traits)

        traits = declared.rolls, declared.sees_fight
        match declared:
            case ir.Rule():
                return function(Role.RULE, list(map(_rule_line, declared.body)), declared.result)
            case ir.Table():
                return function(Role.TABLE, *table_lines(declared))
            case ir.Modifiers():
                return function(Role.MODIFIERS, [], modifiers_total(declared))
            case ir.Schedule():
                return function(Role.SCHEDULE, [], ir.Literal(span, ir.NOTHING, None))
            case ir.Action():
                return function(Role.ACTION, *self._actions[name].whole())
        assert_never(declared)


def _rule_line(line: ir.RuleLine) -> Line:
    match line:
        case ir.Step():
            return Assign(line.span, line.name, line.value, line.label)
        case ir.Require():
            return Require(line.span, line.condition, line.message)
        case ir.When():
            return Return(line.span, line.condition, line.result)
    assert_never(line)
