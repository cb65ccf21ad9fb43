// RUN: weft-opt %s --weft-remove-idle-barriers | FileCheck %s

// CHECK-LABEL: @separate_arrays
// CHECK-NOT:   simt.barrier
func.func @separate_arrays(%in: !simt.root {simt.restrict}, %out: !simt.root, %at: i64) {
  %v = simt.load %in[%at] align 4 : i32
  simt.barrier
  simt.store %out[%at] = %v align 4 : i32
  return
}

// CHECK-LABEL: @one_of_several_stays
// CHECK:       simt.barrier
// CHECK-NOT:   {{simt.barrier|simt.fence}}
func.func @one_of_several_stays(%in: !simt.root, %out: !simt.root, %at: i64, %c: i1) {
  %v = simt.load %in[%at] align 4 : i32
  simt.barrier
  simt.fence warp
  scf.if %c {
    simt.barrier
  }
  simt.store %out[%at] = %v align 4 : i32
  return
}

// CHECK-LABEL: @next_trip_conflicts
// CHECK:       simt.barrier
func.func @next_trip_conflicts(%out: !simt.root, %first: i64, %end: i64, %step: i64, %v: i32) {
  scf.for %at = %first to %end step %step : i64 {
    simt.store %out[%at] = %v align 4 : i32
    simt.barrier
  }
  return
}

// Another block takes the ticket to mean that all of this one's stores are done.
// CHECK-LABEL: @ticket_publishes_stores
// CHECK:       simt.barrier
func.func @ticket_publishes_stores(%out: !simt.root {simt.restrict}, %count: !simt.root, %at: i64, %v: i32) {
  simt.store %out[%at] = %v align 4 : i32
  simt.fence device
  simt.barrier
  %ticket = simt.atomic add device %count[%at], %v : i32
  return
}

// The threads on the outer branch's other side store and end before the barrier opens.
// CHECK-LABEL: @waits_for_leaving_threads
// CHECK:       simt.barrier
func.func @waits_for_leaving_threads(%out: !simt.root, %at: i64, %v: i32, %stays: i1, %c: i1) {
  scf.if %stays {
    scf.if %c {
      simt.barrier
      %left = simt.load %out[%at] align 4 : i32
    }
  } else {
    simt.store %out[%at] = %v align 4 : i32
  }
  return
}
