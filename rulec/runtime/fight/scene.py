"""The fight as rules see it. An action that reaches beyond its own parameters makes changed copies of it as it goes."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import compress, count
from operator import is_not, itemgetter
from typing import Any, Literal, NamedTuple, NoReturn, Protocol, TypeAlias, TypeVar

from ..errors import RequirementError, RuleError, running_rules
from ..kinds import key_of
from ..limits import charge
from ..lists import counted
from ..numbers import Number, number_text, sized, within
from ..values import Record, to_text
from .effects import Effect, Ending, Seat, Timer, changed_at, value_at
from .merging import merged

F = TypeVar("F", bound=Record)
T = TypeVar("T")

_Picking: TypeAlias = Callable[[tuple[Any, ...]], tuple[Any, ...]]

Delays: TypeAlias = tuple[tuple[int, Number], ...]
"""The identity of each fighter that an action delayed, and by how much."""


class Moments(Protocol):
    """The moments that each fighter has left in the round."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> int: ...


class Note(NamedTuple):
    """Something for the log. `rule` is the action or trigger, and `fighter` an identity, or 0 for nobody.

    `value` is the text that was said, why a trigger was skipped or an action stopped, or the Effect.
    """

    kind: Literal["say", "trigger", "skipped", "stopped", "gained", "lost"]
    rule: str
    fighter: int = 0
    value: Any = None


class Stopped(RequirementError):
    """An action that a trigger stopped. Its `scene` stands."""

    code = "stopped"


