# RUN: %{trace} %s
"""Each form of address reads and writes its active lanes, and touches nothing else."""

import itertools
import random

from tracer import Kernel, check, run


def copy(k, element, size, offsets, mask=None):
    loaded = k.load(k.array(element, range(size)), offsets, mask)
    k.expect(loaded)
    k.store(k.array(element, [-1] * size), offsets, loaded, mask)


def noise(limit):
    generator = random.Random(limit)
    return (generator.randrange(limit) for _ in itertools.count())


@check
def masked_tail_ends_at_a_page_boundary(k):
    for element, lanes in [("i8", 256), ("f16", 128), ("f32", 1024), ("f64", 16), ("i32", 2)]:
        size = lanes - lanes // 3
        offsets = k.indices(lanes)
        copy(k, element, size, offsets, k.less(offsets, k.input("i32", [size])))


@check
def constant_strides(k):
    lanes = k.indices(128)
    mask = k.less(lanes, k.input("i32", [77]))
    for stride in (2, 3, 33):
        copy(k, "f32", 76 * stride + 1, k.op("muli", lanes, stride), mask)
    copy(k, "i16", 127 * 3 + 1, k.op("muli", lanes, 3))
    copy(k, "i32", 77, k.op("addi", k.op("muli", lanes, -1), 76), mask)
    copy(k, "i32", 128, k.op("xori", lanes, 5), mask)


@check
def stores_to_the_fields_of_a_struct(k):
    lanes = k.indices(128)
    mask = k.less(lanes, k.input("i32", [77]))
    # The last two skip a field, and repeat one.
    for fields in [(0, 1), (2, 0, 1), (0, 1, 2, 3), (0, 2, 4), (0, 1, 1)]:
        array = k.array("i32", [-1] * (76 * len(fields) + max(fields) + 1))
        values = [k.op("addi", lanes, 1000 * number) for number in range(len(fields))]
        offsets = k.op("muli", lanes, len(fields))
        k.store_fields(array, offsets, zip(fields, values, strict=True), mask)


@check
def lanes_share_elements(k):
    lanes = k.indices(128)
    mask = k.less(k.input("i32", noise(3), 128), 1)
    for name, operand in [("shrui", 1), ("andi", 3), ("divsi", 32), ("muli", 0)]:
        offsets = k.op(name, lanes, operand)
        copy(k, "i32", max(offsets.at.values()) + 1, offsets, mask)


@check
def rows_with_a_stride_known_at_run_time(k):
    for rows, columns in [(16, 16), (4, 64), (32, 4), (64, 2)]:
        row, column = k.indices(rows, 1), k.broadcast(k.indices(1, columns), rows, columns)
        offsets = k.op("addi", column, k.op("muli", row, k.input("i32", [70])))
        copy(k, "f32", 70 * (rows - 1) + columns - 1, offsets, k.less(column, columns - 1))


@check
def index_wraps_in_an_inactive_lane_before_it_is_extended(k):
    lanes = k.op("addi", k.indices(128), k.input("i32", [-1]))
    copy(k, "i32", 127, k.cast("extui", lanes, "i64"), k.less(k.like(-1, lanes), lanes))


@check
def narrow_index_wraps_between_active_lanes(k):
    lanes = k.cast("trunci", k.op("addi", k.indices(128), k.input("i32", [200])), "i8")
    copy(k, "i32", 256, k.cast("extui", lanes, "i32"))
    copy(k, "i32", 256, k.op("addi", k.cast("extsi", k.op("addi", lanes, -100), "i32"), 128))


@check
def offsets_are_loaded(k):
    mask = k.less(k.input("i32", noise(4), 128), 3)
    almost_consecutive = [5 if lane == 70 else lane for lane in range(128)]
    for offsets in (range(128), [9] * 128, almost_consecutive, noise(128)):
        copy(k, "i32", 128, k.input("i32", offsets, 128), mask)


