// RUN: weft-opt %s --weft-simplify | FileCheck %s

// CHECK-LABEL: @warp_and_lane_come_apart
// CHECK-DAG: %[[LANE:.+]] = simt.lane 0
// CHECK-DAG: %[[WARP:.+]] = simt.lane 2
// CHECK: return %[[WARP]], %[[LANE]]
func.func @warp_and_lane_come_apart() -> (i32, i32) attributes {simt.tile = array<i32: 32, 1, 4, 1>} {
  %c32 = arith.constant 32 : i32
  %lane = simt.lane 0
  %warp = simt.lane 2
  %first = arith.muli %warp, %c32 : i32
  %rank = arith.addi %first, %lane : i32
  %quotient = arith.divsi %rank, %c32 : i32
  %remainder = arith.remsi %rank, %c32 : i32
  return %quotient, %remainder : i32, i32
}

// CHECK-LABEL: @range_decides_only_the_sure_comparison
// CHECK: %[[OPEN:.+]] = arith.cmpi slt, %{{.+}}, %c31_i32
// CHECK: return %true, %[[OPEN]]
func.func @range_decides_only_the_sure_comparison() -> (i1, i1)
    attributes {simt.block = array<i32: 32, 1, 1>} {
  %c31 = arith.constant 31 : i32
  %c32 = arith.constant 32 : i32
  %tid = simt.thread_id 0
  %sure = arith.cmpi slt, %tid, %c32 : i32
  %open = arith.cmpi slt, %tid, %c31 : i32
  return %sure, %open : i1, i1
}

// CHECK-LABEL: @division_keeps_a_sign_that_it_may_need
// CHECK: arith.divui %{{.+}}, %c3_i32
// CHECK: arith.divsi %arg0, %c3_i32
func.func @division_keeps_a_sign_that_it_may_need(%n: i32) -> (i32, i32) {
  %c3 = arith.constant 3 : i32
  %tid = simt.thread_id 0
  %unsigned = arith.divsi %tid, %c3 : i32
  %signed = arith.divsi %n, %c3 : i32
  return %unsigned, %signed : i32, i32
}

// CHECK-LABEL: @conversions_keep_both_roundings
// CHECK-NEXT: arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT: arith.truncf %{{.+}} : f32 to f16
func.func @conversions_keep_both_roundings(%n: i32) -> f16 {
  %float = arith.sitofp %n : i32 to f32
  %half = arith.truncf %float : f32 to f16
  return %half : f16
}

// CHECK-LABEL: @false_operand_does_not_negate
// CHECK: %[[EQUAL:.+]] = arith.cmpi eq, %arg0, %arg1
// CHECK: return %[[EQUAL]]
func.func @false_operand_does_not_negate(%a: i32, %b: i32) -> i1 attributes {simt.tile = array<i32: 32, 1, 1, 1>} {
  %c32 = arith.constant 32 : i32
  %lane = simt.lane 0
  %equal = arith.cmpi eq, %a, %b : i32
  %never = arith.cmpi sge, %lane, %c32 : i32
  %either = arith.xori %equal, %never : i1
  return %either : i1
}
