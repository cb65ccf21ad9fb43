"""Weft picks the sizes that a launch leaves open, and never one that changes the result."""

import numpy as np
import pytest
import triton
import triton.language as tl
from weft.triton_cpu import BlockSizeError, jit

from benchmarks.triton_kernels import CASES

X = np.random.default_rng(0).standard_normal(40_000).astype(np.float32)


def tiles(meta):
    return (triton.cdiv(meta["n"], meta["BLOCK"]),)


def pick(kernel, grid, n, **options):
    return jit(kernel, **options).compile(grid, X, X, n).sizes["BLOCK"]


@pytest.mark.parametrize("name", CASES)
def test_kernel_matches_numpy_at_weft_s_sizes_and_a_gpu_s(name):
    case = CASES[name]("test")
    launch = jit(case.kernel)[case.grid]
    for sizes in {}, case.gpu_sizes:
        case.output.fill(np.nan)
        launch(*case.arguments, **sizes)
        case.check(case.output)


@triton.jit
def centre_row(out, x, n, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    row = tl.load(x + at, at < n, other=0.0)
    tl.store(out + at, row - tl.sum(row) / n, at < n)


@pytest.mark.parametrize(("n", "size"), [(3, 4), (512, 512), (513, 1024), (40_000, 65536)])
def test_a_tile_that_must_hold_a_row_does(n, size):
    assert pick(centre_row, (1,), n) == size


def test_a_row_longer_than_any_tile_is_refused():
    with pytest.raises(BlockSizeError, match="but the mask here takes 2000000"):
        pick(centre_row, (1,), 2_000_000)


@triton.jit
def copy(out, x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n), at < n)


@triton.jit
def unmasked_copy(out, x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at))


def test_tiles_with_no_mask_divide_the_data():
    assert 24_000 % pick(unmasked_copy, tiles, 24_000) == 0


