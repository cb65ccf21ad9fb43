// RUN: weft-opt %s --weft-promote-accumulators | FileCheck %s

// CHECK-LABEL: @sum_stays_in_a_register
// A loop that makes no trip must not touch the sum.
// CHECK: %[[RUNS:.+]] = arith.cmpi sgt, %arg2, %c0_i64
// CHECK-NEXT: scf.if %[[RUNS]]
// CHECK-NEXT: %[[FIRST:.+]] = simt.load %arg0
// CHECK-NEXT: %[[LAST:.+]] = scf.for {{.+}} iter_args(%{{.+}} = %[[FIRST]])
// CHECK-NOT: simt.store
// CHECK: scf.yield
// CHECK: simt.store %arg0[%c0_i64] = %[[LAST]]
func.func @sum_stays_in_a_register(%sum: !simt.root, %in: !simt.root {simt.restrict}, %n: i64) {
  %c0 = arith.constant 0 : i64
  %c4 = arith.constant 4 : i64
  scf.for %k = %c0 to %n step %c4 : i64 {
    %term = simt.load %in[%k] align 4 : f32
    %old = simt.load %sum[%c0] align 4 : f32
    %new = arith.addf %old, %term : f32
    simt.store %sum[%c0] = %new align 4 : f32
  }
  return
}

// CHECK-LABEL: @terms_may_overlap_the_sum
// CHECK: scf.for
// CHECK: simt.load %arg0
// CHECK-NEXT: arith.addf
// CHECK-NEXT: simt.store %arg0
func.func @terms_may_overlap_the_sum(%sum: !simt.root, %in: !simt.root, %n: i64) {
  %c0 = arith.constant 0 : i64
  %c4 = arith.constant 4 : i64
  scf.for %k = %c0 to %n step %c4 : i64 {
    %term = simt.load %in[%k] align 4 : f32
    %old = simt.load %sum[%c0] align 4 : f32
    %new = arith.addf %old, %term : f32
    simt.store %sum[%c0] = %new align 4 : f32
  }
  return
}

// CHECK-LABEL: @barrier_shows_the_sum_to_others
// CHECK: scf.for
// CHECK: simt.load %arg0
// CHECK-NEXT: arith.addf
// CHECK-NEXT: simt.store %arg0
func.func @barrier_shows_the_sum_to_others(%sum: !simt.root, %in: !simt.root {simt.restrict}, %n: i64) {
  %c0 = arith.constant 0 : i64
  %c4 = arith.constant 4 : i64
  scf.for %k = %c0 to %n step %c4 : i64 {
    %term = simt.load %in[%k] align 4 : f32
    %old = simt.load %sum[%c0] align 4 : f32
    %new = arith.addf %old, %term : f32
    simt.store %sum[%c0] = %new align 4 : f32
    simt.barrier
  }
  return
}
