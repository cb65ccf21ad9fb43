// RUN: weft-opt %s --weft-insert-barriers | FileCheck %s

// CHECK-LABEL: @thread_reads_its_own_store
// CHECK: simt.store
// CHECK-NEXT: simt.barrier
// CHECK-NEXT: simt.load
func.func @thread_reads_its_own_store(%data: !simt.root, %value: i8)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %lane = simt.lane 0
  %own = arith.extsi %lane : i32 to i64
  simt.store %data[%own] = %value align 1 : i8
  %loaded = simt.load %data[%own] align 1 : i8
  return
}

// CHECK-LABEL: @reading_a_neighbour_is_a_race_in_the_source
// CHECK-NOT: simt.barrier
func.func @reading_a_neighbour_is_a_race_in_the_source(%data: !simt.root, %value: i8)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %lane = simt.lane 0
  %own = arith.extsi %lane : i32 to i64
  %c1 = arith.constant 1 : i64
  %next = arith.addi %own, %c1 : i64
  simt.store %data[%own] = %value align 1 : i8
  %loaded = simt.load %data[%next] align 1 : i8
  return
}

// CHECK-LABEL: @syncwarp_lets_a_neighbour_read
// CHECK: simt.store
// CHECK-NEXT: simt.barrier
// CHECK-NEXT: simt.load
func.func @syncwarp_lets_a_neighbour_read(%data: !simt.root, %value: i8)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %lane = simt.lane 0
  %own = arith.extsi %lane : i32 to i64
  %c1 = arith.constant 1 : i64
  %next = arith.addi %own, %c1 : i64
  simt.store %data[%own] = %value align 1 : i8
  simt.fence warp
  %loaded = simt.load %data[%next] align 1 : i8
  return
}

// CHECK-LABEL: @data_orders_an_update
// CHECK-NOT: simt.barrier
func.func @data_orders_an_update(%data: !simt.root, %value: i8)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %lane = simt.lane 0
  %own = arith.extsi %lane : i32 to i64
  %old = simt.load %data[%own] align 1 : i8
  %new = arith.addi %old, %value : i8
  simt.store %data[%own] = %new align 1 : i8
  return
}

// Every hardware thread loads a scalar, and only one stores it.
// CHECK-LABEL: @data_does_not_order_a_scalar
// CHECK: simt.barrier
// CHECK-NEXT: simt.store
func.func @data_does_not_order_a_scalar(%data: !simt.root, %value: i8, %at: i64)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %old = simt.load %data[%at] align 1 : i8
  %new = arith.addi %old, %value : i8
  simt.store %data[%at] = %new align 1 : i8
  return
}

// CHECK-LABEL: @trips_write_one_place
// CHECK: scf.for
// CHECK-NEXT: simt.barrier
func.func @trips_write_one_place(%data: !simt.root, %value: i8, %n: i64)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %lane = simt.lane 0
  %own = arith.extsi %lane : i32 to i64
  %c1 = arith.constant 1 : i64
  %c32 = arith.constant 32 : i64
  scf.for %k = %c1 to %n step %c32 : i64 {
    simt.store %data[%own] = %value align 1 : i8
  }
  return
}

// CHECK-LABEL: @trips_move_on
// CHECK-NOT: simt.barrier
func.func @trips_move_on(%data: !simt.root, %value: i8, %n: i64)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %lane = simt.lane 0
  %own = arith.extsi %lane : i32 to i64
  %c1 = arith.constant 1 : i64
  %c32 = arith.constant 32 : i64
  scf.for %k = %c1 to %n step %c32 : i64 {
    %moving = arith.addi %own, %k : i64
    simt.store %data[%moving] = %value align 1 : i8
  }
  return
}

// CHECK-LABEL: @like_atomics_commute
// CHECK-NOT: simt.barrier
func.func @like_atomics_commute(%data: !simt.root, %at: i64, %value: i32)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %first = simt.atomic add device %data[%at], %value : i32
  %second = simt.atomic add device %data[%at], %value : i32
  return
}

// CHECK-LABEL: @unlike_atomics_do_not
// CHECK: simt.barrier
// CHECK-NEXT: simt.atomic max
func.func @unlike_atomics_do_not(%data: !simt.root, %at: i64, %value: i32)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %first = simt.atomic add device %data[%at], %value : i32
  %second = simt.atomic max device %data[%at], %value : i32
  return
}
