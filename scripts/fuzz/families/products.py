"""Matrix products, plain or staged in shared memory, and loops that only look like them."""

from contextlib import ExitStack

from ..kernel import Buffer, Kernel
from ..scalars import F16, F32, F64, I32, Scalar, Value, anything
from .domains import GLOBAL_ID, LAUNCHES, Domain, divide_up

FACTORS = [(F32, 10), (F64, 2), (F16, 2), (I32, 1)]
DEPTHS = [16, 5, 32, 33, 48, 64, 70, 100, 128, 150]
MAX_TERMS = 5_000_000


def _factor(kernel: Kernel, type: Scalar, count: int) -> Buffer:
    # Sums of halves may be reordered, so they must be exact.
    return kernel.input(type, count, {F16: (-4, 4), I32: (-100, 100)}.get(type))


def _read(buffer: Buffer, index: str) -> str:
    return (
        f"__half2float({buffer}[{index}])" if buffer.element.type == F16 else f"{buffer}[{index}]"
    )


def write_product(kernel: Kernel) -> None:
    choices = kernel.choices
    steps, type = choices.pick(DEPTHS), choices.weighted(FACTORS)
    domain = Domain(kernel, True, MAX_TERMS // steps)
    depth = kernel.size("depth", steps, domain.type)
    total = F32 if type == F16 else type

    def factor(own: str, size: Value, count: int) -> str:
        buffer = _factor(kernel, type, (count + 1) * (2 * steps + 1) + domain.points)
        indices = [
            (f"{own} * {depth} + k", 8),
            (f"k * {size} + {own}", 8),
            (f"{own} * ({depth} + 1) + k + 1", 1),
            (f"{own} * 2 * {depth} + 2 * k", 0.5),
            (f"{own} + k", 0.5),
            (f"{own} / 2 * {depth} + k", 0.5),
            (f"{domain.own} + k", 0.5),
            ("k", 0.4),
            (own, 0.4),
        ]
        text = _read(buffer, choices.weighted(indices))
        forms = [(text, 12), (f"({text} * 2)", 1), (f"max({text}, ({total})0)", 1)]
        return choices.weighted([*forms, (f"(k <= {own} ? {text} : 0)", 1), (f"-{text}", 0.5)])

    with domain.body() as expressions:
        out = kernel.output(total, domain.points, (-4, 4) if type in (F16, I32) else None)
        place = out.at(choices.weighted([(domain.own, 4), (domain.transposed, 1)]))
        in_memory = choices.chance(0.2)
        sums = [place.text] if in_memory else ["sum", "other"][: 1 + choices.chance(0.2)]
        for name in [] if in_memory else sums:
            kernel.line(
                f"{total} {name} = {choices.weighted([('0', 5), (place.text, 1), ('3', 1)])};"
            )
        if in_memory and choices.chance(0.5):
            kernel.line(f"{place} {choices.pick(['= 0', '*= 2'])};")
        ranges = [
            (f"k = 0; k < {depth}; ++k", 14),
            (f"k = 0; k < {depth} && k <= y; ++k", 1),
            (f"k = 0; k < min(x, {depth}); ++k", 1),
            (f"k = y; k < {depth}; ++k", 1),
            (f"k = min(x, y); k < {depth}; ++k", 0.5),
            (f"k = 1; k < {depth}; k += 2", 1),
            (f"k = 3; k <= {depth} - 1; ++k", 1),
            (f"k = {depth}; k-- > 0;", 1),
        ]
        with kernel.braces(f"for ({domain.type} {choices.weighted(ranges)})"):
            for name in sums:
                a, b = (
                    factor("y", domain.height, domain.rows),
                    factor("x", domain.width, domain.columns),
                )
                forms = [
                    (f"{name} += {a} * {b};", 14),
                    (f"{name} -= {b} * {a};", 2),
                    (f"if (k % 3 != 1) {name} += {a} * {b};", 1),
                    (f"if (k < x) {name} += {a} * {b};", 1),
                    (f"if ({a} > 0) {name} += {a} * {b};", 1),
                    (f"{name} += {a} * {b} + 1;", 0.5),
                    (f"{name} = {a} * {b} - {name};", 0.5),
                    (f"{name} += {a} * {b}; {name} += {a} * {a};", 0.7),
                    (f"{name} += {a} * {b}; if ({name} > 900) break;", 0.5),
                ]
                kernel.line(choices.weighted(forms))
        if not in_memory:
            for name in sums:
                expressions.add(anything(name, total))
            extra = f" + ({total})({expressions.of(total, 2)} > 1)" if choices.chance(0.3) else ""
            guard = choices.weighted([("", 8), ("if (x <= y) ", 1)])
            kernel.line(
                f"{guard}{place} {choices.pick(['=', '=', '+='])} {' - '.join(sums)}{extra};"
            )


def write_staged_product(kernel: Kernel) -> None:
    choices = kernel.choices
    side, type = choices.pick([16, 8, 32, 16, 12]), choices.weighted(FACTORS)
    is_exact = choices.chance(0.35)
    sizes = [choices.between(20, 150), choices.between(20, 150), choices.pick(DEPTHS)]
    columns, rows, steps = (divide_up(size, side) * side if is_exact else size for size in sizes)
    kernel.block, kernel.grid = (
        [side, side, 1],
        [divide_up(columns, side), divide_up(rows, side), 1],
    )
    width, height = kernel.size("width", columns), kernel.size("height", rows)
    depth = kernel.size("depth", steps)
    # The oracle pays for every thread that reaches a barrier.
    if not is_exact and steps <= 2 * side:
        threads = min(choices.weighted(LAUNCHES), 1 << 18)
        kernel.grid[0] = max(kernel.grid[0], divide_up(threads, side * side * kernel.grid[1]))
    total = F32 if type == F16 else type
    a, b = _factor(kernel, type, rows * steps), _factor(kernel, type, steps * columns)
    out = kernel.output(total, rows * columns)

    pitch = side + choices.between(0, 1)
    kernel.line(f"__shared__ {total} left[{side}][{pitch}], right[{side}][{pitch}];")
    kernel.line("int tx = threadIdx.x, ty = threadIdx.y;")
    kernel.line(f"int x = {GLOBAL_ID.format('x')}, y = {GLOBAL_ID.format('y')};")
    kernel.line(f"{total} sum = 0;")
    head, start = choices.pick(
        [
            (f"int s = 0; s < {depth}; s += {side}", "s"),
            (f"int s = 0; s < ({depth} + {side - 1}) / {side}; ++s", f"s * {side}"),
        ]
    )
    with kernel.braces(f"for ({head})"), ExitStack() as inner:
        is_transposed = choices.chance(0.2)
        tiles = [
            (
                "left[tx][ty]" if is_transposed else "left[ty][tx]",
                a,
                "y",
                height,
                f"{start} + tx",
                depth,
            ),
            ("right[ty][tx]", b, f"{start} + ty", depth, "x", width),
        ]
        for cell, buffer, row, row_limit, column, column_limit in tiles:
            value = _read(buffer, f"({row}) * {column_limit} + {column}")
            test = f"{row} < {row_limit} && {column} < {column_limit}"
            padding = choices.weighted([(0, 6), (1, 1)])
            forms = [
                f"{cell} = {test} ? {value} : {padding};",
                f"if ({test}) {cell} = {value}; else {cell} = {padding};",
                f"{cell} = {padding}; if ({test}) {cell} = {value};",
            ]
            kernel.line(f"{cell} = {value};" if is_exact else choices.pick(forms))
        kernel.line("__syncthreads();")
        if choices.chance(0.1):
            kernel.line(choices.pick(["if (tx == 1) left[ty][0] = 2;", "left[ty][tx] *= 2;"]))
            kernel.line("__syncthreads();")
        limits = [
            (f"k < {side}", 8),
            (f"k < {side - 1}", 1),
            (f"k < {side} && {start} + k < {depth}", 1),
        ]
        inner.enter_context(kernel.braces(f"for (int k = 0; {choices.weighted(limits)}; ++k)"))
        left = "left[k][ty]" if is_transposed != choices.chance(0.08) else "left[ty][k]"
        rights = [("right[k][tx]", 12), ("right[tx][k]", 1), (f"right[k][{side - 1} - tx]", 1)]
        kernel.line(f"sum += {left} * {choices.weighted(rights)};")
        inner.close()
        kernel.line("__syncthreads();")
    guard = "" if is_exact else f"if (x < {width} && y < {height}) "
    kernel.line(f"{guard}{out}[y * {width} + x] = sum;")
