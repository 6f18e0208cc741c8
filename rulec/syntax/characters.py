"""The typographic characters that stand for plain ones, and what to say of those that stand for nothing."""

import unicodedata

from rulec.diagnostics import Span
from rulec.syntax.tokens import Mistake

DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe58\ufe63\uff0d"
WIDE_SPACES = "\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
ZERO_WIDTH = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\f"
SPACES = " \t" + WIDE_SPACES + ZERO_WIDTH
QUOTES = '"“”„‟'
FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
LINE_BREAKS = "\v\f\x85\u2028\u2029"

# One character for one, so that columns stay where they are.
PLAIN = str.maketrans(
    {"×": "*", "÷": "/", "\u2044": "/"}
    | dict.fromkeys(DASHES, "-")
    | dict.fromkeys(WIDE_SPACES + ZERO_WIDTH, " ")
    | dict.fromkeys(QUOTES, '"')
)
INDENTATION = str.maketrans(dict.fromkeys(WIDE_SPACES, " ") | dict.fromkeys(ZERO_WIDTH, ""))

_BLANK_LETTERS = "\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0"
_FIXES = {
    "'‘’‚`´«»": 'Put text in double quotes, as in "Limb". A name holds only letters, digits and `_`.',
    "%": "Write a percent with no space, as in `15%`. For a remainder write `mod`, as in `7 mod 2`.",
    "!": "Write `not` for the opposite of a condition, `!=` for unequal, or `d6!` with no space for exploding dice.",
    "&": "Write `and` between conditions, or `+` to join lists. To put a value in a text, use braces.",
    "|": "Write `or` between conditions. A table's rows go, indented, under a line such as `table name(level: 1..5):`.",
    ";": "Put a comma between values, and each step on a line of its own.",
    "{}": "Use round brackets to group and square ones for a list. Braces belong inside quoted text.",
    "?": "Write a decision as `if condition then one else other`.",
    "\\": "Remove it. A line goes on by itself onto a line that is indented deeper.",
    "…": "Write a range with two full stops, as in `1..6`.",
    "²³": "Write a power with `^`, as in `range ^ 2`.",
    "·∙⋅∗✕": "Write `*` or `×` to multiply.",
    "→": "Write `->`.",
    "•": "Start a line of prose with `>`, and an item of a list with `> -`.",
}


def is_invisible(character: str) -> bool:
    """Whether a character leaves no mark on the page."""
    return (
        not character.isprintable()
        or character in _BLANK_LETTERS
        or "VARIATION SELECTOR" in unicodedata.name(character, "")
    )


def width(text: str) -> int:
    """The columns that a text fills in an editor or a terminal."""
    if text.isascii():
        return len(text)
    marked = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in marked)


def describe(character: str) -> str:
    """A character's number and name."""
    return f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".rstrip()


def stray(character: str, span: Span) -> Mistake:
    """The mistake of a character that has no place in the language."""
    if is_invisible(character):
        message = f"There is an invisible character here ({describe(character)})."
        return Mistake("invisible-character", span, message, "Delete it, or type this part of the line again.")
    fix = next((fix for found, fix in _FIXES.items() if character in found), "Remove it, or put it in quoted text.")
    named = f"`{character}`" if character.isascii() else f"`{character}` ({describe(character)})"
    return Mistake("stray-character", span, f"{named} has no meaning here.", fix)
