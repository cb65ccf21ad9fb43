// RUN: weft-opt %s --weft-make-loops-uniform --weft-simplify | FileCheck %s

// CHECK-LABEL: @strided_loop_keeps_its_stride
// CHECK: %[[LANE:.+]] = simt.lane 0
// CHECK-NEXT: scf.for %[[BASE:.+]] = %c0_i32 to %arg2 step %c64_i32
// CHECK-NEXT: %[[I:.+]] = arith.addi %[[BASE]], %[[LANE]]
// CHECK-NEXT: %[[INSIDE:.+]] = arith.cmpi slt, %[[I]], %arg2
// CHECK-NEXT: scf.if %[[INSIDE]]
// CHECK-NEXT: simt.store {{.+}} = %[[I]]
func.func @strided_loop_keeps_its_stride(%out: !simt.root, %at: i64, %n: i32)
    attributes {simt.tile = array<i32: 64, 1, 1, 1>} {
  %c64 = arith.constant 64 : i32
  %lane = simt.lane 0
  scf.for %i = %lane to %n step %c64 : i32 {
    simt.store %out[%at] = %i align 4 : i32
  }
  return
}

// CHECK-LABEL: @ragged_loop_runs_as_long_as_its_longest_lane
// CHECK: %[[COMPLEMENT:.+]] = arith.xori %[[TRIPS:[^,]+]], %c-1_i32
// CHECK-NEXT: %[[MOST:.+]] = simt.reduce umax block %[[COMPLEMENT]]
// CHECK-NEXT: %[[FEWEST:.+]] = arith.xori %[[MOST]], %c-1_i32
// CHECK-NEXT: %[[SHORTEST:.+]] = arith.maxsi %[[FEWEST]], %c0_i32
// CHECK-NEXT: scf.for %{{.+}} = %c0_i32 to %[[SHORTEST]]
// CHECK-NEXT: simt.store
// CHECK: %[[LONGEST:.+]] = simt.reduce umax block %[[TRIPS]]
// CHECK-NEXT: scf.for %[[TRIP:.+]] = %[[SHORTEST]] to %[[LONGEST]]
// CHECK-NEXT: %[[INSIDE:.+]] = arith.cmpi slt, %[[TRIP]], %[[TRIPS]]
// CHECK-NEXT: scf.if %[[INSIDE]]
func.func @ragged_loop_runs_as_long_as_its_longest_lane(%out: !simt.root, %at: i64)
    attributes {simt.tile = array<i32: 64, 1, 1, 1>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %lane = simt.lane 0
  scf.for %i = %c0 to %lane step %c1 : i32 {
    simt.store %out[%at] = %i align 4 : i32
  }
  return
}

// CHECK-LABEL: @uniform_loop_stays
// CHECK: scf.for %{{.+}} = %arg2 to %arg3
// CHECK-NEXT: simt.store
func.func @uniform_loop_stays(%out: !simt.root, %at: i64, %first: i32, %n: i32)
    attributes {simt.tile = array<i32: 64, 1, 1, 1>} {
  %c1 = arith.constant 1 : i32
  scf.for %i = %first to %n step %c1 : i32 {
    simt.store %out[%at] = %i align 4 : i32
  }
  return
}
