// RUN: weft-opt %s --weft-place-memory | FileCheck %s

// CHECK-LABEL: @unused_atomic_is_native
// CHECK-SAME: simt.native_shared
func.func @unused_atomic_is_native(%at: i64, %value: i32) attributes {simt.target = "cuda:90"} {
  %shared = simt.buffer shared 0
  %old = simt.atomic add block %shared[%at], %value : i32
  return
}

// CHECK-LABEL: @used_atomic_needs_scratch
// CHECK-NOT: simt.native_shared
// CHECK: return
func.func @used_atomic_needs_scratch(%at: i64, %value: i32) -> i32
    attributes {simt.target = "cuda:90"} {
  %shared = simt.buffer shared 0
  %old = simt.atomic add block %shared[%at], %value : i32
  return %old : i32
}

// CHECK-LABEL: @generic_pointer_needs_scratch
// CHECK-NOT: simt.native_shared
// CHECK: return
func.func @generic_pointer_needs_scratch(%at: i64, %value: i32) attributes {simt.target = "cuda:90"} {
  %shared = simt.buffer shared 0
  %anywhere = simt.buffer generic 0
  %address = simt.address_of %shared
  simt.store %shared[%at] = %value align 4 : i32
  simt.store %anywhere[%address] = %value align 4 : i32
  return
}

// CHECK-LABEL: @amd_uses_scratch
// CHECK-NOT: simt.native_shared
// CHECK: return
func.func @amd_uses_scratch(%at: i64, %value: i32) attributes {simt.target = "hip:gfx942"} {
  %shared = simt.buffer shared 0
  simt.store %shared[%at] = %value align 4 : i32
  return
}

// CHECK-LABEL: @only_written_roots_are_racy
// CHECK: simt.load %arg0
// CHECK: simt.load racy %arg1
func.func @only_written_roots_are_racy(%in: !simt.root, %out: !simt.root, %at: i64)
    attributes {simt.target = "cuda:90"} {
  %a = simt.load %in[%at] align 4 : i32
  %b = simt.load %out[%at] align 4 : i32
  simt.store %out[%at] = %a align 4 : i32
  return
}
