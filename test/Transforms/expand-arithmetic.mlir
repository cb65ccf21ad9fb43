// RUN: weft-opt %s --weft-expand-arithmetic --weft-simplify | FileCheck %s

// CHECK-LABEL: @zero_divisor_becomes_one
// CHECK: %[[IS_ZERO:.+]] = arith.cmpi eq, %arg1, %c0_i32
// CHECK: %[[DIVISOR:.+]] = arith.select %[[IS_ZERO]], %c1_i32, %arg1
// CHECK: arith.divui %arg0, %[[DIVISOR]]
// CHECK-NEXT: arith.divui %arg0, %c7_i32
func.func @zero_divisor_becomes_one(%a: i32, %b: i32) -> (i32, i32) {
  %c7 = arith.constant 7 : i32
  %unknown = arith.divui %a, %b : i32
  %constant = arith.divui %a, %c7 : i32
  return %unknown, %constant : i32, i32
}

// CHECK-LABEL: @remainder_takes_the_sign_of_the_dividend
// CHECK: %[[NEGATIVE:.+]] = arith.cmpi slt, %arg0, %c0_i32
// CHECK: %[[MAGNITUDE:.+]] = arith.remui
// CHECK: %[[NEGATED:.+]] = arith.subi %c0_i32, %[[MAGNITUDE]]
// CHECK: arith.select %[[NEGATIVE]], %[[NEGATED]], %[[MAGNITUDE]]
func.func @remainder_takes_the_sign_of_the_dividend(%a: i32, %b: i32) -> i32 {
  %remainder = arith.remsi %a, %b : i32
  return %remainder : i32
}

// CHECK-LABEL: @long_shift_gives_zero
// CHECK-DAG: %[[FITS:.+]] = arith.cmpi ule, %arg1, %c31_i32
// CHECK-DAG: %[[SHIFTED:.+]] = arith.shli
// CHECK: arith.select %[[FITS]], %[[SHIFTED]], %c0_i32
func.func @long_shift_gives_zero(%a: i32, %by: i32) -> i32 {
  %shifted = arith.shli %a, %by : i32
  return %shifted : i32
}

// CHECK-LABEL: @short_shift_stays
// CHECK: %[[SHIFTED:.+]] = arith.shli
// CHECK-NEXT: return %[[SHIFTED]]
func.func @short_shift_stays(%a: i32) -> i32 attributes {simt.tile = array<i32: 32, 1, 1, 1>} {
  %lane = simt.lane 0
  %shifted = arith.shli %a, %lane : i32
  return %shifted : i32
}

// CHECK-LABEL: @bfloat16_adds_in_float_but_half_does_not
// CHECK: %[[SUM:.+]] = arith.addf %{{.+}} : f32
// CHECK: arith.truncf %[[SUM]] : f32 to bf16
// CHECK: arith.addf %arg1, %arg1 : f16
func.func @bfloat16_adds_in_float_but_half_does_not(%a: bf16, %b: f16) -> (bf16, f16) {
  %first = arith.addf %a, %a : bf16
  %second = arith.addf %b, %b : f16
  return %first, %second : bf16, f16
}

// CHECK-LABEL: @maximum_of_factors_is_regrouped
// CHECK: %[[FUSED:.+]] = math.fma
// CHECK: %[[INNER:.+]] = arith.maxnumf %arg1, %[[FUSED]]
// CHECK: arith.maxnumf %arg0, %[[INNER]]
func.func @maximum_of_factors_is_regrouped(%a: f32, %b: f32, %c: f32) -> f32 {
  %fused = math.fma %a, %b, %c : f32
  %larger = arith.maxnumf %b, %a : f32
  %largest = arith.maxnumf %fused, %larger : f32
  return %largest : f32
}