@check
def inactive_addresses_are_wild(k):
    never = k.less(k.input("i32", [1]), 0)
    for stride in (0, 1, 100):
        offsets = k.op("addi", k.op("muli", k.indices(128), stride), 1 << 30)
        copy(k, "f32", 1, offsets, k.broadcast(never, 128))
    copy(k, "f32", 1, k.constant(1 << 30), never)


@check
def wide_access_splits_into_fields(k):
    for lanes in (16, 256):
        offsets = k.indices(lanes, 4)
        mask = k.broadcast(k.less(k.indices(lanes, 1), lanes - 3), lanes, 4)
        quads = k.load(k.array("f32", range(4 * lanes - 12)), offsets, mask)
        (x, z), (y, w) = map(k.split, k.split(k.reshape(quads, lanes, 2, 2)))
        turned = k.join(k.join(k.op("addf", w, x), y), k.join(z, x))
        k.store(k.array("f32", [0] * (4 * lanes - 12)), offsets, k.reshape(turned, lanes, 4), mask)


@check
def offsets_come_in_a_few_runs(k):
    lanes = k.indices(256)
    offsets = k.op("addi", k.op("muli", k.op("divui", lanes, 36), 50), k.op("remui", lanes, 36))
    copy(k, "f32", 354, offsets, k.less(k.input("i32", noise(5), 256), 4))


@check
def fields_of_a_large_struct(k):
    for element, lanes in [("i32", 64), ("i16", 256)]:
        fields = k.broadcast(k.indices(1, 2), lanes, 2)
        offsets = k.op("addi", fields, k.op("muli", k.indices(lanes, 1), 8))
        mask = k.broadcast(k.less(k.indices(lanes, 1), k.input("i32", [lanes - 1])), lanes, 2)
        x, y = k.split(k.load(k.array(element, range(8 * lanes - 14)), offsets, mask))
        k.store(k.array(element, [0] * (8 * lanes - 14)), offsets, k.join(y, x), mask)


@check
def bounds_checks_of_full_and_partial_tiles(k):
    lanes, source = k.indices(128), k.array("i32", range(300))

    def trip(index, total):
        offsets = k.op("addi", lanes, k.op("muli", index, 100))
        offsets = k.op("addi", offsets, -3)
        mask = k.op("andi", k.less(k.like(-1, offsets), offsets), k.less(offsets, 300))
        return [k.op("addi", total, k.load(source, offsets, mask))]

    k.expect(*k.repeat(4, [lanes], trip))


@check
def bounds_check_passes_at_both_ends_of_a_tile_that_wraps(k):
    lanes = k.indices(128)
    mask = k.less(k.op("addi", lanes, k.input("i32", [2**31 - 9])), 0)
    copy(k, "i32", 128, lanes, mask)


@check
def long_tile_is_full_or_cut_in_any_part(k):
    lanes = k.indices(8192)
    for first, end in [(0, 8192), (0, 8191), (1500, 8192)]:
        starts = k.less(k.like(k.input("i32", [first - 1]), lanes), lanes)
        mask = k.op("andi", starts, k.less(lanes, k.input("i32", [end])))
        # A loop gives each case a test of its own.
        k.expect(*k.repeat(1, [lanes], lambda *_, end=end, mask=mask: [
            k.load(k.array("i32", range(end)), lanes, mask)
        ]))  # fmt: skip


@check
def sums_pass_between_full_and_masked_strips(k):
    row, column = k.indices(8, 1), k.indices(1, 128)
    mask = k.broadcast(k.less(column, k.input("i32", [75])), 8, 128)
    mask = k.op("andi", mask, k.less(row, k.input("i32", [7])))
    x = k.load(k.array("i32", range(6 * 128 + 75)), k.indices(8, 128), mask)
    for axis in (0, 1):
        k.expect(k.reduce("addi", x, axis))
        k.expect(k.scan("addi", x, axis))


