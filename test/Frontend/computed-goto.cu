// RUN: not weft check %s 2>&1 | FileCheck %s

// CHECK: :[[#@LINE+1]]:{{.*}} error: device code cannot take the address of a label
__global__ void jump(int *p) {
  static const void *labels[] = {&&even, &&odd};
  goto *labels[*p & 1];
even:
  ++*p;
odd:
  ++*p;
}

__global__ void other() {}
