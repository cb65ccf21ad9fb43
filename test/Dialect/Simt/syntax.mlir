// Every op survives printing and parsing, in its own form and in the generic one.
// RUN: weft-opt %s | weft-opt | FileCheck %s
// RUN: weft-opt %s --mlir-print-op-generic | weft-opt | FileCheck %s

// CHECK-LABEL: @positions
func.func @positions() {
  // CHECK-NEXT: simt.thread_id 0
  %0 = simt.thread_id 0
  // CHECK-NEXT: simt.block_id 1
  %1 = simt.block_id 1
  // CHECK-NEXT: simt.global_id 2
  %2 = simt.global_id 2
  // CHECK-NEXT: simt.block_dim 0
  %3 = simt.block_dim 0
  // CHECK-NEXT: simt.grid_dim 1
  %4 = simt.grid_dim 1
  // CHECK-NEXT: simt.program_id 2
  %5 = simt.program_id 2
  // CHECK-NEXT: simt.lane 3
  %6 = simt.lane 3
  // CHECK-NEXT: simt.warp_lane
  %7 = simt.warp_lane
  // CHECK-NEXT: simt.dynamic_shared_bytes
  %8 = simt.dynamic_shared_bytes
  return
}

// CHECK-LABEL: @memory(%arg0: !simt.root,
func.func @memory(%arg0: !simt.root, %arg1: i64, %arg2: i1) {
  // CHECK-NEXT: simt.buffer shared 16 size 64
  %0 = simt.buffer shared 16 size 64
  // CHECK-NEXT: simt.buffer generic 0{{$}}
  %1 = simt.buffer generic 0
  // CHECK-NEXT: simt.address_of %0
  %2 = simt.address_of %0
  // CHECK-NEXT: simt.load volatile racy %arg0[%arg1] align 4 : i32
  %3 = simt.load volatile racy %arg0[%arg1] align 4 : i32
  // CHECK-NEXT: simt.load %0[%arg1] mask %arg2 align 8 : f32, f32
  %4:2 = simt.load %0[%arg1] mask %arg2 align 8 : f32, f32
  // CHECK-NEXT: simt.store volatile %1[%2] = %3 align 4 : i32
  simt.store volatile %1[%2] = %3 align 4 : i32
  // CHECK-NEXT: simt.store %arg0[%arg1] = %4#1, %4#0 mask %arg2 align 8 : f32, f32
  simt.store %arg0[%arg1] = %4#1, %4#0 mask %arg2 align 8 : f32, f32
  // CHECK-NEXT: simt.atomic umax device %arg0[%arg1], %3 mask %arg2 : i32
  %5 = simt.atomic umax device %arg0[%arg1], %3 mask %arg2 : i32
  // CHECK-NEXT: simt.compare_swap system %arg0[%arg1], %3, %5 mask %arg2 : i32
  %6 = simt.compare_swap system %arg0[%arg1], %3, %5 mask %arg2 : i32
  // CHECK-NEXT: simt.barrier
  simt.barrier
  // CHECK-NEXT: simt.fence warp
  simt.fence warp
  return
}

// CHECK-LABEL: @values
func.func @values(%arg0: f16, %arg1: f32, %arg2: i32) {
  // CHECK-NEXT: simt.shuffle %arg1 from %arg2 : f32
  %0 = simt.shuffle %arg1 from %arg2 : f32
  // CHECK-NEXT: simt.reduce or block %arg2 : i32
  %1 = simt.reduce or block %arg2 : i32
  // CHECK-NEXT: simt.dot %arg0, %arg0, %arg1 : f16 -> f32
  %2 = simt.dot %arg0, %arg0, %arg1 : f16 -> f32
  // CHECK-NEXT: simt.math "pow"(%0, %2) : f32
  %3 = simt.math "pow"(%0, %2) : f32
  return
}
