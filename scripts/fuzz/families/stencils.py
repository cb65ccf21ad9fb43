"""Kernels that combine a point's neighbours, under each usual rule for the boundary."""

from contextlib import ExitStack

from ..kernel import Buffer, Kernel
from ..scalars import F32, F64, I16, I32, U8, Scalar, Value, promoted
from .domains import GLOBAL_ID, Domain, divide_up

ELEMENTS = [(F32, 8), (I32, 2), (U8, 2), (F64, 1), (I16, 0.5)]
BOUNDARIES = ["clamp", "zero", "skip", "interior", "padded", "wrap", "mirror", "select"]
MAX_RADIUS = 4


def _input(kernel: Kernel, type: Scalar, count: int) -> Buffer:
    return kernel.input(type, count, None if type.is_float else (-100, 100))


def write_stencil(kernel: Kernel) -> None:
    is_plane = kernel.choices.chance(0.7)
    domain = Domain(kernel, is_plane, 1 << 16 if is_plane else 1 << 18, is_signed=True)
    with domain.body() as expressions, ExitStack() as scopes:
        stencil = Stencil(kernel, domain)
        if stencil.boundary == "interior":
            tests = [f"{n} >= {r} && {n} < {size} - {r}" for n, size, r in stencil.axes]
            scopes.enter_context(kernel.braces(f"if ({' && '.join(tests)})"))
        expressions.add(stencil.write())
        type = kernel.choices.weighted([(stencil.sum.type, 4), *ELEMENTS])
        value = expressions.of(type, 2) if kernel.choices.chance(0.2) else "0"
        out = kernel.output(stencil.sum.type, domain.points)
        kernel.line(f"{out}[{domain.own}] = sum + ({stencil.sum.type})({value} > 1);")


class Stencil:
    def __init__(self, kernel: Kernel, domain: Domain):
        self.kernel = kernel
        self.choices = choices = kernel.choices
        self.domain = domain
        self.boundary = choices.pick(BOUNDARIES)
        self.radius = choices.pick([1, 1, 2, 3, MAX_RADIUS])
        reach = kernel.size("radius", self.radius)
        # The name, size and reach of each axis, with the slowest first.
        self.axes = [("y", domain.height, reach), ("x", domain.width, reach)][not domain.is_plane :]
        type = choices.weighted(ELEMENTS)
        margin = 2 * MAX_RADIUS
        rows = domain.rows + margin * domain.is_plane
        self.data = _input(kernel, type, (domain.columns + margin) * rows)
        self.weights = _input(kernel, type, (margin + 1) ** 2) if choices.chance(0.6) else None
        self.sum = Value("sum", promoted(type), -(1 << 20), 1 << 20)
        self.takes_maximum = choices.chance(0.1)

    def write(self) -> Value:
        choices, kernel = self.choices, self.kernel
        kernel.line(f"{self.sum.type} sum = 0;")
        if choices.chance(0.3):
            for index in choices.several("tap", 3, 9):
                offsets = [str(choices.between(-self.radius, self.radius)) for _ in self.axes]
                with kernel.braces():
                    self._tap(offsets, str(index))
            return self.sum
        is_centred = choices.chance(0.6)
        offsets, weight = [], "0"
        with ExitStack() as loops:
            for name, _, reach in self.axes[:: choices.pick([1, 1, 1, -1])]:
                d = f"d{name}"
                low, high = (f"-{reach}", f"{reach}") if is_centred else ("0", f"2 * {reach}")
                step = choices.weighted([(1, 8), (2, 1)])
                test = choices.weighted([("<=", 6), ("<", 1)])
                head = f"for (int {d} = {low}; {d} {test} {high}; {d} += {step})"
                loops.enter_context(kernel.braces(head))
            for name, _, reach in self.axes:
                offsets.append(f"d{name}" if is_centred else f"d{name} - {reach}")
                weight = f"({weight}) * (2 * {reach} + 1) + {offsets[-1]} + {reach}"
            self._tap(offsets, weight)
        return self.sum

    def _tap(self, offsets: list[str], weight: str) -> None:
        kernel, type = self.kernel, self.domain.type
        index, tests = "0", []
        for (name, size, reach), offset in zip(self.axes, offsets, strict=True):
            p = f"p{name}"
            kernel.line(f"{type} {p} = {name} + {offset};")
            # A bound that is off by one still gives a defined result.
            low = self.choices.weighted([(0, 12), (1, 1)])
            tests += [f"{p} >= {low}", f"{p} < {size}"]
            moved = {
                "clamp": f"min(max({p}, ({type}){low}), {size} - 1)",
                "select": f"({p} < {low} ? 0 : {p} >= {size} ? {size} - 1 : {p})",
                "wrap": f"({p} + 2 * {size}) % {size}",
                "mirror": f"({p} < 0 ? -{p} : {p} >= {size} ? 2 * {size} - 1 - {p} : {p})",
                "padded": f"{p} + {reach}",
            }.get(self.boundary, p)
            pitch = f"({size} + 2 * {reach})" if self.boundary == "padded" else size
            index = moved if index == "0" else f"({index}) * {pitch} + {moved}"
        value, inside = f"{self.data}[{index}]", " && ".join(tests)
        if self.boundary == "zero":
            value = f"({inside} ? {value} : 0)"
        if self.weights:
            value += f" * {self.weights}[{weight}]"
        step = f"sum += {value};"
        if self.takes_maximum:
            step = f"sum = max(sum, ({self.sum.type})({value}));"
        kernel.line(f"if ({inside}) {step}" if self.boundary == "skip" else step)


