// nvcc needs no `template` before a dependent name, where the call also parses as comparisons.
// RUN: weftcc %s -o %t 2>&1 | count 0
// RUN: env WEFT_BACKEND=cpu %t | FileCheck %s
// CHECK: 21 21
//
// Other errors are still reported, once.
// RUN: not weftcc -c -DWRONG %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WRONG --implicit-check-not=error:
// WRONG: error: no member named 'unknown'

// clang-format off
struct Adder {
  template <int N> __host__ __device__ int add(int x) const { return N + x; }
  template <int N> static __host__ __device__ int times(int x) { return N * x; }
};

#define ADD_FOUR(object, x) object.add<4>(x)

template <typename T> __host__ __device__ int use(T object, T *pointer) {
  int first = object.add<1>(0), second = pointer->add<2>(first);
  second = ADD_FOUR(object, second);
#ifdef WRONG
  object.unknown();
#endif
  return T::times<3>(second);
}

__global__ void kernel(Adder adder) { printf("%d ", use(adder, &adder)); }

int main() {
  Adder adder;
  kernel<<<1, 1>>>(adder);
  cudaDeviceSynchronize();
  printf("%d\n", use(adder, &adder));
}
