"""Kernels with no pattern: any control flow over variables, private memory and calls."""

import math
from collections.abc import Callable

from ..atomics import choose_update
from ..cooperation import ALL_LANES, WARP_SIZE, BlockArray, WarpOperations, add_barriers
from ..expressions import Level
from ..functions import Functions
from ..kernel import NUMBER, Kernel
from ..scalars import F64, I32, INTEGERS, SCALARS, U8, U32, U64, Scalar, Value, anything
from ..statements import Place, Statements

BLOCKS = [
    *[(32, 1, 1), (64, 1, 1), (128, 1, 1), (256, 1, 1), (96, 1, 1), (16, 4, 1), (32, 3, 1)] * 2,
    *[(8, 4, 2), (1, 1, 1), (7, 1, 1), (33, 1, 1), (100, 1, 1), (5, 7, 1), (3, 5, 4), (1, 40, 1)],
    *[(2, 2, 16), (48, 2, 1), (512, 1, 1)],
]
GRIDS = [(1, 1, 1), (2, 1, 1), (3, 1, 1), (5, 1, 1), (2, 2, 1), (1, 3, 2)]
SLOTS = 4


def write_program(kernel: Kernel) -> None:
    Program(kernel, Place(jumps=(("return;", Level.THREAD),))).finish()


def write_cooperative_program(kernel: Kernel) -> None:
    choices = kernel.choices
    has_warps, has_arrays = choices.pick([(False, True), (True, False), (True, True)])
    jumps = (("return;", Level.WARP if has_warps else Level.THREAD),) * choices.chance(
        0.3 if has_warps else 0.7
    )
    program = Program(kernel, Place(jumps=jumps))
    statements, threads = program.statements, program.threads
    statements.uniformity = 3
    if has_warps:
        members = ALL_LANES
        if threads % WARP_SIZE:
            last = f"{(1 << threads % WARP_SIZE) - 1}u"
            text = f"warp < {threads // WARP_SIZE} ? {ALL_LANES} : {last}"
            members = kernel.let("members", anything(text, U32)).text
        statements.place = Place(members=members, jumps=jumps)
        WarpOperations(statements)
    arrays = [
        BlockArray(statements, threads, program.blocks)
        for _ in choices.several("array", has_arrays, 2 * has_arrays)
    ]
    if has_arrays:
        add_barriers(statements)
    program.finish([anything(f"{array.name}[thread]", array.type) for array in arrays])


