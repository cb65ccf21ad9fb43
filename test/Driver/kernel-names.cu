// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{find} = weft compile %t.weftmod --emit llvm --kernel

extern "C" __global__ void plain(int *p) { *p = 1; }
// RUN: %{find} plain | FileCheck %s -DNAME=plain

// A name in the global scope wins over the same name in a namespace.
__global__ void step(int *p) { *p = 2; }
// RUN: %{find} step | FileCheck %s -DNAME=_Z4stepPi
// RUN: %{find} _Z4stepPi | FileCheck %s -DNAME=_Z4stepPi

namespace outer::inner {
__global__ void step(int *p) { *p = 3; }
// RUN: %{find} inner::step | FileCheck %s -DNAME=_ZN5outer5inner4stepEPi
// RUN: %{find} ::outer::inner::step | FileCheck %s -DNAME=_ZN5outer5inner4stepEPi

template <typename T, unsigned Count>
__global__ void fill(T *p) {
  *p = Count;
}
template __global__ void fill<float, 4>(float *);
template __global__ void fill<int, 8>(int *);
// RUN: %{find} 'fill<int,8>' | FileCheck %s -DNAME=_ZN5outer5inner4fillIiLj8EEEvPT_
// RUN: %{find} 'fill(float *)' | FileCheck %s -DNAME=_ZN5outer5inner4fillIfLj4EEEvPT_
} // namespace outer::inner

// CHECK: define {{.*}}@[[NAME]](

// RUN: not %{find} fill 2>&1 | FileCheck %s --check-prefix=AMBIGUOUS
// AMBIGUOUS:      error: kernel name 'fill' is ambiguous
// AMBIGUOUS-NEXT: note: candidate: outer::inner::fill<float, 4u>(float*)
// AMBIGUOUS-NEXT: note: candidate: outer::inner::fill<int, 8u>(int*)
// AMBIGUOUS-NOT:  note

// RUN: not %{find} 'fill<char, 1>' 2>&1 | FileCheck %s --check-prefix=UNUSED
// UNUSED: error: no kernel named 'fill<char, 1>' (a template kernel must be launched or
