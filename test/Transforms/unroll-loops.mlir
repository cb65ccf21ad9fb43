// RUN: weft-opt %s --weft-unroll-loops --weft-simplify | FileCheck %s

// CHECK-LABEL: @sum_keeps_its_order
// CHECK: %[[WHOLE:.+]] = scf.for %{{.+}} = %c0_i64 to %[[SPLIT:[^ ]+]] {{.+}} iter_args(%[[SUM:[^ ]+]] =
// CHECK: %[[FIRST:.+]] = arith.addf %[[SUM]],
// CHECK: arith.addf %[[FIRST]],
// CHECK: %[[MORE:.+]] = scf.for %{{.+}} = %[[SPLIT]] to %[[REST:[^ ]+]] step %c32_i64 iter_args(%{{.+}} = %[[WHOLE]])
// CHECK: scf.for %{{.+}} = %[[REST]] to %arg1 step %c4_i64 iter_args(%{{.+}} = %[[MORE]])
func.func @sum_keeps_its_order(%in: !simt.root, %end: i64) -> f32
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1,
                simt.min_threads = 2048} {
  %c0 = arith.constant 0 : i64
  %c4 = arith.constant 4 : i64
  %zero = arith.constant 0.0 : f32
  %total = scf.for %k = %c0 to %end step %c4 iter_args(%sum = %zero) -> f32 : i64 {
    %term = simt.load %in[%k] align 4 : f32
    %next = arith.addf %sum, %term : f32
    scf.yield %next : f32
  }
  return %total : f32
}

// CHECK-LABEL: @short_loop_disappears
// CHECK-NOT: scf.for
// CHECK: simt.load %arg0[%c0_i64]
// CHECK: simt.load %arg0[%c4_i64]
// CHECK-NOT: simt.load
func.func @short_loop_disappears(%in: !simt.root) -> f32
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %c0 = arith.constant 0 : i64
  %c4 = arith.constant 4 : i64
  %zero = arith.constant 0.0 : f32
  %end = arith.constant 8 : i64
  %total = scf.for %k = %c0 to %end step %c4 iter_args(%sum = %zero) -> f32 : i64 {
    %term = simt.load %in[%k] align 4 : f32
    %next = arith.addf %sum, %term : f32
    scf.yield %next : f32
  }
  return %total : f32
}

// CHECK-LABEL: @cpu_loop_stays
// CHECK: scf.for %{{.+}} = %c0_i64 to %c8_i64 step %c4_i64
func.func @cpu_loop_stays(%in: !simt.root) -> f32
    attributes {simt.target = "cpu", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %c0 = arith.constant 0 : i64
  %c4 = arith.constant 4 : i64
  %zero = arith.constant 0.0 : f32
  %end = arith.constant 8 : i64
  %total = scf.for %k = %c0 to %end step %c4 iter_args(%sum = %zero) -> f32 : i64 {
    %term = simt.load %in[%k] align 4 : f32
    %next = arith.addf %sum, %term : f32
    scf.yield %next : f32
  }
  return %total : f32
}

// CHECK-LABEL: @divergent_loop_votes_after_several_trips
// CHECK: arith.muli
// CHECK: simt.reduce
// CHECK-NEXT: scf.condition
func.func @divergent_loop_votes_after_several_trips(%n: i32) -> i32
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %lane = simt.lane 0
  %result = scf.while (%x = %lane) : (i32) -> i32 {
    %stays = arith.cmpi slt, %x, %n : i32
    %any = simt.reduce or block %stays : i1
    scf.condition(%any) %x : i32
  } do {
  ^bb0(%x: i32):
    %next = arith.muli %x, %x : i32
    scf.yield %next : i32
  } attributes {simt.may_overrun}
  return %result : i32
}

// CHECK-LABEL: @loop_that_must_not_overrun_votes_on_every_trip
// CHECK-NOT: arith.muli
// CHECK: scf.condition
func.func @loop_that_must_not_overrun_votes_on_every_trip(%n: i32) -> i32
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  %lane = simt.lane 0
  %result = scf.while (%x = %lane) : (i32) -> i32 {
    %stays = arith.cmpi slt, %x, %n : i32
    %any = simt.reduce or block %stays : i1
    scf.condition(%any) %x : i32
  } do {
  ^bb0(%x: i32):
    %next = arith.muli %x, %x : i32
    scf.yield %next : i32
  }
  return %result : i32
}

// CHECK-LABEL: @many_accesses_get_fewer_copies
// CHECK: scf.for {{.+}} step %c16_i64
func.func @many_accesses_get_fewer_copies(%in: !simt.root, %out: !simt.root, %end: i64)
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1,
                simt.min_threads = 2048} {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  scf.for %k = %c0 to %end step %c1 : i64 {
    %byte = simt.load %in[%k] align 1 : i8
    simt.store %out[%k] = %byte align 1 : i8
    simt.store %out[%end] = %byte align 1 : i8
    simt.store %out[%c0] = %byte align 1 : i8
    simt.store %out[%c1] = %byte align 1 : i8
  }
  return
}
