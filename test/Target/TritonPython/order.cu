// Python evaluates arithmetic in the order of the Triton IR, so both give the same machine code.
// RUN: weft compile %s --emit triton-py --block 64 --no-opt --kernel early | FileCheck %s --check-prefix=EARLY
// RUN: weft compile %s --emit triton-py --block 64 --no-opt --kernel late | FileCheck %s --check-prefix=LATE

// EARLY:      [[PRODUCT:[a-z_0-9]+]] = x_tile * 3
// EARLY:      y_tile = tl.load(
// EARLY:      [[PRODUCT]] ^ y_tile
__global__ void early(int *x, int *y) { x[threadIdx.x] = (x[threadIdx.x] * 3) ^ y[threadIdx.x]; }

// LATE: x_tile ^ (y_tile * 3)
__global__ void late(int *x, int *y) { x[threadIdx.x] = x[threadIdx.x] ^ (y[threadIdx.x] * 3); }
