// RUN: weft-opt %s --weft-merge-accesses | FileCheck %s

// CHECK-LABEL: @neighbours_load_together
// CHECK: %[[PAIR:.+]]:2 = simt.load {{.+}} align 8 : f32, f32
// CHECK-NEXT: return %[[PAIR]]#0, %[[PAIR]]#1
func.func @neighbours_load_together(%data: !simt.root {simt.divisibility = 16}) -> (f32, f32)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %c4 = arith.constant 4 : i64
  %c8 = arith.constant 8 : i64
  %lane = simt.lane 0
  %index = arith.extsi %lane : i32 to i64
  %first = arith.muli %index, %c8 : i64
  %second = arith.addi %first, %c4 : i64
  %x = simt.load %data[%first] align 4 : f32
  %y = simt.load %data[%second] align 4 : f32
  return %x, %y : f32, f32
}

// CHECK-LABEL: @stores_merge_in_address_order
// CHECK: simt.store {{.+}} = %arg1, %arg2 align 8
// CHECK-NEXT: return
func.func @stores_merge_in_address_order(%data: !simt.root {simt.divisibility = 16}, %x: f32, %y: f32)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %c4 = arith.constant 4 : i64
  %c8 = arith.constant 8 : i64
  %lane = simt.lane 0
  %index = arith.extsi %lane : i32 to i64
  %first = arith.muli %index, %c8 : i64
  %second = arith.addi %first, %c4 : i64
  simt.store %data[%second] = %y align 4 : f32
  simt.store %data[%first] = %x align 4 : f32
  return
}

// CHECK-LABEL: @alignment_is_unknown
// CHECK-COUNT-2: simt.load {{.+}} align 4 : f32{{$}}
func.func @alignment_is_unknown(%data: !simt.root) -> (f32, f32)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %c4 = arith.constant 4 : i64
  %c8 = arith.constant 8 : i64
  %lane = simt.lane 0
  %index = arith.extsi %lane : i32 to i64
  %first = arith.muli %index, %c8 : i64
  %second = arith.addi %first, %c4 : i64
  %x = simt.load %data[%first] align 4 : f32
  %y = simt.load %data[%second] align 4 : f32
  return %x, %y : f32, f32
}

// CHECK-LABEL: @masks_differ
// CHECK-COUNT-2: simt.load {{.+}} align 4 : f32{{$}}
func.func @masks_differ(%data: !simt.root {simt.divisibility = 16}, %on: i1) -> (f32, f32)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %c4 = arith.constant 4 : i64
  %c8 = arith.constant 8 : i64
  %lane = simt.lane 0
  %index = arith.extsi %lane : i32 to i64
  %first = arith.muli %index, %c8 : i64
  %second = arith.addi %first, %c4 : i64
  %x = simt.load %data[%first] align 4 : f32
  %y = simt.load %data[%second] mask %on align 4 : f32
  return %x, %y : f32, f32
}

// CHECK-LABEL: @store_comes_between
// CHECK-COUNT-2: simt.load {{.+}} align 4 : f32{{$}}
func.func @store_comes_between(%data: !simt.root {simt.divisibility = 16}) -> (f32, f32)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %c4 = arith.constant 4 : i64
  %c8 = arith.constant 8 : i64
  %lane = simt.lane 0
  %index = arith.extsi %lane : i32 to i64
  %first = arith.muli %index, %c8 : i64
  %second = arith.addi %first, %c4 : i64
  %x = simt.load %data[%first] align 4 : f32
  simt.store %data[%second] = %x align 4 : f32
  %y = simt.load %data[%second] align 4 : f32
  return %x, %y : f32, f32
}
