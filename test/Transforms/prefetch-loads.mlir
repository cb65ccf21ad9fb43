// RUN: weft-opt %s --weft-prefetch-loads | FileCheck %s

// CHECK-LABEL: @load_passes_a_store
// CHECK: simt.load
// CHECK: simt.store
func.func @load_passes_a_store(%in: !simt.root {simt.restrict}, %out: !simt.root, %i: i64, %j: i64, %value: i32) -> i32
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  simt.store %out[%i] = %value align 4 : i32
  %loaded = simt.load %in[%j] align 4 : i32
  return %loaded : i32
}

// CHECK-LABEL: @store_may_feed_it
// CHECK: simt.store
// CHECK: simt.load
func.func @store_may_feed_it(%in: !simt.root, %out: !simt.root, %i: i64, %j: i64, %value: i32) -> i32
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  simt.store %out[%i] = %value align 4 : i32
  %loaded = simt.load %in[%j] align 4 : i32
  return %loaded : i32
}

// CHECK-LABEL: @barrier_stops_it
// CHECK: simt.store
// CHECK: simt.load
func.func @barrier_stops_it(%in: !simt.root {simt.restrict}, %out: !simt.root, %i: i64, %j: i64, %value: i32) -> i32
    attributes {simt.target = "cuda:90", simt.tile = array<i32: 32, 1, 1, 1>, simt.warps = 1} {
  simt.store %out[%i] = %value align 4 : i32
  simt.barrier
  %loaded = simt.load %in[%j] align 4 : i32
  return %loaded : i32
}
