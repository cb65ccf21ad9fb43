"""Random control flow around simple statements, which the caller supplies.

Every branch and loop has a level, the group of threads that takes it together, and a jump is
offered only where it cannot split that group. So the caller knows who reaches each statement.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from .expressions import Expressions, Level
from .kernel import Kernel
from .scalars import I16, I32, I64, U8, U32, U64, Value, binary, cast, confine, literal

MAX_DEPTH = 4
# Of all the loops around a statement, together.
MAX_TRIPS = 300
COUNTERS = [(I32, 8), (U32, 3), (I64, 1), (U64, 1.5), (I16, 0.5), (U8, 0.5)]


@dataclass(frozen=True)
class Place:
    """What is known of the threads that reach a statement."""

    level: Level = Level.BLOCK
    # The mask of the warp's lanes that are here together, if there is one.
    members: str | None = None
    # Each jump, and the least uniform branch under which it may stand.
    jumps: tuple[tuple[str, Level], ...] = ()
    depth: int = 0
    trips: int = 1

    def under(self, level: Level) -> "Place":
        return Place(
            max(self.level, level),
            None if level == Level.THREAD else self.members,
            tuple(jump for jump in self.jumps if jump[1] >= level),
            self.depth + 1,
            self.trips,
        )

    def with_jumps(self, level: Level, *texts: str) -> "Place":
        outer = [jump for jump in self.jumps if jump[0] not in texts]
        return replace(self, jumps=(*((text, level) for text in texts), *outer))


@dataclass(frozen=True)
class Variable:
    # With the range that it always keeps.
    value: Value
    level: Level


# Emits a statement, and gives its weight at a place.
Form = tuple[Callable[[], None], Callable[[Place], float]]


class Statements:
    def __init__(self, kernel: Kernel, place: Place):
        self.kernel = kernel
        self.choices = kernel.choices
        self.expressions = Expressions(kernel.choices)
        self.place = place
        self.variables: list[Variable] = []
        # How much likelier a uniform branch is than usual.
        self.uniformity = 1.0

        def nested(weight: float) -> Callable[[Place], float]:
            return lambda place: weight * max(MAX_DEPTH - place.depth, 0) / MAX_DEPTH

        def looping(weight: float) -> Callable[[Place], float]:
            return lambda place: nested(weight)(place) * (place.trips * 6 <= MAX_TRIPS)

        self.forms: list[Form] = [
            (self._assign, lambda _: 8),
            (self._branch, nested(5)),
            (self._switch, nested(0.8)),
            (self._skip, nested(0.6)),
            (self._counted_loop, looping(4)),
            (self._geometric_loop, looping(0.6)),
            (self._open_loop, looping(1.5)),
            (self._jump, lambda place: 2.5 * bool(place.jumps) if place.depth else 0.5),
        ]

    def declare(self, value: Value, level: Level) -> None:
        self.variables.append(Variable(value, level))
        self.expressions.add(value, level)

    def assign(self, make: Callable[[Variable], Value], level: Level = Level.THREAD) -> None:
        """Sets a variable that may differ between threads as much as `level` says."""
        least = max(level, self.place.level)
        target = self.choices.pick([each for each in self.variables if each.level >= least])
        old, new = target.value, make(target)
        if self.choices.chance(0.7):
            operator = self.choices.pick("+-" if old.type.is_float else "+^-")
            new = binary(operator, old, cast(new, old.type))
        new = cast(new, old.type)
        if not old.type.is_float:
            new = confine(new, old.low, old.high)
        self.kernel.line(f"{old} = {new};")

    def emit(self, low: int = 1, high: int = 3) -> None:
        for _ in self.choices.several("statement", low, high):
            self.choices.weighted([(form, weigh(self.place)) for form, weigh in self.forms])()

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        outer, self.place = self.place, place
        with self.expressions.scope():
            yield
        self.place = outer

    def body(self, head: str, place: Place, tail: str = "") -> None:
        with self.kernel.braces(head, tail), self.at(place):
            self.emit()

    def _level(self) -> Level:
        uniform = self.uniformity
        return self.choices.weighted(
            [(Level.BLOCK, uniform), (Level.WARP, uniform / 2), (Level.THREAD, 3)]
        )

    def _loop_place(self, level: Level, trips: int) -> Place:
        place = self.place.under(level).with_jumps(level, "break;", "continue;")
        return replace(place, trips=place.trips * trips)

    def _assign(self) -> None:
        self.assign(lambda v: self.expressions.of(v.value.type, 3, v.level), Level.BLOCK)

    def _branch(self) -> None:
        level = self._level()
        self.body(f"if ({self.expressions.condition(1, level)})", self.place.under(level))
        if self.choices.chance(0.4):
            self.body("else", self.place.under(level))

    def _jump(self) -> None:
        if self.place.jumps:
            text, level = self.choices.pick(self.place.jumps)
            test = self.expressions.condition(1, level)
            # Most threads should go on.
            if self.choices.chance(0.7):
                test += f" && {self.expressions.condition(0, level)}"
            with self.kernel.braces(f"if ({test})"), self.at(self.place.under(level)):
                self.emit(0, 1)
                self.kernel.line(text)

    def _switch(self) -> None:
        level = self._level()
        place = self.place.under(level).with_jumps(level, "break;")
        stride = self.choices.pick([1, 2])
        with self.kernel.braces(f"switch ({self.expressions.within(0, 5, 1, level)})"):
            for index in self.choices.several("case", 2, 4):
                tail = "" if self.choices.chance(0.3) else "break;"
                self.body(f"case {index * stride}:", place, tail)
            if self.choices.chance(0.5):
                self.body("default:", place)

    def _skip(self) -> None:
        level, label = self._level(), self.kernel.name("done")
        self.body("", self.place.under(level).with_jumps(level, f"goto {label};"), f"{label}:;")

    def _counted_loop(self) -> None:
        choices, kernel = self.choices, self.kernel
        level, type = self._level(), choices.weighted(COUNTERS)
        span = min(choices.pick([5, 3, 9, 12, 20, 40]), MAX_TRIPS // self.place.trips)
        margin = span + 12
        bases = [(0, 12), (-4 * type.is_signed, 1), (type.high - margin, 1), (type.low, 0.3)]
        base = choices.weighted([*bases, (type.high // 2 - 3, 0.7)])

        def bound(low: int, high: int, variation: float) -> Value:
            if choices.chance(variation):
                offset = cast(self.expressions.within(low, high, 1, level), type)
            else:
                offset = literal(choices.between(low, high), type)
            return cast(binary("+", literal(base, type), offset) if base else offset, type)

        # There is room for a step below `low` and above `high`.
        counts_down = choices.chance(0.25)
        first = 4 * (counts_down and base - 4 < type.low)
        with kernel.braces():
            low = kernel.let("low", bound(first, first + 3, 0.35))
            high = kernel.let("high", bound(first + 1, first + span, 0.7))
            step = self.expressions.within(1, 4, 0, level) if choices.chance(0.35) else literal(1)
            step = kernel.let("step", cast(step, I32))
            counter = Value(kernel.name("i"), type, low.low, max(high.high, low.low))
            test = choices.pick(["<", "<=", "!="])
            if test == "!=" and (step.high > 1 or low.high > high.low):
                test = "<"
            start, end, advance = (high, low, "-=") if counts_down else (low, high, "+=")
            test = test.replace("<", ">") if counts_down else test
            if choices.chance(0.15):
                kernel.line(f"#pragma unroll {choices.pick([1, 2, 4])}")
            head = f"{type} {counter} = {start}; {counter} {test} {end}; {counter} {advance} {step}"
            with kernel.braces(f"for ({head})"), self.at(self._loop_place(level, span)):
                self.expressions.add(counter, level)
                self.emit(1, 4)

    def _geometric_loop(self) -> None:
        level, name = self._level(), self.kernel.name("i")
        limit = self.expressions.within(0, 32, 1, level) if self.choices.chance(0.5) else "16"
        head = self.choices.pick(
            [
                f"int {name} = {limit}; {name} > 0; {name} >>= 1",
                f"int {name} = 1, end = {limit}; {name} <= end; {name} *= 2",
            ]
        )
        with self.kernel.braces(f"for ({head})"), self.at(self._loop_place(level, 6)):
            self.expressions.add(Value(name, I32, 1, 32), level)
            self.emit()

    def _open_loop(self) -> None:
        """One that ends by its data, or else when its fuel runs out."""
        kernel, level = self.kernel, self._level()
        fuel, label = kernel.name("fuel"), kernel.name("again")
        test = f"++{fuel} < 6 && {self.expressions.condition(1, level)}"
        place = self._loop_place(level, 6)
        bare = replace(self.place.under(level), trips=place.trips)
        with kernel.braces():
            kernel.line(f"int {fuel} = 0;")
            form = self.choices.weighted([("while", 3), ("do", 3), ("goto", 1), ("two entries", 1)])
            if form == "while":
                self.body(f"while ({test})", place)
            elif form == "do":
                self.body("do", place, f"while ({test});")
            elif form == "goto":
                self.body(f"{label}:", bare, f"if ({test}) goto {label};")
            else:
                kernel.line(f"if ({self.expressions.condition(0, level)}) goto {label};")
                with kernel.braces(f"while ({test})"):
                    self.body("", place)
                    self.body(f"{label}:", place)
