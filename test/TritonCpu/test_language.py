"""Triton's language, from its own front end to results on the CPU."""

import numpy as np
import pytest
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.language.extra import libdevice
from weft.triton_cpu import CompileError, LaunchError, _native, jit

N = 64
X = np.random.default_rng(0).standard_normal(N).astype(np.float32) * 3
I = np.random.default_rng(1).integers(-(2**31), 2**31, N).astype(np.int32)  # noqa: E741


def run(kernel, *inputs, shape=N, dtype=np.float32, grid=(1,), **constants):
    out = np.zeros(shape, dtype)
    jit(kernel)[grid](out, *inputs, **constants)
    return out


@triton.jit(noinline=True)
def collatz_step(n):
    if n % 2 == 0:
        return n // 2
    return 3 * n + 1


@triton.jit
def early_returns(out, limit):
    n = tl.program_id(0)
    if n >= limit:
        return
    if n % 3 == 0:
        if n % 2 == 0:
            return
        n += 100
    if n % 5 == 0:
        if n % 4 == 0:
            tl.store(out + tl.program_id(0), -1)
            return
        n += 1000
    tl.store(out + tl.program_id(0), collatz_step(n))


def test_returns_and_calls_keep_their_paths():
    def model(n):
        if n >= 50 or n % 6 == 0:
            return 0
        n += 100 * (n % 3 == 0)
        if n % 20 == 0:
            return -1
        n += 1000 * (n % 5 == 0)
        return 3 * n + 1 if n % 2 else n // 2

    assert list(run(early_returns, 50, dtype=np.int32, grid=(N,))) == [model(n) for n in range(N)]


@triton.jit
def leaky(x):
    if x > 0:
        return x
    return x / 4


@triton.jit
def larger_magnitude(a, b):
    result = b
    if tl.abs(a) > tl.abs(b):
        result = a
    return result


@triton.jit
def values(out, x_in: tl.const):
    tl.assume(tl.program_id(0) >= 0)
    at = tl.arange(0, 64)
    x = tl.load(x_in + at, cache_modifier=".cg", eviction_policy="evict_last")
    holed = tl.where(at == 3, float("nan"), x)
    tl.store(out + at, tl.clamp(holed, -1.0, 2.0), cache_modifier=".cs")
    tl.store(out + 64 + at, tl.clamp(holed, -1.0, 2.0, tl.PropagateNan.ALL))
    tl.debug_barrier()
    tl.store(out + 128 + at, tl.div_rn(tl.sqrt_rn(tl.abs(x)), x))
    tl.store(out + 192 + at, tl.map_elementwise(leaky, x))
    tl.store(out + 256 + at, tl.reduce(x, 0, larger_magnitude) + tl.argmax(x, 0))
    tl.store(out + 320 + at, tl.sort(x))
    tl.store(out + 384 + at, tl.gather(x, (at * 7) % 64, 0))
    even, odd = tl.split(tl.reshape(x, 32, 2))
    tl.store(out + 448 + at, tl.cat(odd, even, can_reorder=True))
    tl.store(out + 512 + at, tl.interleave(odd, even))
    tl.store(out + 576 + at, tl.flip(x, 0) + tl.load(x_in + 5 + tl.arange(0, 1)).item())
    tl.store(out + 640 + at, x.to(tl.bfloat16, fp_downcast_rounding="rtz").to(tl.float32))
    tl.store(out + 704 + at, tl.fdiv(x, 4.0))


def test_rare_ops_match_numpy():
    holed = np.where(np.arange(N) == 3, np.nan, X)
    expected = [
        np.fmin(np.fmax(holed, -1), 2),
        np.clip(holed, -1, 2),
        np.sqrt(abs(X)) / X,
        np.where(X > 0, X, X / 4),
        np.full(N, X[abs(X).argmax()] + np.float32(X.argmax())),
        np.sort(X),
        X[np.arange(N) * 7 % N],
        np.concatenate([X[1::2], X[::2]]),
        X.reshape(-1, 2)[:, ::-1].ravel(),
        X[::-1] + X[5],
        (X.view(np.uint32) & 0xFFFF0000).view(np.float32),
        X / 4,
    ]
    np.testing.assert_array_equal(run(values, X, shape=(12, N)), expected)


