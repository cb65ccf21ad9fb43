"""Kernels in which each thread runs loops over arrays of its own, with affine subscripts.

Any two accesses may or may not overlap, which decides whether the optimiser can move, merge,
forward or vectorise them.
"""

from ..expressions import Expressions
from ..kernel import Buffer, Kernel
from ..scalars import F32, I32, U8, U32, U64, Value, anything, binary, cast, literal
from .domains import Domain

ELEMENTS = [(U32, 5), (F32, 6), (U8, 1), (U64, 1)]
TRIPS = [16, 3, 4, 8, 17, 32, 37, 64, 70]
MAX_TRIPS = 700
# Of each thread's part of an array.
LENGTH = 160


def write_affine(kernel: Kernel) -> None:
    domain = Domain(kernel, False, 200)
    with domain.body() as expressions:
        Affine(kernel, domain, expressions).write()


class Affine:
    def __init__(self, kernel: Kernel, domain: Domain, expressions: Expressions):
        self.kernel = kernel
        self.choices = choices = kernel.choices
        self.expressions = expressions
        self.type = type = choices.weighted(ELEMENTS)
        pitch = kernel.size("pitch", LENGTH + choices.pick([4, 4, 1, 16]))
        is_row = choices.chance(0.65)
        self.layout = f"x * {pitch} + {{}}" if is_row else f"{{}} * {domain.width} + x"
        count = domain.points * pitch.high
        self.written: list[Buffer] = []
        for _ in choices.several("output", 1, 2, least=1):
            is_aliased = choices.chance(0.3)
            self.written.append(kernel.output(type, count, is_aliased=is_aliased))
            if is_aliased:
                offset = choices.between(0, 1) * (1 if is_row else domain.points)
                self.written.append(kernel.alias(self.written[-1], offset))
        self.given = kernel.input(type, count)
        self.result = kernel.output(type, domain.points)
        self.counters: list[Value] = []
        # Accesses are most likely to interfere if they share a subscript.
        self.recent = literal(0)
        self.sums = [kernel.let("s", cast(literal(index), type)).text for index in range(2)]

    def write(self) -> None:
        self._statements(1)
        self.kernel.line(f"{self.result}[x] = {' - '.join(self.sums)};")

    def _statements(self, trips: int) -> None:
        for _ in self.choices.several("statement", 1, 3):
            loops = [9, 2, 0][len(self.counters)] * (trips * 3 <= MAX_TRIPS)
            form = self.choices.weighted([("sum", 3), ("store", 4), ("run", 2), ("loop", loops)])
            if form == "loop":
                self._loop(trips)
                continue
            guard = f"if ({self._condition()}) " if self.choices.chance(0.25) else ""
            if form == "run":
                target, source = self.choices.pick(self.written), self._source()
                to, start = self._subscript(3), self._subscript(3)
                for offset in self.choices.pick([(0, 1, 2, 3), (0, 1), (3, 2, 1, 0), (0, 2, 1)]):
                    place, value = (self.layout.format(f"({at} + {offset})") for at in (to, start))
                    self.kernel.line(f"{guard}{target}[{place}] = {source}[{value}] + {offset};")
                continue
            place = self._element(self.choices.pick(self.written))
            place = place if form == "store" else self.choices.pick(self.sums)
            operator = self.choices.pick(["+=", "=", "+=", "-="])
            self.kernel.line(f"{guard}{place} {operator} {self._value()};")

    def _loop(self, trips: int) -> None:
        choices = self.choices
        count = min(choices.pick(TRIPS), MAX_TRIPS // trips)
        n, name = self.kernel.size("n", count), self.kernel.name("i")
        outer = self.counters[-1] if self.counters else Value("(int)(x % 5)", I32, 0, 4)
        bounds = [(literal(0), n, 10), (literal(1), n, 2), (literal(0), outer, 2), (outer, n, 1)]
        bounds.append((binary("+", outer, literal(1)), n, 1))
        low, high = choices.weighted([((a, b), weight) for a, b, weight in bounds])
        heads = [
            (f"{name} = {low}; {name} < {high}; ++{name}", 10),
            (f"{name} = {high} - 1; {name} >= {low}; --{name}", 2),
            (f"{name} = {low}; {name} < {high}; {name} += {choices.pick([2, 4, 3])}", 2),
        ]
        self.counters.append(Value(name, I32, 0, high.high))
        with self.kernel.braces(f"for (int {choices.weighted(heads)})"):
            self._statements(trips * max(count, high.high))
        self.counters.pop()
        self.recent = literal(0)

    def _condition(self) -> str:
        with self.expressions.scope():
            for counter in self.counters * 2:
                self.expressions.add(counter)
            self.expressions.add(anything(self._element(self._source()), self.type))
            return self.expressions.condition(0)

    def _source(self) -> Buffer:
        return self.choices.pick([self.given, self.given, *self.written])

    def _subscript(self, room: int = 0) -> Value:
        """Leaves `room` elements after it, and one more for a pointer that is one further on."""
        choices = self.choices
        with choices.part("subscript"):
            if choices.pick([False, False, True]) and self.recent.high + room + 2 < LENGTH:
                return binary("+", self.recent, literal(choices.pick([0, 0, 1])))
            index = literal(choices.weighted([(0, 6), (1, 2), (2, 1), (4, 1), (80, 1)]))
            for counter in reversed(self.counters):
                # Most subscripts use one counter.
                rare = 0.15 if index.low < index.high else 1
                factor = choices.weighted([(0, 4), (1, 8 * rare), (2, rare), (4, rare), (-1, rare)])
                term = binary("*", counter, literal(factor)) if factor != 1 else counter
                term = binary("+", term, literal(counter.high)) if factor < 0 else term
                if factor and index.high + term.high + room + 1 < LENGTH:
                    index = binary("+", term, index)
            self.recent = index
            return index

    def _element(self, array: Buffer) -> str:
        return f"{array}[{self.layout.format(self._subscript())}]"

    def _value(self) -> str:
        choices = self.choices
        with choices.part("value"):
            element = self._element(self._source())
            common = f"{self.given}[{self._subscript()}]"
            forms = [
                (element, 6),
                (f"{self._element(self.given)} * {common}", 3),
                (f"{element} - {self._element(self._source())}", 3),
                (f"{element} + {choices.pick(self.sums)}", 2),
                (choices.pick(self.sums), 1),
                (f"{common} + {self._subscript()}", 1),
            ]
            return choices.weighted(forms)
