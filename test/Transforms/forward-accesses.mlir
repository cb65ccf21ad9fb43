// RUN: weft-opt %s --weft-forward-accesses | FileCheck %s

// CHECK-LABEL: @overwritten_store_goes
// CHECK-NEXT: %[[SUM:.+]] = arith.addf %arg2, %arg2
// CHECK-NEXT: simt.store %arg0[%arg1] = %[[SUM]]
// CHECK-NEXT: return
func.func @overwritten_store_goes(%p: !simt.root, %i: i64, %v: f32) {
  simt.store %p[%i] = %v align 4 : f32
  %old = simt.load %p[%i] align 4 : f32
  %sum = arith.addf %old, %v : f32
  simt.store %p[%i] = %sum align 4 : f32
  return
}

// CHECK-LABEL: @masked_load_keeps_its_zero
// CHECK: arith.select %arg3, %arg2, %cst
func.func @masked_load_keeps_its_zero(%p: !simt.root, %i: i64, %v: f32, %m: i1) -> f32 {
  simt.store %p[%i] = %v mask %m align 4 : f32
  %old = simt.load %p[%i] mask %m align 4 : f32
  return %old : f32
}

// CHECK-LABEL: @other_pointer_may_overlap
// CHECK: simt.load
func.func @other_pointer_may_overlap(%p: !simt.root, %q: !simt.root, %i: i64, %v: f32) -> f32 {
  simt.store %p[%i] = %v align 4 : f32
  simt.store %q[%i] = %v align 4 : f32
  %old = simt.load %p[%i] align 4 : f32
  return %old : f32
}

// CHECK-LABEL: @other_threads_act_at_a_barrier
// CHECK-NEXT: simt.store
// CHECK-NEXT: simt.barrier
// CHECK-NEXT: simt.load
func.func @other_threads_act_at_a_barrier(%p: !simt.root, %i: i64, %v: f32) {
  simt.store %p[%i] = %v align 4 : f32
  simt.barrier
  %old = simt.load %p[%i] align 4 : f32
  simt.store %p[%i] = %old align 4 : f32
  return
}

// CHECK-LABEL: @later_trips_see_earlier_stores
// CHECK: scf.for
// CHECK-NEXT: simt.load
func.func @later_trips_see_earlier_stores(%p: !simt.root, %i: i64, %v: f32) {
  simt.store %p[%i] = %v align 4 : f32
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  scf.for %k = %c0 to %i step %c1 : i64 {
    %old = simt.load %p[%i] align 4 : f32
    %sum = arith.addf %old, %v : f32
    simt.store %p[%i] = %sum align 4 : f32
  }
  return
}

// CHECK-LABEL: @the_host_acts_during_a_wait
// CHECK: scf.while
// CHECK: simt.load %arg1
// CHECK-NOT: simt.load
func.func @the_host_acts_during_a_wait(%flag: !simt.root, %mail: !simt.root,
                                       %table: !simt.root {simt.restrict}, %i: i64) -> (f32, f32) {
  %old = simt.load %mail[%i] align 4 : f32
  %entry = simt.load %table[%i] align 4 : f32
  scf.while : () -> () {
    %seen = simt.load volatile %flag[%i] align 8 : i64
    %waits = arith.cmpi eq, %seen, %i : i64
    scf.condition(%waits)
  } do {
    scf.yield
  }
  %new = simt.load %mail[%i] align 4 : f32
  %same = simt.load %table[%i] align 4 : f32
  return %new, %same : f32, f32
}
