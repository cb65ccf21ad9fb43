// A function runs wherever any of its declarations says, and may call the host's functions so long
// as no kernel reaches it.
// RUN: weftcc %s -o %t && %t | FileCheck %s
// RUN: not weftcc -DREACHED -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REACHED

template <class T>
struct Box {
  __host__ __device__ T twice() const;
  __device__ T next();
  T value;
};
template <class T>
T Box<T>::twice() const {
  return 2 * value;
}
template <class T>
T Box<T>::next() {
  return value + 1;
}

int square(int);
__host__ __device__ int square(const int x) { return x * x; }

// REACHED: execution-spaces.cu:[[# @LINE + 1]]:[[#]]: error: reference to __host__ function 'atoi'
__host__ __device__ int parse(const char *text) { return atoi(text); }

__global__ void show(Box<int> box) {
  printf("%d %d %d\n", box.twice(), box.next(), square(box.value));
#ifdef REACHED
  parse("1");
#endif
}

int main() {
  // CHECK: 10 25
  // CHECK-NEXT: 10 6 25
  Box<int> box = {parse("5")};
  printf("%d %d\n", box.twice(), square(5));
  show<<<1, 1>>>(box);
  return cudaDeviceSynchronize();
}
