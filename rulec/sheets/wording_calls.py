"""The wording of whatever takes named arguments: calls, records, `again` and fights."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rulec import ir
from rulec.sheets.notation import label_of, lower, series
from rulec.sheets.phrase import Level, Phrase, flag, is_statement, says
from rulec.sheets.plumbing import bare

if TYPE_CHECKING:
    from rulec.sheets.wording import Wording


def phrase(say: Wording, expr: ir.Call | ir.Plan | ir.Again | ir.MakeRecord | ir.With | ir.Fight) -> Phrase:
    """One of those expressions in words."""
    match expr:
        case ir.Call():
            return _call(say, say.book.functions[expr.name], expr.arguments)
        case ir.Plan():
            return _call(say, say.book.functions[expr.action], expr.arguments)
        case ir.Again():
            changes = [
                f"{say.phrase(argument.value).within(Level.OF)} as {say.name(argument.name)}"
                for argument in expr.arguments
                if not (argument.implied or _passed_on(argument))
            ]
            return Phrase("start over" + (f" with {series(changes)}" if changes else ""), Level.SUFFIX)
        case ir.MakeRecord():
            assert isinstance(type := ir.without_none(expr.type), ir.RecordType)
            fields = _fields(say, type, expr.arguments)
            label = say.book.records[type.name].label
            return Phrase(f"{label} ({fields})" if fields else f"standard {label}")
        case ir.With():
            return Phrase(f"{say.phrase(expr.owner).closed} (but {_fields(say, expr.type, expr.changes)})")
    sides = " against ".join(say.phrase(side).within(Level.OF) for side in expr.sides)
    label = say.book.combats[expr.combat].label
    return Phrase(f"{label} of {sides}", Level.SUFFIX, f"{label} ({sides})")


def condition(say: Wording, call: ir.Call, holds: bool) -> Phrase:
    """A call that gives yes or no, as a condition or its denial: `the foe is stunned`, `Morale gives yes`."""
    function = say.book.functions[call.name]
    if [type(argument.value.type) for argument in call.arguments] == [ir.RecordType] and is_statement(function.label):
        return flag(Phrase(say.phrase(call.arguments[0].value).closed), function.label, holds, of_result=False)
    doing = re.fullmatch(r"[A-Z][a-z]{2,}ing( an? .+)?", function.label)
    if doing and [parameter.name for parameter in function.parameters] == ["me", "foe"]:
        given = {argument.name: Phrase(say.phrase(argument.value).closed) for argument in call.arguments}
        if not doing[1]:
            return says(given["me"], "is", f"{lower(function.label)} {given['foe'].text}", holds)
        if all(map(_passed_on, call.arguments)):
            return says(given["me"], "is", lower(function.label), holds)
    asked = _call(say, function, call.arguments)
    return Phrase(f"{asked.within(Level.OF)} gives {'yes' if holds else 'no'}", Level.TEST)


def _call(say: Wording, function: ir.Function, arguments: Sequence[ir.Argument]) -> Phrase:
    """`Bonus for Attacker’s Strength`. An argument that is passed on under its own name goes without saying."""
    label = function.label
    if any(argument.implied and isinstance(bare(argument.value), ir.Roll) for argument in arguments):
        label = f"roll on {label}"
    given = {argument.name: argument for argument in arguments if not argument.implied}
    names = {name: value.name for name, a in given.items() if isinstance(value := bare(a.value), ir.Local)}
    if (names.get("me"), names.get("foe")) == ("foe", "me"):
        label, given = f"the foe’s {label}", {name: a for name, a in given.items() if name not in ("me", "foe")}
    if all(map(_passed_on, given.values())):
        return Phrase(label)
    if len(function.parameters) == 1 and not isinstance(function, ir.Action) and function.returns is not ir.BOOL:
        only = say.seen(arguments[0].value)
        if isinstance(only, ir.Local | ir.ConstantRef) and isinstance(only.type, ir.RecordType):
            return Phrase(f"{say.phrase(only).possessive} {label}")
    parameters = [p for p in function.parameters if p.name in given and not _passed_on(given[p.name])]
    in_order = parameters == list(function.parameters[: len(parameters)])
    parts = [_argument(say, p, given[p.name].value, function.parameters, in_order) for p in parameters]
    tight = f"{label} ({', '.join(part.within(Level.OF) for part in parts)})"
    if isinstance(function, ir.Action) and [parameter.name for parameter in parameters[:2]] == ["me", "foe"]:
        me, foe = (say.phrase(given[name].value).closed for name in ("me", "foe"))
        rest = ", ".join(part.within(Level.OF) for part in parts[2:])
        return Phrase(
            f"{label} by {me} on {foe}{f', with {rest}' * bool(rest)}", Level.SUFFIX if rest else Level.OF, tight
        )
    if any(part.tight for part in parts) or len(parts) > 2:
        return Phrase(tight)
    if any(part.level > Level.NAME for part in parts):
        return Phrase(f"{label} ({parts[0].text})" if len(parts) == 1 else tight)
    texts = [part.text for part in parts]
    values = [say.seen(given[parameter.name].value) for parameter in parameters]
    match values:
        case [ir.FieldOf(owner=first), ir.FieldOf(owner=second)] if first == second:
            whose = f"{say.phrase(first).possessive} "
            texts[1] = texts[1].removeprefix(whose) if texts[0].startswith(whose) else texts[1]
            tight = f"{label} ({series(texts)})"
    return Phrase(f"{label} for {series(texts)}", Level.OF, tight)


def _passed_on(argument: ir.Argument) -> bool:
    value = bare(argument.value)
    return isinstance(value, ir.Local) and value.name == argument.name


def _argument(
    say: Wording, parameter: ir.Parameter, value: ir.Expr, all: Sequence[ir.Parameter], in_order: bool
) -> Phrase:
    """An argument, under its parameter's label unless it is plain which parameter it is for."""
    value = say.seen(value)
    said = say.phrase(value)
    alone = [other.type for other in all].count(parameter.type) == 1
    if parameter.type is not ir.BOOL and (
        len(all) == 1
        or (isinstance(value, ir.FieldOf) and value.name == parameter.name)
        or (alone and isinstance(parameter.type, ir.ChoiceType | ir.RecordType))
    ):
        return Phrase(said.closed) if said.tight else said
    if isinstance(parameter.type, ir.RecordType) and (said.level is Level.NAME or said.tight):
        if in_order and not (isinstance(value, ir.Local) and value.name in (other.name for other in all)):
            return Phrase(said.closed)
        return Phrase(f"{said.closed} as {parameter.label.lower() if parameter.label != 'Me' else 'the one acting'}")
    text = _labelled(say, label_of(parameter.name) if len(parameter.name) == 1 else parameter.label, value)
    return Phrase(text, Level.CLAUSE, text)


def _labelled(say: Wording, label: str, value: ir.Expr) -> str:
    value = say.seen(value)
    if isinstance(value, ir.Literal) and value.value is True:
        return label
    said = say.phrase(value).within(Level.SUM)
    return f"{label} {said}" if isinstance(value, ir.Literal) and said[0] in "−0123456789" else f"{label}: {said}"


def _fields(say: Wording, type: ir.Type, arguments: Sequence[ir.Argument]) -> str:
    given = [argument for argument in arguments if not argument.implied and " " not in argument.name]
    return ", ".join(
        say.text(a.value) if _passed_on(a) else _labelled(say, say.field(type, a.name), a.value) for a in given
    )
