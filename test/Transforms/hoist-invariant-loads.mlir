// RUN: weft-opt %s --weft-hoist-invariant-loads | FileCheck %s

// CHECK-LABEL: @bound_is_read_once
// CHECK: simt.load
// CHECK-NEXT: scf.while
func.func @bound_is_read_once(%end: !simt.root {simt.restrict}, %out: !simt.root) {
  %c0 = arith.constant 0 : i64
  %c8 = arith.constant 8 : i64
  scf.while (%i = %c0) : (i64) -> i64 {
    %limit = simt.load %end[%c0] align 8 : i64
    %more = arith.cmpi slt, %i, %limit : i64
    scf.condition(%more) %i : i64
  } do {
  ^bb0(%i: i64):
    simt.store %out[%i] = %i align 8 : i64
    %next = arith.addi %i, %c8 : i64
    scf.yield %next : i64
  }
  return
}

// CHECK-LABEL: @bound_that_the_loop_may_write_stays
// CHECK: scf.while
// CHECK-NEXT: simt.load
func.func @bound_that_the_loop_may_write_stays(%end: !simt.root, %out: !simt.root) {
  %c0 = arith.constant 0 : i64
  %c8 = arith.constant 8 : i64
  scf.while (%i = %c0) : (i64) -> i64 {
    %limit = simt.load %end[%c0] align 8 : i64
    %more = arith.cmpi slt, %i, %limit : i64
    scf.condition(%more) %i : i64
  } do {
  ^bb0(%i: i64):
    simt.store %out[%i] = %i align 8 : i64
    %next = arith.addi %i, %c8 : i64
    scf.yield %next : i64
  }
  return
}

// CHECK-LABEL: @volatile_bound_stays
// CHECK: scf.while
// CHECK-NEXT: simt.load volatile
func.func @volatile_bound_stays(%end: !simt.root {simt.restrict}, %out: !simt.root) {
  %c0 = arith.constant 0 : i64
  %c8 = arith.constant 8 : i64
  scf.while (%i = %c0) : (i64) -> i64 {
    %limit = simt.load volatile %end[%c0] align 8 : i64
    %more = arith.cmpi slt, %i, %limit : i64
    scf.condition(%more) %i : i64
  } do {
  ^bb0(%i: i64):
    simt.store %out[%i] = %i align 8 : i64
    %next = arith.addi %i, %c8 : i64
    scf.yield %next : i64
  }
  return
}

// CHECK-LABEL: @flag_that_the_host_may_write_stays
// CHECK: scf.while
// CHECK-NEXT: simt.load
func.func @flag_that_the_host_may_write_stays(%flag: !simt.root) {
  %c0 = arith.constant 0 : i64
  scf.while : () -> () {
    %seen = simt.load %flag[%c0] align 8 : i64
    %waits = arith.cmpi eq, %seen, %c0 : i64
    scf.condition(%waits)
  } do {
    simt.fence system
    scf.yield
  }
  return
}
