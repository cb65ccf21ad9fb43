"""Kernels in which each thread runs a nest of two loops over vectors of its own, as in a
triangular solve. Trips of the outer loop may or may not depend on each other."""

from ..kernel import Kernel
from ..scalars import F32, U32
from .domains import Domain


def write_nest(kernel: Kernel) -> None:
    choices = kernel.choices
    size = choices.pick([16, 9, 24, 32, 37, 64])
    domain = Domain(kernel, False, 300)
    n, type = kernel.size("n", size), choices.pick([F32, U32])
    count = domain.points * (size + 1)
    matrix, given = kernel.input(type, size * size, (-1, 1)), kernel.input(type, count)
    is_aliased = choices.chance(0.15)
    out = kernel.output(type, count, is_aliased=is_aliased)
    written = kernel.alias(out) if is_aliased else out
    own = choices.pick([f"x * ({n} + 1) + {{}}", f"({{}}) * {domain.width} + x"]).format

    outer = [
        (f"i = 0; i < {n}; ++i", 6),
        (f"i = {n} - 1; i >= 0; --i", 2),
        (f"i = 1; i < {n}; i += 2", 1),
    ]
    inner = [
        (f"j = 0; j < {n}; ++j", 4),
        ("j = 0; j < i; ++j", 5),
        ("j = 0; j <= i; ++j", 2),
        (f"j = i + 1; j < {n}; ++j", 3),
        (f"j = i; j < {n}; ++j", 1),
        ("j = i - 1; j >= 0; --j", 1),
        (f"j = 0; j < {n} - i; ++j", 1),
        ("j = i / 2; j < i; ++j", 0.5),
    ]
    with domain.body(), kernel.braces(f"for (int {choices.weighted(outer)})"):
        in_memory = choices.chance(0.2)
        total = f"{out}[{own('i')}]" if in_memory else "sum"
        if not in_memory:
            kernel.line(f"{type} sum = {choices.pick([given, out])}[{own('i')}];")
        with kernel.braces(f"for (int {choices.weighted(inner)})"):
            entry = choices.weighted([(f"i * {n} + j", 5), (f"j * {n} + i", 2), ("j", 1)])
            element = choices.weighted([("j", 8), ("j + 1", 1), (f"{n} - 1 - j", 1)])
            # The matrix holds -1, 0 and 1, so the product is exact.
            term = f"{matrix}[{entry}] * {choices.pick([out, given, out])}[{own(element)}]"
            kernel.line(f"{total} {choices.pick(['-=', '+='])} {term};")
            if choices.chance(0.1):
                kernel.line(f"{written}[{own('j')}] += {given}[{own('i')}];")
        if not in_memory:
            place = choices.weighted([("i", 8), ("i + 1", 1), (f"{n} - 1 - i", 1), ("0", 0.5)])
            kernel.line(f"{written}[{own(place)}] = sum{choices.pick(['', ' / 2'])};")