@triton.jit
def library(out, x_in, i_in):
    at = tl.arange(0, 64)
    x, i = tl.load(x_in + at), tl.load(i_in + at)
    odd = tl.where(at % 3 == 0, float("nan"), tl.where(at % 3 == 1, -float("inf"), x))
    tl.store(out + at, libdevice.isnan(odd) + 2 * libdevice.isinf(odd) + 4 * libdevice.finitef(odd))
    tl.store(out + 64 + at, libdevice.llrint(x) + 100 * libdevice.float2int_rd(x))
    tl.store(out + 128 + at, libdevice.mulhi(i, i ^ 12345))
    tl.store(out + 192 + at, libdevice.popc(i) + 100 * libdevice.ffs(i) + libdevice.signbit(x))
    tl.store(out + 256 + at, libdevice.ldexp(x, at - 20))
    tl.store(out + 320 + at, libdevice.pow(x, at % 5 - 2))
    tl.store(out + 384 + at, libdevice.tanh(x) + tl.erf(x * 0) + libdevice.saturatef(x))
    tl.store(out + 448 + at, libdevice.float_as_int(libdevice.div_rz(x, 3.0)))


def test_libdevice_matches_numpy():
    at, wide = np.arange(N), I.astype(np.int64)
    third = X / np.float32(3)
    expected = [
        np.array([1, 2, 4])[at % 3],
        np.rint(X) + 100 * np.floor(X),
        wide * (wide ^ 12345) >> 32,
        np.bitwise_count(I.view(np.uint32)) + 100 * np.log2(2 * (wide & -wide)) + (X < 0),
        np.ldexp(X, at - 20),
        X.astype(np.float64) ** (at % 5 - 2),
        np.tanh(X) + np.clip(X, 0, 1),
        third.view(np.int32) - (abs(third.astype(np.float64) * 3) > abs(X)),
    ]
    out = run(library, X, I, shape=(8, N), dtype=np.float64)
    np.testing.assert_allclose(out[5:7], expected[5:7], rtol=1e-6)
    np.testing.assert_array_equal(out[[0, 1, 2, 3, 4, 7]], [*expected[:5], expected[7]])


@triton.jit
def decode(out, codes, KIND: tl.constexpr):
    at = tl.arange(0, 256)
    tl.store(out + at, tl.load(codes.to(tl.pointer_type(KIND)) + at).to(tl.float32))


@triton.jit
def encode(out, x, KIND: tl.constexpr):
    at = tl.arange(0, 1024)
    tl.store(out.to(tl.pointer_type(KIND)) + at, tl.load(x + at).to(KIND))


@pytest.mark.parametrize(
    ("kind", "fraction_bits", "bias", "finite"),
    [(tl.float8e5, 2, 15, 124), (tl.float8e4nv, 3, 7, 127)],
)
def test_8_bit_floats_round_to_even_and_saturate(kind, fraction_bits, bias, finite):
    exponent, fraction = np.divmod(np.arange(finite), 1 << fraction_bits)
    numbers = (fraction / (1 << fraction_bits) + (exponent > 0)) * 2.0 ** (exponent.clip(1) - bias)
    decoded = run(decode, np.arange(256, dtype=np.uint8), shape=256, KIND=kind)
    np.testing.assert_array_equal(decoded.reshape(2, 128)[:, :finite], [numbers, -numbers])
    assert np.isnan(decoded[127])
    assert not np.isfinite(decoded[finite])

    lower = np.arange(finite - 1)
    ties = (numbers[:-1] + numbers[1:]) / 2
    x = np.concatenate([ties * 0.999, ties, -ties * 1.001, [1e9, np.nan]])
    codes = np.concatenate([lower, lower + lower % 2, lower + 129, [finite - 1, 127]])
    out = run(encode, np.resize(x, 1024).astype(np.float32), shape=1024, dtype=np.uint8, KIND=kind)
    np.testing.assert_array_equal(out, np.resize(codes, 1024))


@triton.jit
def histograms(out, i_in):
    at = tl.arange(0, 64)
    total = tl.zeros([8], tl.int32)
    for shift in range(3):
        total += tl.histogram((tl.load(i_in + at) >> shift) & 7, 8, mask=at < 50)
    tl.store(out + tl.arange(0, 8), total)


def test_histogram_counts_active_lanes():
    expected = sum(np.bincount(I[:50] >> shift & 7, minlength=8) for shift in range(3))
    np.testing.assert_array_equal(run(histograms, I, shape=8, dtype=np.int32), expected)


@triton.jit
def walks(out, x, trips):
    at = tl.arange(0, 4)
    even, growing, total = x + at, x + at, tl.zeros([4], tl.float32)
    for trip in range(2, trips, 3):
        total += tl.load(even) + 10 * tl.load(growing)
        even += 5
        growing += trip
    while tl.sum(tl.load(even)) < 150:
        even += 2
    tl.store(out + at, total + 1000 * tl.load(even) + 100 * tl.load(growing))


