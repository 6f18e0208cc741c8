"""The wording of fields: of records, of results, and of the fighters that an action has changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulec import ir
from rulec.sheets.notation import lower
from rulec.sheets.phrase import Level, Phrase, flag

if TYPE_CHECKING:
    from rulec.sheets.wording import Wording

_DICE_PARTS = {"lowest": "the lowest total of", "highest": "the highest total of", "adds": "the adds of"}


def phrase(say: Wording, expr: ir.FieldOf, holds: bool = True) -> Phrase:
    """A field in words; a yes-or-no field is a sentence, which is denied unless it `holds`."""
    source = say.seen(expr.owner)
    type = ir.without_none(expr.owner.type)
    owner, label = say.phrase(source), say.field(type, expr.name)
    if type is ir.DICE:
        return Phrase(f"{_DICE_PARTS[expr.name]} {owner.after_of}", Level.OF)
    if expr.type is ir.BOOL:
        if isinstance(source, ir.Call) and isinstance(say.book.functions[source.name], ir.Table):
            keys = [argument.value for argument in source.arguments]
            if len(keys) == 1 and isinstance(keys[0].type, ir.ChoiceType):
                return flag(Phrase(say.phrase(keys[0]).closed), label, holds, of_result=False)
        return flag(Phrase(owner.closed), label, holds, of_result=_made_by(say, type) is not None)
    if changed := _after(say, expr):
        return Phrase(f"{changed[0].text} after {changed[1]}", Level.OF, f"{changed[0].text} (after {changed[1]})")
    if isinstance(source, ir.FieldOf):
        if changed := _after(say, source):
            return Phrase(f"{changed[0].possessive} {label} (after {changed[1]})")
        if _made_by(say, source.owner.type):
            middle = say.field(source.owner.type, source.name)
            return Phrase(f"{middle}’s {label} (in {_result(say, source.owner)})")
    if isinstance(source, ir.Call):
        function = say.book.functions[source.name]
        whole, closed = owner.text, owner.closed
        if isinstance(function, ir.Table) and whole.startswith(function.label) and "table" not in whole.lower():
            whole, closed = (text.replace(function.label, f"the {function.label} table", 1) for text in (whole, closed))
        return Phrase(f"{label} from {whole}", max(owner.level, Level.OF), f"{label} from {closed}")
    if _is_name(owner):
        return Phrase(f"{owner.possessive} {label}")
    return Phrase(f"the {label} of {owner.after_of}", Level.OF)


def _made_by(say: Wording, type: ir.Type) -> ir.Function | None:
    """The function whose result has this type, if it is a result."""
    name = say.book.records[type.name].result_of if isinstance(type, ir.RecordType) else None
    return say.book.functions.get(name or "")


def only_result_of(say: Wording, step: str) -> ir.Action | None:
    """The action whose result a step holds, if no other step holds one. The step then goes by the action's label."""
    type = say.steps[step].type if step in say.steps else None
    made_by = _made_by(say, type) if type else None
    is_alone = [value.type for value in say.steps.values()].count(type) == 1 if type else False
    return made_by if isinstance(made_by, ir.Action) and is_alone else None


def _result(say: Wording, result: ir.Expr) -> str:
    """A result by its call, or by its step."""
    result = say.seen(result)
    if isinstance(result, ir.Local) and (action := only_result_of(say, result.name)):
        return action.label
    return say.phrase(result).within(Level.OF)


def _is_name(who: Phrase) -> bool:
    return who.level is Level.NAME and not who.text.endswith(")")


def _whoever(say: Wording, record: ir.Expr) -> Phrase:
    """Who a record is, whatever has been changed in it."""
    record = say.seen(record)
    if isinstance(record, ir.With):
        return _whoever(say, record.owner)
    changed = _after(say, record) if isinstance(record, ir.FieldOf) else None
    return changed[0] if changed else say.phrase(record)


def _after(say: Wording, expr: ir.FieldOf) -> tuple[Phrase, str] | None:
    """Who it is, and after what, if a field is a record as an action left it."""
    action = _made_by(say, expr.owner.type)
    if not isinstance(action, ir.Action) or expr.name not in action.changes:
        return None
    source = say.seen(expr.owner)
    call = say.seen(say.steps.get(source.name, source)) if isinstance(source, ir.Local) else source
    arguments = call.arguments if isinstance(call, ir.Call) and call.name == action.name else ()
    given = [_whoever(say, argument.value) for argument in arguments]
    who = next((said for a, said in zip(arguments, given, strict=True) if a.name == expr.name), None)
    if who is None or given.count(who) > 1 or not _is_name(who):
        label = say.field(expr.owner.type, expr.name)
        who = Phrase("the one acting" if label == "Me" else f"the {lower(label)}")
    return who, _result(say, source)