class Program:
    def __init__(self, kernel: Kernel, place: Place):
        self.kernel = kernel
        self.choices = choices = kernel.choices
        self.statements = Statements(kernel, place)
        self.expressions = self.statements.expressions
        kernel.block, kernel.grid = list(choices.pick(BLOCKS)), list(choices.pick(GRIDS))
        self.threads, self.blocks = math.prod(kernel.block), math.prod(kernel.grid)
        self.total = self.threads * self.blocks
        # What is stored at the end, with the variables.
        self.results: list[Value] = []
        self._name_positions()
        for _ in choices.several("input", 1, 3):
            self._add_input()
        _declare_variables(self.statements, 2, 5)
        features: list[tuple[Callable[[], None], float]] = [
            (self._add_slots, 5),
            (self._add_local_array, 2),
            (self._add_struct, 1),
            (lambda: self.results.append(Functions(self.statements).passed), 2),
            (self._add_atomics, 1.5),
            (self._add_table, 0.5),
            (self._add_flag, 1),
            (self._add_lock, 0.7 * (self.total <= 256)),
        ]
        for _ in choices.several("feature", 1, 3):
            choices.weighted(features)()

    def finish(self, results: list[Value] | None = None) -> None:
        self.statements.emit(4, 7)
        values = [each.value for each in self.statements.variables] + self.results + (results or [])
        for type in (U64, F64):
            alike = [value for value in values if value.type.is_float == type.is_float]
            if alike:
                out = self.kernel.output(type, self.total * len(alike))
                for index, value in enumerate(alike):
                    self.kernel.line(f"{out}[{index * self.total} + id] = {value};")

    def _name_positions(self) -> None:
        kernel, add = self.kernel, self.expressions.add

        def flatten(index: str, sizes: str, shape: list[int]) -> str:
            if shape[1:] == [1, 1]:
                return f"{index}.x"
            return f"({index}.z * {sizes}.y + {index}.y) * {sizes}.x + {index}.x"

        threads = "blockDim.x" if kernel.block[1:] == [1, 1] else self.threads
        positions = [
            ("block", flatten("blockIdx", "gridDim", kernel.grid), self.blocks, Level.BLOCK),
            ("thread", flatten("threadIdx", "blockDim", kernel.block), self.threads, Level.THREAD),
            ("id", f"block * {threads} + thread", self.total, Level.THREAD),
            ("warp", "thread / 32", -(-self.threads // WARP_SIZE), Level.WARP),
            ("lane", "thread % 32", min(self.threads, WARP_SIZE), Level.THREAD),
        ]
        # A kernel that names only its global id may be cut into other blocks.
        is_global = self.choices.chance(0.3)
        for name, text, count, level in positions:
            kernel.line(f"const int {name} = {text};")
            if name == "id" or not is_global:
                add(Value(name, I32, 0, count - 1), level)
        for axis, count in zip("xyz", kernel.block, strict=True):
            if count > 1 and not is_global:
                add(Value(f"threadIdx.{axis}", U32, 0, count - 1))
        for _ in self.choices.several("argument", 1, 2):
            number = self.choices.pick([3, 1, 0, 16, 4, 7, 48, -5, 1000])
            add(
                kernel.size(
                    "n", number, self.choices.pick([I32, I32, I32, U32][: 3 + (number > 0)])
                ),
                Level.BLOCK,
            )

    def _add_input(self) -> None:
        type = self.choices.weighted(SCALARS)
        limits = None if type.is_float else self.choices.pick([None, (0, 9), (-100, 100)])
        buffer = self.kernel.input(type, 4 * self.total + 64, limits)

        def load(depth: int, level: Level) -> Value:
            if level == Level.THREAD and self.choices.chance(0.5):
                offset = self.expressions.within(0, 63, depth, level)
                return buffer.at(f"{self.choices.pick(['id', 'id * 2', 'id * 4'])} + {offset}")
            return buffer.at(self.expressions.within(0, buffer.count - 1, depth + 1, level))

        self.expressions.add_load(load, Level.BLOCK)

    def _add_table(self) -> None:
        name, type = f"{self.kernel.name('table')}_{NUMBER}", self.choices.weighted(INTEGERS)
        space = self.choices.pick(["__constant__", "__device__", "__device__ const"])
        self.kernel.prelude.append(f"{space} {type} {name}[7] = {{3, 1, 4, 15, 92, 65, 35}};")
        self.expressions.add_load(
            lambda depth, level: Value(
                f"{name}[{self.expressions.within(0, 6, depth, level)}]", type, 1, 92
            ),
            Level.BLOCK,
        )

    def _add_memory(self, choose: Callable[[int], Value], weight: float) -> None:
        """`choose` names a place, of the given depth, that only this thread uses."""

        def store() -> None:
            place = choose(1)
            self.kernel.line(f"{place} = {self.expressions.of(place.type, 2)};")

        def update() -> None:
            place = choose(0)
            operator = "+=" if place.type.is_float or not place.type.is_signed else "^="
            operand = self.expressions.of(place.type, 1)
            self.kernel.line(f"{place} {operator} {operand};")

        self.expressions.add_load(lambda depth, _: choose(depth))
        self.statements.forms += [(store, lambda _: weight), (update, lambda _: weight)]

    def _index(self, count: int, depth: int) -> str:
        if self.choices.chance(0.5):
            return self.expressions.within(0, count - 1, depth).text
        return str(self.choices.between(0, count - 1))

    def _add_slots(self) -> None:
        """A few elements of an output for each thread, reached through pointers that overlap."""
        kernel, choices = self.kernel, self.choices
        type = choices.weighted(SCALARS)
        is_aliased = choices.chance(0.5)
        out = kernel.output(type, self.total * (SLOTS + 1), is_aliased=is_aliased)
        first, stride = choices.pick([("id", self.total), (f"id * {SLOTS + 1}", 1)])
        other = kernel.alias(out, stride * choices.between(0, 1)) if is_aliased else out
        pointer = kernel.name("pointer")
        kernel.line(f"{type} *{pointer} = {out} + {first};")
        spare = kernel.let("spare", self.expressions.of(type, 0))
        self.results.append(anything(spare.text, type))

        def slot(depth: int) -> str:
            return f"{choices.pick([out, other])}[{first} + {self._index(SLOTS, depth)} * {stride}]"

        def choose(depth: int) -> Value:
            # Bytes could make a float a NaN, whose bits are not defined.
            kind = choices.weighted([("slot", 8), ("pointer", 2), ("byte", 1 - type.is_float)])
            if kind == "byte":
                byte = self._index(type.bits // 8, depth)
                return anything(f"((unsigned char *)&{slot(depth)})[{byte}]", U8)
            return anything(slot(depth) if kind == "slot" else f"(*{pointer})", type)

        def aim() -> None:
            kernel.line(f"{pointer} = &{spare if choices.chance(0.3) else slot(1)};")

        def exchange() -> None:
            name = choices.pick(["atomicAdd", "atomicExch", "atomicMax", "atomicXor"])
            call = f"{name}(&{slot(0)}, {self.expressions.of(type, 1)})"
            old = kernel.let("old", anything(call, type))
            self.statements.assign(lambda _: old)

        self._add_memory(choose, 2.5)
        self.statements.forms += [
            (aim, lambda _: 0.7),
            (exchange, lambda _: type in (I32, U32, U64)),
        ]

    def _add_local_array(self) -> None:
        name, type = self.kernel.name("local"), self.choices.weighted(SCALARS)
        count = self.choices.pick([4, 2, 3, 8, 17, 70])
        self.kernel.line(f"{type} {name}[{count}];")
        with self.kernel.braces(f"for (int k = 0; k < {count}; ++k)"), self.expressions.scope():
            self.expressions.add(Value("k", I32, 0, count - 1))
            self.kernel.line(f"{name}[k] = {self.expressions.of(type, 1)};")
        self.results += [anything(f"{name}[{index}]", type) for index in (1, f"id % {count}")]
        self._add_memory(lambda depth: anything(f"{name}[{self._index(count, depth)}]", type), 2)

    def _add_struct(self) -> None:
        kernel, choices = self.kernel, self.choices
        name = kernel.name("record")
        struct = f"{name.title()}_{NUMBER}"
        fields: list[tuple[str, Scalar, str]] = []
        for index in choices.several("field", 2, 4, least=1):
            type = choices.weighted(SCALARS)
            shape = choices.weighted(
                [("", 4), ("[3]", 1), (" : 5", type == I32), (" : 19", type == I32)]
            )
            fields.append((f"f{index}", type, shape))
        members = " ".join(f"{type} {field}{shape};" for field, type, shape in fields)
        kernel.prelude.append(f"struct {struct} {{ {members} }};")
        kernel.line(f"{struct} {name}[2] = {{}};")

        def choose(depth: int) -> Value:
            field, type, shape = choices.pick(fields)
            element = f"[{self._index(3, depth)}]" * (shape == "[3]")
            return anything(f"{name}[{self._index(2, depth)}].{field}{element}", type)

        def copy() -> None:
            kernel.line(f"{name}[{self._index(2, 1)}] = {struct}({name}[{self._index(2, 1)}]);")

        self.results += [
            anything(f"{name}[id & 1].{field}{'[1]' * (shape == '[3]')}", type)
            for field, type, shape in fields
        ]
        self._add_memory(choose, 2)
        self.statements.forms.append((copy, lambda _: 1))

    def _add_atomics(self) -> None:
        update = choose_update(self.choices, may_retry=self.total <= 256)
        count = self.choices.pick([1, 4, 37])
        out = self.kernel.output(update.type, count, update.limits)

        def emit() -> None:
            update.emit(self.kernel, self.expressions, f"&{out}[{self._index(count, 1)}]")

        self.statements.forms.append((emit, lambda _: 3))

    def _add_flag(self) -> None:
        name = self.kernel.name("flag")
        self.kernel.line(f"bool {name} = {self.expressions.condition(0)};")
        self.results.append(self.expressions.add(Value(f"(int){name}", I32, 0, 1)))

        def emit() -> None:
            operator = self.choices.pick(["=", "|=", "&=", "^="])
            self.kernel.line(f"{name} {operator} {self.expressions.condition(1)};")

        self.statements.forms.append((emit, lambda _: 2))

    def _add_lock(self) -> None:
        kernel = self.kernel
        locks = kernel.output(I32, 4, (0, 0), is_aliased=True)
        sums = kernel.output(U32, 4, is_aliased=True)

        def emit() -> None:
            at = kernel.let("at", self.expressions.within(0, 3, 1))
            term = kernel.let("term", self.expressions.of(U32, 1))
            total = f"((volatile unsigned *){sums})[{at}]"
            section = f"__threadfence(); {total} = {total} + {term}; __threadfence();"
            section += f" atomicExch(&{locks}[{at}], 0);"
            is_taken = f"atomicCAS(&{locks}[{at}], 0, 1) == 0"
            forms = [
                f"while (!({is_taken})) {{}} {section}",
                f"for (bool done = false; !done;) if ({is_taken}) {{ {section} done = true; }}",
            ]
            kernel.line(self.choices.pick(forms))

        self.statements.forms.append((emit, lambda place: 2 * (place.trips <= 12)))


def _declare_variables(statements: Statements, low: int, high: int) -> None:
    """The first may differ between threads, so there is always one to assign to."""
    kernel, choices = statements.kernel, statements.choices
    for index in choices.several("variable", low, high, least=1):
        type = choices.weighted(SCALARS)
        level = choices.weighted([(Level.THREAD, 5), (Level.BLOCK, index), (Level.WARP, index / 2)])
        value = anything(kernel.name("v"), type)
        first = statements.expressions.of(type, 1, level)
        if type == I32 and choices.chance(0.4):
            value = Value(value.text, type, *choices.pick([(0, 255), (-8, 7), (0, 99)]))
            first = statements.expressions.within(value.low, value.high, 1, level)
        kernel.line(f"{type} {value} = {first};")
        statements.declare(value, level)