def write_staged_stencil(kernel: Kernel) -> None:
    """A block loads its tile and a halo into shared memory, then reads it, perhaps transposed."""
    choices = kernel.choices
    side, radius = choices.pick([16, 8, 32, 10]), choices.pick([1, 0, 2])
    columns, rows = choices.between(20, 100), choices.between(20, 70)
    kernel.block, kernel.grid = (
        [side, side, 1],
        [divide_up(columns, side), divide_up(rows, side), 1],
    )
    width, height = kernel.size("width", columns), kernel.size("height", rows)
    type = choices.weighted(ELEMENTS)
    data, out = _input(kernel, type, columns * rows), kernel.output(promoted(type), columns * rows)
    extent = side + 2 * radius
    kernel.line(f"__shared__ {type} tile[{extent}][{extent + choices.between(0, 1)}];")
    kernel.line(f"int x = {GLOBAL_ID.format('x')}, y = {GLOBAL_ID.format('y')};")
    with ExitStack() as loops:
        if choices.chance(0.5):
            first = f"threadIdx.y * {side} + threadIdx.x"
            head = f"for (int i = {first}; i < {extent**2}; i += {side**2})"
            loops.enter_context(kernel.braces(head))
            kernel.line(f"int ty = i / {extent}, tx = i % {extent};")
        else:
            for a in "yx":
                head = f"for (int t{a} = threadIdx.{a}; t{a} < {extent}; t{a} += blockDim.{a})"
                loops.enter_context(kernel.braces(head))
        for a in "xy":
            kernel.line(f"int p{a} = blockIdx.{a} * {side} + t{a} - {radius};")
        inside = f"px >= 0 && px < {width} && py >= 0 && py < {height}"
        kernel.line(f"tile[ty][tx] = {inside} ? {data}[py * {width} + px] : 0;")
    kernel.line("__syncthreads();")
    down, across = choices.pick([("y", "x"), ("x", "y")])
    kernel.line(f"if (x >= {width} || y >= {height}) return;")
    kernel.line(f"{promoted(type)} sum = 0;")
    for a in "yx":
        kernel.line(f"for (int d{a} = 0; d{a} <= {2 * radius}; ++d{a})")
    kernel.line(f"  sum += tile[threadIdx.{down} + dy][threadIdx.{across} + dx] * (dx + 1);")
    kernel.line(f"{out}[y * {width} + x] = sum;")
