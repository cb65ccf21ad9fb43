// The plain tile follows from the block's shape alone, so only its sizes are checked.
// RUN: weft-opt %s --weft-tile --weft-simplify | FileCheck %s

// CHECK-LABEL: @block_axes_stay_axes
// CHECK-SAME: simt.tile = array<i32: 16, 1, 8, 1>
// CHECK: %[[ROW:.+]] = simt.lane 2
// CHECK-NOT: scf.if
// CHECK: simt.store {{.+}} = %[[ROW]]
func.func @block_axes_stay_axes(%out: !simt.root, %at: i64)
    attributes {simt.block = array<i32: 16, 8, 1>, simt.plain = 1} {
  %row = simt.thread_id 1
  simt.store %out[%at] = %row align 4 : i32
  return
}

// CHECK-LABEL: @padding_skips_the_body
// CHECK-SAME: simt.tile = array<i32: 128, 1, 1, 1>
// CHECK: %[[IS_THREAD:.+]] = arith.cmpi slt, %{{.+}}, %c100_i32
// CHECK-NEXT: scf.if %[[IS_THREAD]]
// CHECK-NEXT: simt.store
func.func @padding_skips_the_body(%out: !simt.root, %at: i64)
    attributes {simt.block = array<i32: 100, 1, 1>, simt.plain = 1} {
  %tid = simt.thread_id 0
  simt.store %out[%at] = %tid align 4 : i32
  return
}

// CHECK-LABEL: @shuffle_makes_a_tile_of_warps
// CHECK-SAME: simt.tile = array<i32: 32, 1, 4, 1>
func.func @shuffle_makes_a_tile_of_warps(%out: !simt.root, %at: i64, %lane: i32)
    attributes {simt.block = array<i32: 16, 8, 1>, simt.plain = 1} {
  %row = simt.thread_id 1
  %other = simt.shuffle %row from %lane : i32
  simt.store %out[%at] = %other align 4 : i32
  return
}

// CHECK-LABEL: @blocks_merge_where_only_the_global_id_is_seen
// CHECK-NOT: simt.grid_divide = array<i32: 1,
// CHECK: simt.program_id
func.func @blocks_merge_where_only_the_global_id_is_seen(%out: !simt.root) attributes {
    simt.block = array<i32: 32, 1, 1>, simt.small_grid = 1, simt.min_threads = 2097152} {
  %i = simt.global_id 0
  %at = arith.extsi %i : i32 to i64
  %byte = arith.trunci %i : i32 to i8
  simt.store %out[%at] = %byte align 1 : i8
  return
}

// CHECK-LABEL: @barrier_keeps_one_tile_for_each_block
// CHECK-SAME: simt.grid_divide = array<i32: 1, 1, 1>, simt.grid_multiply = array<i32: 1, 1, 1>
func.func @barrier_keeps_one_tile_for_each_block(%out: !simt.root) attributes {
    simt.block = array<i32: 32, 1, 1>, simt.small_grid = 1, simt.min_threads = 2097152} {
  %i = simt.global_id 0
  %at = arith.extsi %i : i32 to i64
  %byte = arith.trunci %i : i32 to i8
  simt.barrier
  simt.store %out[%at] = %byte align 1 : i8
  return
}
