"""Kernels that load a few values at each point, and store or accumulate functions of them."""

from collections.abc import Callable

from ..atomics import choose_update
from ..expressions import Expressions
from ..kernel import Kernel
from ..scalars import F32, I32, SCALARS, U8, U32, anything, literal, select
from .domains import Domain

VECTORS = [("float4", F32, 4), ("float2", F32, 2), ("int4", I32, 4), ("uchar4", U8, 4)]
# The CPU back end streams an output of more than 32 MiB past the caches.
STREAMED_FIELDS = 5
MAX_ACCESSES = 8


def write_map(kernel: Kernel) -> None:
    choices = kernel.choices
    domain = Domain(kernel, choices.chance(0.5), 1 << 21 if choices.chance(0.1) else 1 << 18)
    with domain.body() as expressions:
        Map(kernel, domain, expressions).write()


class Map:
    def __init__(self, kernel: Kernel, domain: Domain, expressions: Expressions):
        self.kernel = kernel
        self.choices = kernel.choices
        self.domain = domain
        self.expressions = expressions

    def write(self) -> None:
        effects: list[tuple[Callable[[], None], float]] = [
            (self._store, 6),
            (self._store_fields, 3),
            (self._store_vector, 1),
            (self._store_and_reload, 3 * (self.domain.points < 1 << 19)),
            (self._accumulate, 4),
            (self._append, 0.6),
        ]
        for _ in self.choices.several("load", 1, 3):
            self.choices.weighted([(self._load, 7), (self._load_vector, 1)])()
        for _ in self.choices.several("effect", 1, 2, least=1):
            effect = self.choices.weighted(effects)
            if self.choices.chance(0.25):
                head = f"if ({self.expressions.condition(1)})"
                with self.kernel.braces(head), self.expressions.scope():
                    effect()
            else:
                effect()

    def _load(self) -> None:
        choices, domain = self.choices, self.domain
        own, stride = domain.own, choices.pick([2, 3, 4, 5])
        index, scale = choices.weighted(
            [
                ((own.text, 1), 8),
                ((domain.transposed.text, 1), 2),
                ((f"{own} + {stride - 1}", 1), 2),
                ((f"{own} * {stride} + {choices.between(0, stride - 1)}", stride), 2),
                ((f"{domain.points - 1} - {own}", 1), 1),
                ((f"{own} / {stride}", 1), 1),
                ((f"{own} % {stride * 16}", 1), 1),
                ((f"{own} ^ {stride}", 1), 0.5),
                ((f"(int)({own} * {choices.pick([0.37, 0.75, 1.5, 1.9])}f)", 2), 1.5),
                ((domain.x.text, 1), 1),
                ((domain.y.text, 1), 1),
                ((self.expressions.within(0, domain.points - 1, 2).text, 1), 2),
            ]
        )
        if choices.chance(0.15):
            index, scale = f"{self._padded_index()} * {choices.pick([1, 1, 2])}", 4
        buffer = self.kernel.input(choices.weighted(SCALARS), (domain.points + 80) * scale)
        value = buffer.at(index)
        if choices.chance(0.15):
            test = choices.pick([f"x >= {stride}", f"x - {stride} < {domain.width} - {stride}"])
            value = select(f"{test} && x >= {stride}", buffer.at(f"{own} - {stride}"), value)
        self.expressions.add(self.kernel.let("a", value))

    def _load_vector(self) -> None:
        vector, type, lanes = self.choices.pick(VECTORS)
        buffer = self.kernel.input(type, self.domain.points * lanes, lanes=lanes)
        name = self.kernel.name("vector")
        self.kernel.line(f"{vector} {name} = ((const {vector} *){buffer})[{self.domain.own}];")
        for field in "xyzw"[:lanes]:
            self.expressions.add(buffer.element.named(f"{name}.{field}"))

    def _padded_index(self) -> str:
        """Rows that are further apart than they are long. It is below `2 * (points + 80)`."""
        own, length = self.domain.own, self.choices.pick([5, 12, 17, 30, 64])
        divisor = self.kernel.size("row", length)
        pitch = length + self.choices.pick([1, 3, length])
        return f"({own} / {divisor} * {pitch} + {own} % {divisor})"

    def _own_index(self) -> str:
        domain = self.domain
        reversed_index = f"({domain.points - 1} - {domain.own})"
        return self.choices.weighted(
            [(domain.own.text, 6), (domain.transposed.text, 2), (reversed_index, 1)]
        )

    def _store(self) -> None:
        type = self.choices.weighted(SCALARS)
        own, points = self.domain.own, self.domain.points
        scattered: list[Callable[[], str]] = [
            self._padded_index,
            lambda: f"{own} ^ {self.choices.pick([1, 5, 16, 63])}",
        ]
        if self.choices.chance(0.25):
            place = self.kernel.output(type, 2 * (points + 80)).at(self.choices.pick(scattered)())
        else:
            place = self.kernel.output(type, points).at(self._own_index())
        if self.choices.chance(0.3):
            self.expressions.add(self.kernel.let("old", place))
        self.kernel.line(f"{place} = {self.expressions.of(type, 3)};")

    def _store_fields(self) -> None:
        choices = self.choices
        type, count = choices.weighted(SCALARS), choices.between(2, STREAMED_FIELDS)
        out = self.kernel.output(type, self.domain.points * count)
        fields = list(range(count))[:: choices.pick([1, 1, -1])]
        if choices.chance(0.3):
            fields[choices.between(0, count - 1)] = choices.between(0, count - 1)
        own = self._own_index()
        is_planar = choices.chance(0.2)
        for field in fields:
            index = (
                f"{field * self.domain.points} + {own}"
                if is_planar
                else f"{own} * {count} + {field}"
            )
            self.kernel.line(f"{out}[{index}] = {self.expressions.of(type, 1)};")

    def _store_vector(self) -> None:
        vector, type, lanes = self.choices.pick(VECTORS)
        out = self.kernel.output(type, self.domain.points * lanes, lanes=lanes)
        fields = ", ".join(self.expressions.of(type, 1).text for _ in range(lanes))
        self.kernel.line(f"(({vector} *){out})[{self._own_index()}] = {vector}{{{fields}}};")

    def _store_and_reload(self) -> None:
        """Accesses to a pair of elements, through two pointers that may be one element apart."""
        kernel, choices = self.kernel, self.choices
        type = choices.weighted(SCALARS)
        out = kernel.output(type, self.domain.points * 3, is_aliased=True)
        pointers = [out, kernel.alias(out, choices.between(0, 1))]
        seen = kernel.output(type, self.domain.points * MAX_ACCESSES)
        for index in choices.several("access", 4, MAX_ACCESSES):
            place = f"{choices.pick(pointers)}[{self.domain.own} * 3 + {choices.between(0, 1)}]"
            if choices.pick([False, True]):
                again = self.expressions.add(kernel.let("again", anything(place, type)))
                kernel.line(f"{seen}[{self.domain.own} * {MAX_ACCESSES} + {index}] = {again};")
            else:
                guard = f"if ({self.expressions.condition(0)}) " * choices.between(0, 1)
                kernel.line(f"{guard}{place} = {self.expressions.of(type, 1)};")

    def _accumulate(self) -> None:
        domain = self.domain
        update = choose_update(self.choices, may_retry=domain.points < 500)
        bins = self.expressions.within(0, self.choices.pick([15, 255, 5000]), 1)
        index = self.choices.pick([literal(0), literal(0), literal(1), domain.x, domain.y, bins])
        out = self.kernel.output(update.type, index.high + 1, update.limits)
        update.emit(self.kernel, self.expressions, f"&{out}[{index}]")

    def _append(self) -> None:
        count = self.kernel.output(U32, 1, (0, 0))
        type = self.choices.weighted(SCALARS)
        out = self.kernel.output(type, self.domain.points, is_unordered=True)
        self.kernel.line(f"{out}[atomicAdd({count}, 1u)] = {self.expressions.of(type, 2)};")
