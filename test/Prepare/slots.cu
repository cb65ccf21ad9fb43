// RUN: weft compile %s --emit llvm | FileCheck %s

struct Span {
  char tag;
  float *data;
  bool flags[2];
};

// CHECK-LABEL: define {{.*}} @unread_padding_has_no_slot(
// CHECK-SAME: i8 %span.0, ptr %span.8, i8 %span.16, i8 %span.17, i8 %on)
extern "C" __global__ void unread_padding_has_no_slot(Span span, bool on) { *span.data = on; }

// CHECK-LABEL: define {{.*}} @padding_that_is_read_has_slots(
// CHECK-SAME: i8 %span.0, i32 %span.4, ptr %span.8,
extern "C" __global__ void padding_that_is_read_has_slots(Span span) {
  *span.data = reinterpret_cast<int *>(&span)[1];
}
