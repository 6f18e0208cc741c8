"""What runs: every rule, table, action, trigger and combat line as one kind of function, with six kinds of line.

Python and exact odds both start from here, so they share one meaning. Expressions are the IR's, and a few more.
"""

from rulec.lowered.failure import Fallibility, bounds
from rulec.lowered.nodes import (
    Added,
    Assign,
    Attempt,
    Combat,
    Function,
    Line,
    Method,
    Move,
    Operation,
    Pack,
    Preference,
    Primitive,
    Repeat,
    Report,
    Require,
    Return,
    Role,
    Store,
    Timer,
    TimerRef,
    Unpack,
    WithItem,
    assigned,
    packed,
)
from rulec.lowered.program import Program
from rulec.lowered.quick import QuickProgram
from rulec.lowered.traits import TraitFinder
