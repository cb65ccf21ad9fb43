# RUN: %{trace} %s
"""The ops that are more than one instruction, and `tt.dot`."""

import itertools
import math
import struct

from tracer import check

EDGES = [0, 1, -1, 2, 3, 7, -7, 49, 1000003, 2**31 - 1, 2**31 - 2, -(2**31) + 1, 3 * 715827882, 98]


@check
def integer_division_is_exact(k):
    pairs = [(x, y) for x in EDGES for y in EDGES if y]
    for element in ("i32", "i64"):
        x = k.input(element, itertools.cycle(x for x, _ in pairs), 256)
        y = k.input(element, itertools.cycle(y for _, y in pairs), 256)
        for name in ("divsi", "remsi", "divui", "remui"):
            k.expect(k.op(name, x, y))
            k.expect(k.op(name, x, k.input(element, [-49 if name.endswith("si") else 49])))


@check
def division_by_zero_does_not_trap(k):
    for element in ("i32", "i64"):
        x, y = k.input(element, range(64), 64), k.input(element, itertools.cycle([0, 3]), 64)
        quotient = k.emit(
            f"arith.divsi {x.name}, {y.name} : $", x.shape, element, lambda i: i[0] // 3
        )
        k.expect(k.select(k.less(k.like(0, y), y), quotient, 0))


def halves():
    """Every exponent, with the fractions at its ends."""
    patterns = [sign | exponent << 10 | fraction for sign in (0, 0x8000) for exponent in range(31)
                for fraction in (0, 1, 2, 1023)]  # fmt: skip
    return [struct.unpack("e", struct.pack("H", bits))[0] for bits in patterns] + [math.inf]


@check
def half_converts_with_one_rounding(k):
    k.expect(k.cast("extf", k.input("f16", itertools.cycle(halves()), 256), "f32"))
    for element, nudge in (("f32", 2**-22), ("f64", 2**-40)):
        ties = [
            x + math.copysign(max(2**-25, 2 ** (math.frexp(x)[1] - 12) * (x != 0)), x)
            for x in halves()
        ]
        near = [x * scale for x in ties for scale in (1 - nudge, 1, 1 + nudge)]
        k.expect(k.cast("truncf", k.input(element, itertools.cycle(near), 1024), "f16"))


@check
def half_arithmetic_rounds_after_each_op(k):
    x = k.input("f16", (1 + i / 61 for i in itertools.count()), 128)
    k.expect(k.op("divf", k.op("addf", k.op("mulf", x, x), x), 3.0))


@check
def bfloat16_rounds_to_nearest_even(k):
    rounded = {1 + 2**-8: 1, 1 + 3 * 2**-8: 1 + 2**-6, 1 + 2**-8 + 2**-20: 1 + 2**-7,
               -3.4e38: -math.inf, 2**-133: 2**-133, 2**-134: 0}  # fmt: skip
    for element in ("f32", "f64"):
        if element == "f64":
            rounded[1 + 2**-8 + 2**-40] = 1 + 2**-7
        x, wanted = (
            k.input(element, itertools.cycle(rounded), 32),
            itertools.cycle(rounded.values()),
        )
        k.lines.append(f"%narrow_{element} = arith.truncf {x.name} : {x.type} to tensor<32xbf16>")
        text = f"arith.extf %narrow_{element} : tensor<32xbf16> to $"
        k.expect(k.emit(text, x.shape, "f32", lambda _, wanted=wanted: next(wanted)))


@check
def math_calls_the_library(k):
    x = k.input("f32", range(-64, 64), 128)
    k.expect(k.emit(f"math.exp2 {x.name} : $", x.shape, "f32", lambda i: 2 ** x.at[i]))
    five = k.like(5.0, x)
    text = (
        f'tt.extern_elementwise {x.name}, {five.name} {{libname = "", libpath = "", pure = true, '
        'symbol = "__nv_remainderf"} : ($, $) -> $'
    )
    k.expect(k.emit(text, x.shape, "f32", lambda i: math.remainder(x.at[i], 5)))


def small(period):
    return (i % period - 3 for i in itertools.count())


@check
def matrix_products(k):
    for batch, m, n, depth, factor, total in [
        ((), 16, 128, 8, "f32", "f32"),
        ((), 32, 1, 16, "f64", "f64"),
        ((), 2, 4, 1, "f16", "f16"),
        ((2,), 16, 16, 4, "f16", "f32"),
        ((), 16, 16, 16, "i8", "i32"),
    ]:
        a, b = (
            k.input(factor, small(7), *batch, m, depth),
            k.input(factor, small(11), *batch, depth, n),
        )
        k.expect(k.dot(a, b, k.input(total, small(5), *batch, m, n)))


@check
def product_accumulates_in_place_unless_it_reads_other_elements(k):
    a = k.input("f32", small(7), 32, 32)
    k.expect(*k.repeat(3, [a], lambda _, c: [k.dot(a, a, c)]))
    k.expect(*k.repeat(3, [a], lambda _, c: [k.dot(a, a, k.trans(c, 1, 0))]))
    k.expect(*k.repeat(2, [a], lambda _, c: [k.dot(c, a, c)]))
