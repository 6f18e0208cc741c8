"""Types as an author would write them, and as a message would say them."""

from rulec.ir import types as t

_NOUNS = {
    t.NUMBER: "a number",
    t.PERCENT: "a percent",
    t.CHANCE: "a chance",
    t.BOOL: "true or false",
    t.TEXT: "text",
    t.DICE: "dice",
    t.NONE: "none",
    t.NOTHING: "nothing",
}


def type_text(type: t.Type) -> str:
    """`1..20`, `list of Weapon`, `int or none`."""
    match type:
        case t.Int(None, None):
            return "int"
        case t.Int(low, high, die):
            if die:
                return str(die).removeprefix("1") if die.number == 1 else str(die)
            return f"{'' if low is None else low}..{'' if high is None else high}"
        case t.ChoiceType(name) | t.RecordType(name):
            return name
        case t.ListType(item):
            return f"list of ({type_text(item)})" if isinstance(item, t.OptionalType) else f"list of {type_text(item)}"
        case t.OptionalType(inner):
            return f"{type_text(inner)} or none"
        case t.PerType(value, keys):
            return f"{type_text(value)} per {', '.join(key.name for key in keys)}"
        case t.FightType():
            return "fight result"
    return str(type.value)


def type_noun(type: t.Type) -> str:
    """`a whole number`, `an Armor`, `dice`: a type in the middle of a sentence."""
    match type:
        case t.Int():
            return "a whole number"
        case t.Simple():
            return _NOUNS[type]
        case t.OptionalType(inner):
            return f"{type_noun(inner)} or none"
        case t.ListType(t.NOTHING):
            return "an empty list"
        case t.PerType(_, keys):
            return f"one value for each {' and '.join(key.name for key in keys)}"
        case t.Internal():
            return "an action"
    text = type_text(t.without_ranges(type))
    return f"{'an' if text[0].lower() in 'aeio' else 'a'} {text}"