def test_a_grid_that_rounds_down_loses_nothing():
    assert 24_000 % pick(copy, lambda meta: (24_000 // meta["BLOCK"],), 24_000) == 0


def test_a_fixed_grid_gets_tiles_that_cover_the_data():
    assert pick(copy, (3,), 24_000) == 8192


@triton.jit
def atomic_sum(out, x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(out, tl.sum(tl.load(x + at, at < n, other=0.0)))


@triton.jit
def striding_sum(out, x, n, BLOCK: tl.constexpr):
    total = tl.zeros([BLOCK], tl.float32)
    for start in range(tl.program_id(0) * BLOCK, n, tl.num_programs(0) * BLOCK):
        at = start + tl.arange(0, BLOCK)
        total += tl.load(x + at, at < n, other=0.0)
    tl.atomic_add(out, tl.sum(total))


@triton.jit
def persistent_sum(out, x, n, BLOCK: tl.constexpr):
    for tile in range(tl.program_id(0), tl.cdiv(n, BLOCK), 3):
        at = tile * BLOCK + tl.arange(0, BLOCK)
        tl.atomic_add(out, tl.sum(tl.load(x + at, at < n, other=0.0)))


@triton.jit
def folded_sum(out, x, n, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)[None, :]
    at = tl.arange(0, 4)[:, None] * 1667 + column
    tl.store(
        out, tl.sum(tl.load(x + at, (column < 1667) & (tl.arange(0, 4)[:, None] < 3), other=0.0))
    )


@triton.jit
def ragged_sum(out, x, n, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK % 16 == 0)
    end = n + tl.load(out).to(tl.int32)
    total = 0.0
    for start in range(0, end, BLOCK):
        at = start + tl.arange(0, BLOCK)
        total += tl.sum(tl.load(x + at, at < end, other=0.0))
    tl.store(out, total)


@pytest.mark.parametrize(
    ("kernel", "grid"),
    [
        (atomic_sum, tiles),
        (striding_sum, (3,)),
        (persistent_sum, (3,)),
        (folded_sum, (1,)),
        (ragged_sum, (1,)),
    ],
)
def test_sums_over_tiles_are_free_to_regroup(kernel, grid):
    out = np.zeros(1, np.float32)
    jit(kernel)[grid](out, np.ones(5001, np.float32), 5001)
    assert out[0] == 5001


@triton.jit
def tilewise(out, x, n, KIND: tl.constexpr, BLOCK: tl.constexpr):
    lane = tl.arange(0, BLOCK)
    at = tl.program_id(0) * BLOCK + lane
    tile = tl.load(x + at, at < n, other=0.0)
    if KIND == "partial sums":
        tl.store(out + tl.program_id(0), tl.sum(tile))
    elif KIND == "counted programs":
        tl.atomic_add(out, 1.0)
    elif KIND == "scaled by its maximum":
        tile /= tl.max(tile)
    elif KIND == "divided by the size":
        tile /= BLOCK
    elif KIND == "float constant":
        tile *= 1.0 / BLOCK
    elif KIND == "lane numbers":
        tile += lane
    elif KIND == "tile numbers":
        tile += tl.program_id(0) % 2
    elif KIND == "scanned":
        tile = tl.cumsum(tile)
    elif KIND == "gathered":
        tile = tl.gather(tile, at % 2, 0)
    elif KIND == "first tile":
        if tl.program_id(0) == 0:
            tile = -tile
    elif KIND == "looped":
        for _ in range(BLOCK):
            tile += 1
    elif KIND == "unrolled":
        for _ in tl.static_range(BLOCK):
            tile += 1
    tl.store(out + at, tile, at < n)


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("partial sums", "counts tiles"),
        ("counted programs", "repeated for each tile"),
        ("scaled by its maximum", "only some of the tiles"),
        ("divided by the size", "a size"),
        ("float constant", "made from a size"),
        ("lane numbers", "positions in different tiles"),
        ("tile numbers", "counts tiles"),
        ("scanned", "only some of the tiles"),
        ("gathered", "moves elements"),
        ("first tile", "counts tiles"),
        ("looped", "does not step through tiles"),
        ("unrolled", "code differs"),
    ],
)
def test_a_size_that_shapes_the_result_is_not_picked(kind, reason):
    with pytest.raises(BlockSizeError, match=rf"test_block_sizes.py:\d+:\d+: .*{reason}"):
        jit(tilewise).compile(tiles, X, X, 40_000, kind)


def test_the_same_kernel_with_no_such_use_is_free():
    assert jit(tilewise).compile(tiles, X, X, 40_000, "plain").sizes["BLOCK"] >= 64


def test_a_missing_constant_that_is_no_size_is_named():
    with pytest.raises(TypeError, match="needs 'KIND', which is not a size"):
        jit(tilewise).compile(tiles, X, X, 40_000, BLOCK=64)


def clear(arguments):
    arguments["out"][:] = 0


@triton.autotune([triton.Config({"BLOCK": b}, pre_hook=clear) for b in (2, 512, 65536)], key=["n"])
@triton.heuristics({"EVEN": lambda given: given["n"] % given["BLOCK"] == 0})
@triton.jit
def tuned_partial_sums(out, x, n, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tile = tl.load(x + at) if EVEN else tl.load(x + at, at < n, other=0.0)
    tl.store(out + tl.program_id(0), tl.sum(tile))


@pytest.mark.parametrize(("given", "first"), [({}, 512), ({"BLOCK": 8}, 8)])
def test_autotune_s_list_is_trusted_and_a_given_size_wins(given, first):
    out = np.ones(2000, np.float32)
    jit(tuned_partial_sums)[tiles](out, np.ones(2000, np.float32), 2000, **given)
    assert (out[0], out.sum()) == (first, 2000)


def test_more_threads_get_more_programs():
    assert 40_000 / pick(copy, tiles, 40_000, threads=64) > 32


def test_explain_gives_the_choice_and_what_bars_another(capsys):
    pick(centre_row, (1,), 781, target="riscv64", flags=["--vlen", "256"], explain=True)
    text = capsys.readouterr().err
    assert "remark: chose BLOCK=1024 for generic-rv64" in text
    assert "registers of 256 bits" in text
    assert "BLOCK=512 may change the result: the tiles hold 512 elements" in text
    assert "BLOCK=2048 would take" in text
