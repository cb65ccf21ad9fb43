// RUN: weft-opt %s --weft-predicate-branches --weft-simplify | FileCheck %s

// CHECK-LABEL: @sides_get_opposite_masks
// CHECK-NOT: scf.if
// CHECK-DAG: %[[THEN:.+]] = arith.cmpi slt
// CHECK-DAG: %[[ELSE:.+]] = arith.cmpi sge
// CHECK-DAG: simt.store %arg0{{.+}} mask %[[THEN]]
// CHECK-DAG: %[[LOADED:.+]] = simt.load %arg0{{.+}} mask %[[ELSE]]
// CHECK: arith.select %[[THEN]], %arg2, %[[LOADED]]
func.func @sides_get_opposite_masks(%data: !simt.root, %n: i64, %value: i8) -> i8
    attributes {simt.tile = array<i32: 64, 1, 1, 1>} {
  %lane = simt.lane 0
  %at = arith.extsi %lane : i32 to i64
  %inside = arith.cmpi slt, %at, %n : i64
  %result = scf.if %inside -> i8 {
    simt.store %data[%at] = %value align 1 : i8
    scf.yield %value : i8
  } else {
    %loaded = simt.load %data[%at] align 1 : i8
    scf.yield %loaded : i8
  }
  return %result : i8
}

// CHECK-LABEL: @uniform_branch_stays
// CHECK: scf.if %arg1
// CHECK-NEXT: simt.store %arg0[%{{[0-9]+}}] = %arg2 align
func.func @uniform_branch_stays(%out: !simt.root, %enabled: i1, %value: i8)
    attributes {simt.tile = array<i32: 64, 1, 1, 1>} {
  %lane = simt.lane 0
  %at = arith.extsi %lane : i32 to i64
  scf.if %enabled {
    simt.store %out[%at] = %value align 1 : i8
  }
  return
}

// CHECK-LABEL: @inactive_lanes_add_nothing_to_a_reduction
// CHECK: %[[TERM:.+]] = arith.select %{{.+}}, %{{.+}}, %c0_i32
// CHECK: simt.reduce add warp %[[TERM]]
func.func @inactive_lanes_add_nothing_to_a_reduction(%n: i32) -> i32
    attributes {simt.tile = array<i32: 32, 1, 1, 1>} {
  %lane = simt.lane 0
  %inside = arith.cmpi slt, %lane, %n : i32
  %result = scf.if %inside -> i32 {
    %sum = simt.reduce add warp %lane : i32
    scf.yield %sum : i32
  } else {
    scf.yield %n : i32
  }
  return %result : i32
}

// CHECK-LABEL: @divergent_loop_runs_while_any_lane_remains
// CHECK: scf.while ({{.*}}%[[RUNNING:[a-z0-9]+]] = %true
// CHECK: %[[STAYS:.+]] = arith.andi %[[RUNNING]],
// CHECK: %[[ANY:.+]] = simt.reduce or block %[[STAYS]]
// A lane that has left keeps its result.
// CHECK: arith.select %[[RUNNING]],
// CHECK: scf.condition(%[[ANY]])
func.func @divergent_loop_runs_while_any_lane_remains(%n: i32) -> i32
    attributes {simt.tile = array<i32: 64, 1, 1, 1>} {
  %lane = simt.lane 0
  %result = scf.while (%x = %lane) : (i32) -> i32 {
    %more = arith.cmpi slt, %x, %n : i32
    scf.condition(%more) %x : i32
  } do {
  ^bb0(%x: i32):
    %next = arith.muli %x, %x : i32
    scf.yield %next : i32
  }
  return %result : i32
}

// CHECK-LABEL: @uniform_loop_needs_no_vote
// CHECK: scf.while
// CHECK-NOT: simt.reduce
func.func @uniform_loop_needs_no_vote(%first: i32, %n: i32) -> i32
    attributes {simt.tile = array<i32: 64, 1, 1, 1>} {
  %result = scf.while (%x = %first) : (i32) -> i32 {
    %more = arith.cmpi slt, %x, %n : i32
    scf.condition(%more) %x : i32
  } do {
  ^bb0(%x: i32):
    %next = arith.muli %x, %x : i32
    scf.yield %next : i32
  }
  return %result : i32
}