@check
def full_strip_says_nothing_of_its_mask_elsewhere(k):
    lanes = k.indices(32, 32)
    mask = k.less(lanes, k.input("i32", [500]))
    x = k.load(k.array("i32", range(500)), lanes, mask)
    k.expect(k.select(k.trans(mask, 1, 0), x, -1))


@check
def matrix_is_stored_by_columns(k):
    for element, rows, columns in [("f32", 32, 16), ("i16", 8, 64), ("f64", 16, 16)]:
        row, column = k.indices(rows, 1), k.indices(1, columns)
        offsets = k.broadcast(k.op("muli", column, k.input("i32", [40])), rows, columns)
        mask = k.broadcast(k.less(row, rows - 1), rows, columns)
        copy(k, element, 40 * (columns - 1) + rows - 1, k.op("addi", offsets, row), mask)


@check
def each_lane_walks_its_own_row(k):
    for lanes, trips in [(32, 37), (128, 16)]:
        starts = k.op("muli", k.indices(lanes), k.input("i32", [trips]))
        lengths = k.input("i32", noise(trips + 1), lanes)
        size = trips * (lanes - 1) + max(lengths.at[lanes - 1,], 1)
        source, sums = k.array("i32", range(size)), k.array("i32", [0] * size)

        def trip(index, total, starts=starts, lengths=lengths, source=source, sums=sums):
            offsets, mask = k.op("addi", starts, index), k.less(k.like(index, lengths), lengths)
            total = k.op("addi", total, k.load(source, offsets, mask))
            k.store(sums, offsets, total, mask)
            return [total]

        k.expect(*k.repeat(trips, [lengths], trip))


@check
def two_trips_update_one_element(k):
    starts, rows = k.op("muli", k.indices(32), 32), k.array("i32", [1] * 32 * 32)

    def trip(index, _):
        offsets = k.op("addi", starts, k.op("ori", index, 1))
        pointers = k.point(rows, offsets)
        doubled = k.op("muli", k.load(rows, offsets, through=pointers), 2)
        k.store(rows, offsets, doubled, through=pointers)
        return [doubled]

    k.expect(*k.repeat(32, [starts], trip))


@check
def each_trip_reads_what_the_last_one_wrote(k):
    starts, rows = k.op("muli", k.indices(32), 21), k.array("i32", [1] * 32 * 21)

    def trip(index, _):
        offsets = k.op("addi", starts, index)
        doubled = k.op("muli", k.load(rows, offsets), 2)
        k.store(rows, k.op("addi", offsets, 1), doubled)
        return [doubled]

    k.expect(*k.repeat(20, [starts], trip))


@check
def atomics_count_every_active_lane(k):
    offsets, mask = k.input("i32", noise(5), 128), k.less(k.input("i32", noise(3), 128), 2)
    for kind, name, scope, element in [
        ("add", "addi", "gpu", "i32"),
        ("add", "addi", "cta", "i64"),
        ("min", "minsi", "gpu", "i32"),
        ("fadd", "addf", "gpu", "f32"),
        ("fadd", "addf", "gpu", "f16"),
        ("fadd", "addf", "cta", "f64"),
    ]:
        values = k.input(element, noise(9), 128)
        old = k.atomic(kind, name, scope, k.array(element, [3] * 5), offsets, values, mask)
        k.expect(k.select(mask, old, 0))


def programs_are_numbered_with_x_fastest():
    k = Kernel()
    ids = [k.emit(f"tt.get_program_id {axis} : $", (), "i32", lambda _: 0) for axis in "xyz"]
    number = k.op("addi", k.op("muli", k.op("addi", k.op("muli", ids[2], 2), ids[1]), 3), ids[0])
    visited = k.array("i32", [-1] * 24)
    k.store(visited, number, number)
    visited.after = [-1] * 10 + list(range(10, 24))
    run(k, "a range of programs", grid=(3, 2, 4), first=10)


programs_are_numbered_with_x_fastest()