class Scene(NamedTuple):
    """It is immutable and hashable. The first four are in order of identity, which counts from 1."""

    fighters: tuple[Any, ...] = ()
    sides: tuple[int, ...] = ()
    still_in: tuple[bool, ...] = ()
    moments: Moments = ()
    now: Number = 0
    shared: tuple[tuple[tuple[str, int], Any], ...] = ()  # Those that have changed, in order of name and side.
    effects: tuple[Effect, ...] = ()  # From the oldest.
    notes: tuple[Note, ...] | None = None  # None if nobody is listening.
    unable: Callable[[Any, Scene], bool] | None = None  # Whether a fighter is down, out or cannot act.
    asker: Callable[[Any, str, Any], Any] | None = None  # Answers `ask`, given the fighter, question and usual answer.
    names: tuple[str, ...] = ()  # What a log calls the fighters.
    delays: Delays = ()
    guests: tuple[Any, ...] = ()  # An action's arguments that are in no fight.
    reacting: bool = False  # Whether a trigger that can lead back to itself is running.
    unsettled: Any = None  # Where fighters change in place: the clock's set of those whose status may have changed.

    # What rules can ask.

    def allies(self, fighter: F) -> tuple[F, ...]:
        return _others(self.sides, self.still_in, fighter._identity - 1, True)(self.fighters)

    def foes(self, fighter: F) -> tuple[F, ...]:
        return _others(self.sides, self.still_in, fighter._identity - 1, False)(self.fighters)

    def moments_left(self, fighter: Record) -> int:
        return self.moments[fighter._identity - 1] if 0 < fighter._identity <= len(self.moments) else 0

    def ask(self, fighter: Record, question: str, usual: T) -> T:
        return self.asker(fighter, question, usual) if self.asker else usual

    def called(self, fighter: Record) -> str:
        """What a log calls a fighter: its name, with a number if others in the fight have it too."""
        number, name = fighter._identity, _name_of(fighter)
        if 0 < number <= len(self.names):
            return self.names[number - 1]
        twins = [one._identity for one in counted(self.fighters) if one and _name_of(one) == name]
        return f"{name} {twins.index(number) + 1}" if len(twins) > 1 and number in twins else name

    def can_spend(self, fighter: Record) -> bool:
        """Whether a trigger may spend from a fighter."""
        if not 0 < fighter._identity <= len(self.fighters):
            return True
        return self.still_in[fighter._identity - 1] and not (self.unable and self.unable(fighter, self))

    # Fighters.

    def current(self, value: T) -> T:
        """A fighter as it now is, or likewise a list of them. Anything else is given back."""
        found: Any = value
        if isinstance(value, Record):
            number = value._identity
            found = (self.fighters[number - 1] if 0 < number <= len(self.fighters) else self._guest(number)) or value
        elif type(value) is tuple:
            found = tuple(map(self.current, counted(found)))
        return found  # type: ignore[no-any-return]

    def put(self, *changed: Record, action: str = "") -> Scene:
        """With fighters as an effect has left them. Two copies of one, from the same `action`, are merged."""
        scene = self
        for fighter in merged(changed, self.fighters, action) if len(changed) > 1 else changed:
            scene = scene.holding(fighter)
        return scene.settled() if scene.effects else scene

    def enter(self, *arguments: Any) -> tuple[Any, ...]:
        """The scene with an outermost action's arguments in it, then those arguments. Each stranger is a new guest."""
        scene, guests = self, list(self.guests)
        numbers = {guest._identity for guest in guests}

        def admitted(value: Any) -> Any:
            nonlocal scene
            if not isinstance(value, Record):
                return tuple(map(admitted, value)) if type(value) is tuple else value
            charge(1 + len(guests) // 50)
            if self._fighter(value._identity):
                scene = scene.holding(value)
                return value
            # A fighter from a fight that is over keeps its number, since `per` fields know it by that.
            is_known = value._identity > 0 and value._identity not in numbers
            guests.append(value if is_known else value._with(_identity=-1 - len(guests)))
            numbers.add(guests[-1]._identity)
            return guests[-1]

        entered = tuple(map(admitted, arguments))
        return scene._replace(guests=(*scene.guests, *guests[len(self.guests) :])), *entered

    def _fighter(self, number: int) -> Any:
        return self.fighters[number - 1] if 0 < number <= len(self.fighters) else self._guest(number)

    def _guest(self, number: int) -> Any:
        charge(len(self.guests) // 8)
        return next((guest for guest in self.guests if guest._identity == number), None)

    def holding(self, fighter: Record) -> Scene:
        """`put`, for a change that can end no effect."""
        number = fighter._identity
        if 0 < number <= len(self.fighters):
            fields: list[Any] = [*self]
            fighters = [*fields[0]]
            fighters[number - 1] = fighter
            fields[0] = tuple(fighters)
            return _new(Scene, fields)
        return self._replace(guests=tuple([fighter if one._identity == number else one for one in self.guests]))

    def becoming(self, scene: Scene) -> Scene:
        """Where fighters change in place: a later scene, with its copies written into this one's fighters."""
        if scene.fighters is self.fighters:
            return scene
        for index in compress(count(), map(is_not, scene.fighters, self.fighters)):
            self.fighters[index].__dict__.update(scene.fighters[index].__dict__)
            self.unsettled.add(index)
        return scene._having(_FIGHTERS, self.fighters)

    def delaying(self, delays: Delays) -> Scene:
        charge(len(self.delays))
        return self._having(_DELAYS, self.delays + delays)

    # Shared values. One that has not changed is not held, so each is given with its starting value.

    def value(self, name: str, start: T, side: Record | int | None = None) -> T:
        return self._value((name, self._side(side)), start)

    def values(self, name: str, start: T) -> tuple[T, ...]:
        """What each side has."""
        return tuple([self._value((name, side + 1), start) for side in range(max(self.sides) + 1)])

    def sharing(self, name: str, start: T, value: T, side: Record | int | None = None) -> Scene:
        return self._sharing((name, self._side(side)), start, value).settled()

    def _value(self, key: tuple[str, int], start: T) -> T:
        return next((value for held, value in self.shared if held == key), start)

    def _sharing(self, key: tuple[str, int], start: T, value: T) -> Scene:
        entries = [entry for entry in self.shared if entry[0] != key] + [(key, value)] * (value != start)
        return self._replace(shared=tuple(sorted(entries, key=lambda entry: entry[0])))

    def _side(self, side: Record | int | None) -> int:
        if isinstance(side, Record):
            number = side._identity
            return self.sides[number - 1] + 1 if 0 < number <= len(self.sides) else number
        if side is not None and self.sides and not 0 < side <= max(self.sides) + 1:
            raise RuleError(f"There is no side {side}: the sides are numbered from 1 to {max(self.sides) + 1}.")
        return side or 0

    # The log, and triggers.

    def say(self, rule: str, text: str) -> Scene:
        return self._noting(Note("say", rule, 0, text))

    def triggered(self, trigger: str, fighter: Record | None = None, *, reacts: bool = False) -> Scene:
        scene = self._replace(reacting=True) if reacts else self
        return (
            scene
            if scene.notes is None
            else scene._noting(Note("trigger", trigger, fighter._identity if fighter else 0))
        )

    def reacted(self) -> Scene:
        return self._replace(reacting=False)

    def only_notes(self, before: Scene) -> bool:
        """Whether all that has happened since another scene is that a trigger was noted."""
        is_one_more = self.notes is not None and len(self.notes) == len(before.notes or ()) + 1
        return is_one_more and self._having(_NOTES, before.notes) == before

    def is_reacting(self) -> bool:
        return self.reacting

    def skipped(self, trigger: str, failure: RuleError) -> Scene:
        """The scene in which an action goes on without a trigger. A failure of the trigger's own test has no reason."""
        if isinstance(failure, Stopped):
            raise failure
        return self._noting(Note("skipped", trigger, 0, failure.reason)) if failure.reason else self

    def stop(self, action: str, reason: str) -> Scene:
        """Waste the action that is about to land, leaving this scene."""
        stopped = Stopped(reason, action, next(running_rules(), ("", ""))[1])
        stopped.scene = self
        raise stopped

    def refusing(self, stopped: RuleError) -> NoReturn:
        """Where nothing can go on without the stopped action's result, it is a requirement that has failed."""
        raise RequirementError(stopped.reason, stopped.rule, stopped.place) from None

    def passing_over(self, stopped: RuleError) -> Scene:
        """The scene in which an action goes on, once one that it does has been stopped."""
        scene: Scene = stopped.scene
        return scene._noting(Note("stopped", stopped.rule, 0, stopped.reason))

    def _having(self, field: int, value: object) -> Scene:
        """`_replace`, in a third of the time."""
        fields: list[Any] = [*self]
        fields[field] = value
        return _new(Scene, fields)

    def _noting(self, note: Note) -> Scene:
        if self.notes is None:
            return self
        charge(len(self.notes) // 50)
        return self._having(_NOTES, (*self.notes, note))

    # Effects that wear off. When they do is in `wearing`.

    def timing(
        self,
        timer: Timer,
        owner: Record | int | None,
        keys: tuple[Any, ...] = (),
        amount: Any = None,
        endings: tuple[tuple[Any, Any], ...] = (),
        seen: tuple[Any, ...] = (),
    ) -> Scene:
        """With a bool made true, or an amount added to a number, for a time. The same line renews its effect."""
        number = self._owner(timer.shared, owner)
        if not timer.shared and not self._fighter(number):
            reason = f"Only a fighter can have an effect that wears off, and this {timer.field} is no fighter's."
            raise RuleError(reason, place=timer.place)
        ends = tuple([_ending(kind, value, timer) for kind, value in endings])
        effect = Effect(timer, number, key_of(keys), amount, ends, self._seated(seen))
        same = [other for other in self.effects if other.spot == effect.spot]
        value = self._read(effect)
        if amount is None and value and not same:  # It is true for good.
            return self
        if amount is not None:
            value += amount
            for earlier in same:
                if earlier.timer is timer:
                    value -= earlier.amount
            value = (
                within(sized(value), timer.low, timer.high, timer.field, timer.place) if type(value) is int else value
            )
        kept = [other for other in self.effects if other.timer is not timer or other not in same]
        scene = self._written(effect, amount is None or value)._replace(effects=(*kept, effect))
        return scene._noting(Note("gained", timer.rule, 0 if timer.shared else number, effect)).settled()

    def for_good(self, like: Timer, owner: Record | int | None, keys: tuple[Any, ...] = ()) -> Scene:
        """Where a bool has been set with no ending, nothing will now end it."""
        spot = like.shared, self._owner(like.shared, owner), like.path, key_of(keys)
        return self._replace(effects=tuple([effect for effect in self.effects if effect.spot != spot]))

    def over(self) -> Scene:
        """Outside a fight, where no other ending comes: without the effects that end with the action."""
        scene = self
        for effect in self.effects:
            scene = scene.ended(effect) if Ending("action_ends") in effect.endings else scene
        return scene.settled()

    def ended(self, effect: Effect) -> Scene:
        """With a running effect undone. Ask `settled` next."""
        scene = self._without(effect)
        if effect.amount is not None:
            return scene._written(effect, self._read(effect) - effect.amount)
        return scene if any(other.spot == effect.spot for other in scene.effects) else scene._written(effect, False)

    def settled(self) -> Scene:
        """Without the effects whose `while` no longer holds, or whose bool has been made false."""
        scene = self
        while True:
            charge(len(scene.effects) // 2)
            for effect in scene.effects:
                if effect.amount is None and not scene._read(effect):
                    scene = scene._without(effect)
                    break
                if effect.timer.holds and not effect.timer.holds(*scene.unseated(effect.seen), scene):
                    scene = scene.ended(effect)
                    break
            else:
                return scene

    def unseated(self, seen: tuple[Any, ...]) -> tuple[Any, ...]:
        """What an effect's conditions read, with each fighter as it now is."""
        return tuple(
            [
                self._fighter(x.index + 1) if type(x) is Seat else self.unseated(x) if type(x) is tuple else x
                for x in seen
            ]
        )

    def _seated(self, values: tuple[Any, ...]) -> tuple[Any, ...]:
        def seat(value: Any) -> Any:
            if isinstance(value, Record) and self._fighter(value._identity):
                return Seat(value._identity - 1)
            return self._seated(value) if type(value) is tuple else value

        return tuple(map(seat, values))

    def _owner(self, shared: str, owner: Record | int | None) -> int:
        return owner._identity if isinstance(owner, Record) and not shared else self._side(owner)

    def _without(self, effect: Effect) -> Scene:
        scene = self._replace(effects=tuple([other for other in self.effects if other != effect]))
        return scene._noting(Note("lost", effect.timer.rule, 0 if effect.timer.shared else effect.owner, effect))

    def _root(self, effect: Effect) -> Any:
        timer = effect.timer
        return self._value((timer.shared, effect.owner), timer.start) if timer.shared else self._fighter(effect.owner)

    def _read(self, effect: Effect) -> Any:
        return value_at(self._root(effect), effect.timer.path, effect.keys)

    def _written(self, effect: Effect, value: Any) -> Scene:
        timer = effect.timer
        root = changed_at(self._root(effect), timer.path, effect.keys, value)
        return self._sharing((timer.shared, effect.owner), timer.start, root) if timer.shared else self.holding(root)


NO_FIGHT = Scene()
_new = tuple.__new__
_FIGHTERS, _NOTES, _DELAYS = map(Scene._fields.index, ("fighters", "notes", "delays"))


@lru_cache(maxsize=256)
def _others(sides: tuple[int, ...], still_in: tuple[bool, ...], own: int, same_side: bool) -> _Picking:
    """What picks one fighter's allies, or else its foes, from all the fighters."""
    places = enumerate(zip(sides, still_in, strict=True)) if 0 <= own < len(sides) else ()
    found = [index for index, (side, is_in) in places if is_in and (side == sides[own]) == same_side and index != own]
    if len(found) > 1:
        return itemgetter(*found)
    return itemgetter(slice(found[0], found[0] + 1) if found else slice(0))


def _name_of(fighter: Record) -> str:
    return to_text(vars(fighter).get("name") or fighter._origin or type(fighter).__name__)


def _ending(kind: Any, value: Any, timer: Timer) -> Ending:
    if kind == "lasting" and value < 0:
        raise RuleError(
            f"An effect cannot last a negative time, but this one lasts {number_text(value)}.", place=timer.place
        )
    return Ending(kind, value._identity if isinstance(value, Record) else value)


def ordinary(value: T) -> T:
    """A value in which no record has a guest's identity any longer."""
    found: Any = value
    if isinstance(value, Record):
        fields = {name: ordinary(part) for name, part in vars(value).items() if name != "_identity" or part > 0}
        found = object.__new__(type(value))._with(**fields)
    elif type(value) is tuple:
        found = tuple(map(ordinary, counted(found)))
    return found  # type: ignore[no-any-return]
