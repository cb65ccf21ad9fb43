// RUN: weft-opt %s --weft-fuse-multiply-add | FileCheck %s

// CHECK-LABEL: @sum_fuses
// CHECK: %[[FUSED:.+]] = math.fma %arg0, %arg1, %arg2
// CHECK: return %[[FUSED]]
func.func @sum_fuses(%a: f32, %b: f32, %c: f32) -> f32 {
  %product = arith.mulf %a, %b fastmath<contract> : f32
  %sum = arith.addf %c, %product fastmath<contract> : f32
  return %sum : f32
}

// CHECK-LABEL: @difference_negates_what_is_subtracted
// CHECK: %[[MINUS_C:.+]] = arith.negf %arg2
// CHECK: math.fma %arg0, %arg1, %[[MINUS_C]]
// CHECK: %[[MINUS_A:.+]] = arith.negf %arg0
// CHECK: math.fma %[[MINUS_A]], %arg1, %arg2
func.func @difference_negates_what_is_subtracted(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %product = arith.mulf %a, %b fastmath<contract> : f32
  %first = arith.subf %product, %c fastmath<contract> : f32
  %second = arith.subf %c, %product fastmath<contract> : f32
  return %first, %second : f32, f32
}

// As from `__fmul_rn` and `__fadd_rn`.
// CHECK-LABEL: @either_op_can_forbid_it
// CHECK-NOT: math.fma
func.func @either_op_can_forbid_it(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %rounded = arith.mulf %a, %b : f32
  %first = arith.addf %rounded, %c fastmath<contract> : f32
  %product = arith.mulf %a, %b fastmath<contract> : f32
  %second = arith.addf %product, %c : f32
  return %first, %second : f32, f32
}

// CHECK-LABEL: @half_stays
// CHECK-NOT: math.fma
func.func @half_stays(%a: f16, %b: f16, %c: f16) -> f16 {
  %product = arith.mulf %a, %b fastmath<contract> : f16
  %sum = arith.addf %product, %c fastmath<contract> : f16
  return %sum : f16
}
