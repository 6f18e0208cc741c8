"""The one way by which an author's text gets into Python source."""

import re
import textwrap

# Listed here, and not asked of `unicodedata`, so that every Python version writes the same bytes.
_UNSAFE = re.compile(
    '[\\\\"\x00-\x1f\x7f-\xa0\xad\u061c\u180e\u200b-\u200f\u2028-\u202f\u205f-\u206f\ud800-\udfff\ufeff\ufff9-\uffff]'
)
_SHORT = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
_PROSE_WIDTH = 108


def escaped(text: str) -> str:
    """Text that can stand between double quotes, on one line."""
    return _UNSAFE.sub(lambda found: _SHORT.get(found[0], f"\\u{ord(found[0]):04x}"), text)


def quoted(text: str) -> str:
    """A string literal."""
    return f'"{escaped(text)}"'


def comment(text: str) -> str:
    """A comment that no tool can take for an instruction, as it might `# type: ignore`."""
    return "# " + quoted(text).replace("#", "\\x23")


def docstring(text: str) -> list[str]:
    """The lines of a docstring."""
    unwrapped = re.sub(r"(?<=\S) *\n *(?!- )(?=\S)", " ", text.strip())  # Each paragraph and list item on one line.
    lines = [
        # A lone quote needs no backslash, except against the closing ones.
        re.sub(r'(?<!")\\"(?!\\"|$)|(\\.)', lambda found: found[1] or '"', escaped(part))
        for line in unwrapped.split("\n")
        for part in textwrap.wrap(line, _PROSE_WIDTH, break_long_words=False, break_on_hyphens=False) or [""]
    ]
    if lines[0].startswith('"'):
        lines[0] = "\\" + lines[0]
    return [f'"""{lines[0]}"""'] if len(lines) == 1 else [f'"""{lines[0]}', *lines[1:], '"""']