@pytest.mark.parametrize("trips", [0, 3, 13])
def test_loops_move_their_pointers(trips):
    even, growing, total = np.arange(4), np.arange(4), 0
    for trip in range(2, trips, 3):
        total += even + 10 * growing
        even, growing = even + 5, growing + trip
    while even.sum() < 150:
        even += 2
    out = run(walks, np.arange(N, dtype=np.float32), trips, shape=4)
    np.testing.assert_array_equal(out, total + 1000 * even + 100 * growing)


@triton.jit
def descriptors(out, x, rows, columns):
    source = tl.make_tensor_descriptor(x, [rows, columns], [columns, 1], [8, 8])
    target = tl.make_tensor_descriptor(out, [8, 12], [12, 1], [8, 8])
    target.store([0, 8], source.load([-2, 4]) + 1)


def expect_shifted_tile(out):
    expected = np.zeros((8, 12), np.float32)
    expected[:, 8:] = 1
    expected[2:7, 8:] += X.reshape(8, 8)[:5, 4:]
    np.testing.assert_array_equal(out, expected)


def test_descriptors_pad_and_clip():
    expect_shifted_tile(run(descriptors, X, 5, 8, shape=(8, 12)))


@pytest.mark.parametrize("stage", ["source", "ttir"])
def test_triton_s_own_files_compile(stage, tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    signature = {"out": "*fp32", "x": "*fp32", "rows": "i32", "columns": "i32"}
    source = triton.compiler.ASTSource(descriptors, signature)
    text = triton.compile(source, target=GPUTarget("cuda", 90, 32)).asm[stage]
    assert "tt.descriptor_load" in text
    code = _native.run_weft("compile", "kernel.ttir", text, ["--emit", "so"])
    out = np.zeros((8, 12), np.float32)
    _native.LoadedKernel("", code).run([out.ctypes.data, X.ctypes.data, 5, 8], (1, 1, 1))
    expect_shifted_tile(out)


@triton.jit
def block_pointers(out, x):
    source = tl.make_block_ptr(x, (7, 8), (8, 1), (0, 0), (2, 8), (1, 0))
    total = tl.zeros([2, 8], tl.float32)
    for _ in range(4):
        total += tl.load(source, boundary_check=(0,), padding_option="zero")
        source = tl.advance(source, (2, 0))
    tl.store(out + tl.arange(0, 8), tl.sum(total, 0))


@pytest.mark.skipif(not triton.__version__.startswith("3.6"), reason="later Tritons dropped them")
def test_block_pointers_advance():
    out = run(block_pointers, X, shape=8)
    np.testing.assert_allclose(out, X.reshape(8, 8)[:7].sum(axis=0), atol=1e-5)


@triton.jit
def fused(out, x):
    value = tl.load(x)
    tl.store(out, value * value - 1)
    tl.store(out + 1, libdevice.mul_rn(value, value) - 1)


def test_products_fuse_only_where_triton_would():
    x = np.array([1 + 2**-13], np.float32)
    assert list(run(fused, x, shape=2)) == [2**-12 + 2**-26, 2**-12]
    assert list(run(fused, x, shape=2, enable_fp_fusion=False)) == [2**-12, 2**-12]


@triton.jit
def reports(out, limit):
    at = tl.arange(0, 2)
    tl.device_print("100% x", at - 1, at * 0.5)
    tl.device_assert(at < limit, "too far")
    tl.store(out + at, 1.0)


def test_print_and_assert_name_their_lanes(capfd):
    assert list(run(reports, 2, shape=2, debug=True)) == [1, 1]
    assert capfd.readouterr().out.splitlines() == [
        "pid (0, 0, 0) idx (0) 100% x: (operand 0) -1",
        "pid (0, 0, 0) idx (1) 100% x: (operand 0) 0",
        "pid (0, 0, 0) idx (0) 100% x: (operand 1) 0.000000",
        "pid (0, 0, 0) idx (1) 100% x: (operand 1) 0.500000",
    ]
    with pytest.raises(LaunchError, match="assertion"):
        run(reports, 0, shape=2, debug=True)
    line = capfd.readouterr().err.splitlines()[1]
    assert line.startswith(f"pid (0, 0, 0) idx (1) {__file__}:")
    assert line.endswith("assertion failed: too far")


@triton.jit
def assembly(out):
    tl.store(out, tl.inline_asm_elementwise("mov.u32 $0, %smid;", "=r", [], tl.int32, False, 1))


def test_unsupported_op_is_an_error_at_its_line_of_python():
    line = assembly.fn.__code__.co_firstlineno + 2
    with pytest.raises(CompileError, match=rf"test_language.py:{line}:\d+: error: 'tt.elementwise"):
        run(assembly)
