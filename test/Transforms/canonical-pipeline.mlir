// RUN: weft-opt %s --weft-canonical-pipeline | FileCheck %s

// CHECK-LABEL: @loop_is_raised_and_then_optimised
// CHECK: simt.load %arg0
// CHECK: scf.for
func.func @loop_is_raised_and_then_optimised(%sum: !simt.root, %in: !simt.root {simt.restrict}, %n: i64) {
  %c0 = arith.constant 0 : i64
  %c4 = arith.constant 4 : i64
  scf.while (%k = %c0) : (i64) -> i64 {
    %more = arith.cmpi slt, %k, %n : i64
    scf.condition(%more) %k : i64
  } do {
  ^bb0(%k: i64):
    %term = simt.load %in[%k] align 4 : f32
    %old = simt.load %sum[%c0] align 4 : f32
    %new = arith.addf %old, %term : f32
    simt.store %sum[%c0] = %new align 4 : f32
    %next = arith.addi %k, %c4 overflow<nsw> : i64
    scf.yield %next : i64
  }
  return
}

// CHECK-LABEL: @plain_loop_is_only_raised
// CHECK: scf.for
// CHECK: simt.load %arg0
func.func @plain_loop_is_only_raised(%sum: !simt.root, %in: !simt.root {simt.restrict}, %n: i64)
    attributes {simt.plain = 1} {
  %c0 = arith.constant 0 : i64
  %c4 = arith.constant 4 : i64
  scf.while (%k = %c0) : (i64) -> i64 {
    %more = arith.cmpi slt, %k, %n : i64
    scf.condition(%more) %k : i64
  } do {
  ^bb0(%k: i64):
    %term = simt.load %in[%k] align 4 : f32
    %old = simt.load %sum[%c0] align 4 : f32
    %new = arith.addf %old, %term : f32
    simt.store %sum[%c0] = %new align 4 : f32
    %next = arith.addi %k, %c4 overflow<nsw> : i64
    scf.yield %next : i64
  }
  return
}
