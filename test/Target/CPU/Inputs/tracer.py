"""Writes Triton IR while computing, in plain Python, what it should give.

A test is a function that applies ops to a `Kernel` and passes results to `expect`. `check` compiles
the IR for processors with each width of vector, runs it and compares.
"""

import ctypes
import itertools
import math
import mmap
import operator
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

FORMATS = {"i8": "b", "i16": "h", "i32": "i", "i64": "q", "f16": "e", "f32": "f", "f64": "d"}
FLAGS = Path("/proc/cpuinfo").read_text().split()
TARGETS = ["cpu"] + ["cpu:haswell"] * ("avx512f" in FLAGS) + ["cpu:x86-64"] * ("avx" in FLAGS)
WIDTH = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64}


def truncating_division(x, y):
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


SIGNED = {
    "addi": operator.add, "subi": operator.sub, "muli": operator.mul, "andi": operator.and_,
    "ori": operator.or_, "xori": operator.xor, "shli": operator.lshift, "shrsi": operator.rshift,
    "minsi": min, "maxsi": max, "divsi": truncating_division,
    "remsi": lambda x, y: x - y * truncating_division(x, y),
    "addf": operator.add, "subf": operator.sub, "mulf": operator.mul, "divf": operator.truediv,
    "maxnumf": max,
}  # fmt: skip
UNSIGNED = {"divui": operator.floordiv, "remui": operator.mod, "shrui": operator.rshift}


