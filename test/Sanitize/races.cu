// Each kernel runs first with its barrier and then without.
// RUN: weftcc --sanitize %s -o %t
// RUN: %t 2>&1 | FileCheck %s --check-prefix=FINE --implicit-check-not=error:
// RUN: not %t broken 2>&1 | FileCheck %s --implicit-check-not=error:
// FINE: done 2016

// Thread 0 reads before thread 63 has written, but the fault is the race.
__global__ void reverse(int *out, bool synchronizes) {
  __shared__ int row[64];
  // CHECK: races.cu:[[@LINE+2]]:{{.*}} error: data race: write of byte 128 of shared variable 'row', by thread (32,0,0) of block (0,0,0)
  // CHECK: races.cu:[[@LINE+4]]:{{.*}} note: no '__syncthreads' separates it from this read by thread (31,0,0)
  row[threadIdx.x] = threadIdx.x;
  if (synchronizes)
    __syncthreads();
  out[threadIdx.x] = row[63 - threadIdx.x];
}

// The next trip overwrites what others are still reading.
__global__ void tiles(int *out, bool synchronizes) {
  __shared__ int tile[64];
  for (int trip = 0; trip < 2; ++trip) {
    // CHECK: error: data race: read of byte 0 of shared variable 'tile'
    tile[threadIdx.x] = trip;
    __syncthreads();
    out[threadIdx.x] += tile[0];
    if (synchronizes)
      __syncthreads();
  }
}

__global__ void inWarp(int *out, bool synchronizes) {
  __shared__ int lanes[32];
  lanes[threadIdx.x] = 1;
  // The mask leaves out the lanes that write what this one reads.
  __syncwarp(synchronizes ? ~0u : 0xffffu << (threadIdx.x & 16));
  // CHECK: error: data race: {{.*}} 'lanes'
  // CHECK: note: no '__syncwarp' or '__syncthreads' separates
  out[threadIdx.x] = lanes[threadIdx.x ^ 16];
}

__global__ void histogram(int *out, bool clears) {
  __shared__ int bins[4];
  if (clears && threadIdx.x < 4)
    bins[threadIdx.x] = 0;
  __syncthreads();
  // CHECK: races.cu:[[@LINE+2]]:{{.*}} error: atomic update of uninitialized shared memory, by thread (0,0,0)
  // CHECK: note: no thread of this block has written byte 0 of shared variable 'bins'
  atomicAdd(&bins[threadIdx.x % 4], 1);
}

// All may store one value, but not several.
__global__ void flag(int *out, bool agrees) {
  __shared__ int found;
  // CHECK: error: data race: write of byte 0 of shared variable 'found', by thread (1,0,0)
  found = agrees ? 1 : threadIdx.x;
  out[threadIdx.x] = found;
}

__global__ void locked(int *out, bool locks) {
  __shared__ int lock, total;
  if (threadIdx.x == 0)
    lock = total = 0;
  __syncthreads();
  while (locks && atomicCAS(&lock, 0, 1) != 0) {
  }
  // CHECK: error: data race: {{.*}} 'total'
  total += threadIdx.x;
  __threadfence_block();
  if (locks)
    atomicExch(&lock, 0);
  __syncthreads();
  *out = total;
}

// A thread that ignores an atomic's result has learnt nothing of the others.
__global__ void counted(int *out, bool synchronizes) {
  __shared__ int cells[64];
  cells[threadIdx.x] = 1;
  atomicAdd(out, 1);
  if (synchronizes)
    __syncthreads();
  // CHECK: error: data race: read {{.*}} 'cells'
  if (threadIdx.x >= 32)
    out[threadIdx.x] = cells[threadIdx.x - 32];
}

// To set a bit-field is not to read its neighbours.
__global__ void fields(int *out) {
  __shared__ struct { unsigned low : 3, high : 5; } packed[64];
  packed[threadIdx.x].low = 0;
  packed[threadIdx.x].high = threadIdx.x;
  out[threadIdx.x] = packed[threadIdx.x].high;
}

// CHECK: done
// CHECK: weft: the sanitizer found 7 errors
int main(int argc, char **) {
  int *out = nullptr;
  cudaMallocManaged(&out, 128 * sizeof(int));
  bool isRight = argc == 1;
  reverse<<<1, 64>>>(out, isRight);
  tiles<<<1, 64>>>(out, isRight);
  inWarp<<<1, 32>>>(out, isRight);
  histogram<<<1, 64>>>(out, isRight);
  flag<<<1, 64>>>(out, isRight);
  locked<<<1, 64>>>(out, isRight);
  counted<<<1, 64>>>(out + 64, isRight);
  fields<<<1, 64>>>(out + 64);
  cudaDeviceSynchronize();
  printf("done %d\n", *out);
}
