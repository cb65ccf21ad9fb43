// RUN: weft-opt %s --weft-find-global-ids --weft-simplify | FileCheck %s

// CHECK-LABEL: @position_in_the_grid
// CHECK-NEXT: %[[ID:.+]] = simt.global_id 0
// CHECK-NEXT: return %[[ID]]
func.func @position_in_the_grid() -> i32
    attributes {simt.block = array<i32: 256, 1, 1>, simt.small_grid = 1} {
  %stride = arith.constant 256 : i32
  %block = simt.block_id 0
  %thread = simt.thread_id 0
  %first = arith.muli %block, %stride : i32
  %i = arith.addi %thread, %first : i32
  return %i : i32
}

// CHECK-LABEL: @stride_is_not_the_block_size
// CHECK-NOT: simt.global_id
func.func @stride_is_not_the_block_size() -> i32
    attributes {simt.block = array<i32: 256, 1, 1>, simt.small_grid = 1} {
  %stride = arith.constant 512 : i32
  %block = simt.block_id 0
  %thread = simt.thread_id 0
  %first = arith.muli %block, %stride : i32
  %i = arith.addi %thread, %first : i32
  return %i : i32
}

// CHECK-LABEL: @position_may_wrap
// CHECK-NOT: simt.global_id
func.func @position_may_wrap() -> i32
    attributes {simt.block = array<i32: 256, 1, 1>} {
  %stride = arith.constant 256 : i32
  %block = simt.block_id 0
  %thread = simt.thread_id 0
  %first = arith.muli %block, %stride : i32
  %i = arith.addi %thread, %first : i32
  return %i : i32
}