def fit(value, element):
    """Wraps or rounds a number to the element type."""
    if element == "i1":
        return int(value) & 1
    if element in WIDTH:
        half = 1 << (WIDTH[element] - 1)
        return (int(value) + half) % (2 * half) - half
    try:
        return struct.unpack(FORMATS[element], struct.pack(FORMATS[element], value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)


def coordinates(shape):
    return itertools.product(*map(range, shape))


def spell(shape, element):
    return f"tensor<{'x'.join(map(str, shape))}x{element}>" if shape else element


@dataclass
class Value:
    name: str
    shape: tuple
    element: str
    at: dict

    @property
    def type(self):
        return spell(self.shape, self.element)


@dataclass
class Array:
    name: str
    element: str
    before: list
    after: list

    def to_memory(self):
        """Ends at an inaccessible page, so that an overrun faults."""
        data = struct.pack(f"{len(self.before)}{FORMATS[self.element]}", *self.before)
        size = -(-len(data) // mmap.PAGESIZE) * mmap.PAGESIZE
        self.pages = mmap.mmap(-1, size + mmap.PAGESIZE)
        self.start = size - len(data)
        self.pages[self.start : size] = data
        address = ctypes.addressof(ctypes.c_char.from_buffer(self.pages))
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(address + size), mmap.PAGESIZE, 0) == 0
        return address + self.start

    def from_memory(self):
        layout = f"{len(self.before)}{FORMATS[self.element]}"
        return list(struct.unpack_from(layout, self.pages, self.start))


class Kernel:
    def __init__(self):
        self.lines, self.arrays, self.numbers = [], [], itertools.count()

    def new(self, shape, element, compute):
        at = {index: fit(compute(index), element) for index in coordinates(shape)}
        return Value(f"%v{next(self.numbers)}", tuple(shape), element, at)

    def emit(self, text, shape, element, compute):
        value = self.new(shape, element, compute)
        self.lines.append(f"{value.name} = {text.replace('$', value.type)}")
        return value

    # Sources

    def array(self, element, numbers):
        numbers = [fit(number, element) for number in numbers]
        self.arrays.append(Array(f"%a{len(self.arrays)}", element, numbers, list(numbers)))
        return self.arrays[-1]

    def constant(self, number, shape=(), element="i32"):
        text = number if element in WIDTH else f"{number:.20e}"
        text = f"dense<{text}>" if shape else text
        return self.emit(f"arith.constant {text} : $", shape, element, lambda _: number)

    def indices(self, *shape):
        size = math.prod(shape)
        text = f"tt.make_range {{start = 0 : i32, end = {size} : i32}} : $"
        return self.reshape(self.emit(text, (size,), "i32", lambda i: i[0]), *shape)

    def input(self, element, numbers, *shape):
        """Values that the compiler cannot see."""
        offsets = self.indices(*shape) if shape else self.constant(0)
        return self.load(self.array(element, itertools.islice(numbers, len(offsets.at))), offsets)

    # Arithmetic

    def like(self, x, other):
        if not isinstance(x, Value):
            return self.constant(x, other.shape, other.element)
        return x if x.shape == other.shape else self.broadcast(x, *other.shape)

    def op(self, name, x, y):
        y = self.like(y, x)
        modulus = 1 << WIDTH.get(x.element, 0)

        def compute(i):
            if name in UNSIGNED:
                return UNSIGNED[name](x.at[i] % modulus, y.at[i] % modulus)
            return SIGNED[name](x.at[i], y.at[i])

        return self.emit(f"arith.{name} {x.name}, {y.name} : $", x.shape, x.element, compute)

    def less(self, x, y):
        y = self.like(y, x)
        text = f"arith.cmpi slt, {x.name}, {y.name} : {x.type}"
        return self.emit(text, x.shape, "i1", lambda i: x.at[i] < y.at[i])

    def select(self, mask, x, y):
        y = self.like(y, x)
        text = f"arith.select {mask.name}, {x.name}, {y.name} : {mask.type}, $"
        return self.emit(text, x.shape, x.element, lambda i: (x if mask.at[i] else y).at[i])

    def cast(self, name, x, element):
        def compute(i):
            return x.at[i] % (1 << WIDTH[x.element]) if name == "extui" else x.at[i]

        return self.emit(f"arith.{name} {x.name} : {x.type} to $", x.shape, element, compute)

    # Shapes

    def reshape(self, x, *shape):
        flat = iter(x.at.values())
        return self.emit(
            f"tt.reshape {x.name} : {x.type} -> $", shape, x.element, lambda _: next(flat)
        )

    def broadcast(self, x, *shape):
        text = f"tt.{'broadcast' if x.shape else 'splat'} {x.name} : {x.type} -> $"
        return self.emit(
            text, shape, x.element, lambda i: x.at[tuple(map(operator.mod, i, x.shape))]
        )

    def trans(self, x, *order):
        listed = ", ".join(map(str, order))
        text = f"tt.trans {x.name} {{order = array<i32: {listed}>}} : {x.type} -> $"
        sources = [order.index(axis) for axis in range(len(order))]
        shape = [x.shape[axis] for axis in order]
        return self.emit(text, shape, x.element, lambda i: x.at[tuple(i[s] for s in sources)])

    def join(self, x, y):
        text = f"tt.join {x.name}, {y.name} : {x.type} -> $"
        return self.emit(text, (*x.shape, 2), x.element, lambda i: (x, y)[i[-1]].at[i[:-1]])

    def split(self, x):
        left = self.new(x.shape[:-1], x.element, lambda i: x.at[(*i, 0)])
        right = self.new(x.shape[:-1], x.element, lambda i: x.at[(*i, 1)])
        self.lines.append(
            f"{left.name}, {right.name} = tt.split {x.name} : {x.type} -> {left.type}"
        )
        return left, right

    # Across lanes

    def gather(self, x, picks, axis):
        text = f"tt.gather {x.name}[{picks.name}] {{axis = {axis} : i32}} : "
        text += f"({types([x, picks])}) -> $"
        return self.emit(
            text, picks.shape, x.element, lambda i: x.at[(*i[:axis], picks.at[i], *i[axis + 1 :])]
        )

    def combine(self, kind, name, x, attributes):
        return (
            f'"tt.{kind}"({x.name}) <{{{attributes}}}> ({{\n'
            f"^bb0(%l: {x.element}, %r: {x.element}):\n"
            f"%c = arith.{name} %l, %r : {x.element}\n"
            f"tt.{kind}.return %c : {x.element} }}) : ({x.type}) -> $"
        )

    def reduce(self, name, x, axis):
        def compute(i):
            line = (x.at[(*i[:axis], k, *i[axis:])] for k in range(x.shape[axis]))
            return list(itertools.accumulate(line, SIGNED[name]))[-1]

        shape = x.shape[:axis] + x.shape[axis + 1 :]
        return self.emit(
            self.combine("reduce", name, x, f"axis = {axis} : i32"), shape, x.element, compute
        )

    def scan(self, name, x, axis, reverse=False):
        running = {}
        for i in reversed(x.at) if reverse else x.at:
            before = (*i[:axis], i[axis] + (1 if reverse else -1), *i[axis + 1 :])
            running[i] = SIGNED[name](running[before], x.at[i]) if before in running else x.at[i]
        attributes = f"axis = {axis} : i32, reverse = {str(reverse).lower()}"
        return self.emit(self.combine("scan", name, x, attributes), x.shape, x.element, running.get)

    def any(self, mask):
        while mask.shape:
            mask = self.reduce("ori", mask, len(mask.shape) - 1)
        return mask

    def dot(self, a, b, c):
        def compute(i):
            depth = range(a.shape[-1])
            return c.at[i] + sum(a.at[(*i[:-1], k)] * b.at[(*i[:-2], k, i[-1])] for k in depth)

        text = f"tt.dot {a.name}, {b.name}, {c.name} : {a.type} * {b.type} -> $"
        return self.emit(text, c.shape, c.element, compute)

    # Memory

    def point(self, array, offsets):
        pointer = f"!tt.ptr<{array.element}>"
        base, name, pointers = array.name, f"%p{next(self.numbers)}", spell(offsets.shape, pointer)
        if offsets.shape:
            base = f"{name}_base"
            self.lines.append(f"{base} = tt.splat {array.name} : {pointer} -> {pointers}")
        self.lines.append(f"{name} = tt.addptr {base}, {offsets.name} : {pointers}, {offsets.type}")
        return name, pointers

    def load(self, array, offsets, mask=None, through=None):
        """`through` is what `point` gave, if several accesses are to share their pointers."""
        name, pointers = through or self.point(array, offsets)
        if mask:
            name += f", {mask.name}, {self.constant(-7, mask.shape, array.element).name}"

        def compute(i):
            return array.after[offsets.at[i]] if not mask or mask.at[i] else -7

        return self.emit(f"tt.load {name} : {pointers}", offsets.shape, array.element, compute)

    def store(self, array, offsets, x, mask=None, through=None):
        name, pointers = through or self.point(array, offsets)
        self.lines.append(
            f"tt.store {name}, {x.name}{f', {mask.name}' if mask else ''} : {pointers}"
        )
        for i, offset in offsets.at.items():
            if not mask or mask.at[i]:
                array.after[offset] = x.at[i]

    def store_fields(self, array, offsets, fields, mask):
        """Stores each value a constant number of elements past one tensor of pointers."""
        base, pointers = self.point(array, offsets)
        for number, (field, x) in enumerate(fields):
            step, name = self.like(field, offsets), f"{base}_{number}"
            self.lines.append(f"{name} = tt.addptr {base}, {step.name} : {pointers}, {step.type}")
            self.lines.append(f"tt.store {name}, {x.name}, {mask.name} : {pointers}")
            for i, offset in offsets.at.items():
                if mask.at[i]:
                    array.after[offset + field] = x.at[i]

    def atomic(self, kind, name, scope, array, offsets, x, mask):
        pointer, pointers = self.point(array, offsets)

        def update(i):
            if not mask.at[i]:
                return 0
            old = array.after[offsets.at[i]]
            array.after[offsets.at[i]] = fit(SIGNED[name](old, x.at[i]), x.element)
            return old

        text = (f"tt.atomic_rmw {kind}, relaxed, {scope}, {pointer}, {x.name}, {mask.name} : "
                f"({pointers}, $, {mask.type}) -> $")  # fmt: skip
        return self.emit(text, x.shape, x.element, update)

    def expect(self, x):
        x = self.cast("extui", x, "i8") if x.element == "i1" else x
        offsets = self.indices(*x.shape) if x.shape else self.constant(0)
        self.store(self.array(x.element, [99] * len(x.at)), offsets, x)

    # Control flow. A body is traced on its first trip, and only computed on later ones.

    def rename(self, values):
        return [self.new(x.shape, x.element, x.at.get) for x in values]

    def untraced(self, body, *arguments):
        lines, self.lines = self.lines, []
        results = body(*arguments)
        self.lines = lines
        return results

    def finish(self, start, results):
        results = self.rename(results)
        self.lines[start] = f"{names(results)} = {self.lines[start]}"
        return results

    def repeat(self, trips, values, body):
        bounds = [self.constant(number).name for number in (0, trips, 1)]
        index, carried = self.new((), "i32", lambda _: 0), self.rename(values)
        start = len(self.lines)
        self.lines.append(
            f"scf.for {index.name} = {bounds[0]} to {bounds[1]} step {bounds[2]} "
            f"iter_args({bind(carried, values)}) -> ({types(values)}) : i32 {{"
        )
        values = body(index, *carried)
        self.lines.append(f"scf.yield {names(values)} : {types(values)} }}")
        for trip in range(1, trips):
            values = self.untraced(body, self.new((), "i32", lambda _, trip=trip: trip), *values)
        return self.finish(start, values)

    def loop(self, values, test, body):
        """`test` gives a condition and the values for `body`, which must run at least once."""
        carried, start = self.rename(values), len(self.lines)
        self.lines.append(
            f"scf.while ({bind(carried, values)}) : ({types(values)}) -> ({types(values)}) {{"
        )
        condition, *values = test(*carried)
        assert condition.at[()]
        self.lines.append(
            f"scf.condition({condition.name}) {names(values)} : {types(values)} }} do {{"
        )
        passed = self.rename(values)
        self.lines.append(f"^bb0({', '.join(f'{x.name}: {x.type}' for x in passed)}):")
        values = body(*passed)
        self.lines.append(f"scf.yield {names(values)} : {types(values)} }}")
        while True:
            condition, *values = self.untraced(test, *values)
            if not condition.at[()]:
                return self.finish(start, values)
            values = self.untraced(body, *values)

    def branch(self, condition, when_true, when_false):
        """Both arms are computed, so neither may write memory."""
        start = len(self.lines)
        self.lines.append("")
        arms = []
        for arm, end in ((when_true, "} else {"), (when_false, "}")):
            arms.append(arm())
            self.lines.append(f"scf.yield {names(arms[-1])} : {types(arms[-1])} {end}")
        self.lines[start] = f"scf.if {condition.name} -> ({types(arms[0])}) {{"
        return self.finish(start, arms[0 if condition.at[()] else 1])

    def text(self):
        parameters = ", ".join(f"{a.name}: !tt.ptr<{a.element}>" for a in self.arrays)
        return "\n".join([f"tt.func @test({parameters}) {{", *self.lines, "tt.return }"])


def names(values):
    return ", ".join(x.name for x in values)


def types(values):
    return ", ".join(x.type for x in values)


def bind(arguments, values):
    return ", ".join(f"{x.name} = {y.name}" for x, y in zip(arguments, values, strict=True))


def launch(library, arguments, grid=(1, 1, 1), first=0):
    kernel = ctypes.CDLL(str(library))
    workspace = mmap.mmap(
        -1, ctypes.c_uint64.in_dll(kernel, "weft_kernel_workspace_bytes").value + 1
    )
    kernel.weft_kernel_run(
        (ctypes.c_uint64 * len(arguments))(*arguments),
        (ctypes.c_uint32 * 3)(*grid),
        ctypes.c_uint64(first),
        ctypes.c_uint64(math.prod(grid)),
        ctypes.byref(ctypes.c_char.from_buffer(workspace)),
    )


def run(kernel, description, targets=TARGETS, **where):
    """Leaves the IR behind if it fails."""
    folder = Path(tempfile.mkdtemp(prefix="weft-test-"))
    source = folder / "test.ttir"
    source.write_text(kernel.text())
    for target in targets:
        library = folder / f"{target}.so"
        command = ["weft", "compile", source, "--target", target, "--emit", "so", "-o", library]
        subprocess.run(command, check=True)
        launch(library, [array.to_memory() for array in kernel.arrays], **where)
        library.unlink()
        for array in kernel.arrays:
            for index, (got, wanted) in enumerate(
                zip(array.from_memory(), array.after, strict=True)
            ):
                assert got == wanted, (
                    f"{description} on {target}, {source}: "
                    f"{array.name}[{index}] is {got}, not {wanted}"
                )
    source.unlink()
    folder.rmdir()


def check(test):
    """Decorates a test, and runs it at once."""
    kernel = Kernel()
    test(kernel)
    run(kernel, test.__name__)
