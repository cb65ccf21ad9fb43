// Offsets past 2^32 bytes, from each kind of index. Only a few pages are touched, unless there is an
// argument, which is for a GPU.
// RUN: weftcc %s -o %t
// RUN: %t | FileCheck %s
// RUN: env WEFT_OPT=0 %t | FileCheck %s
// RUN: env WEFT_CHECK=1 %t | FileCheck %s
// CHECK: cudaSuccess, 0 wrong

constexpr size_t bytes = (size_t{1} << 32) + (1 << 26), words = bytes / 4;

template <class Index, class Element>
__global__ void mark(Element *data, Index first, Index count, Element value) {
  Index i = blockIdx.x * Index(blockDim.x) + threadIdx.x;
  if (i < count)
    data[first + i] = value;
}

// Each factor is small, and their product is not.
__global__ void markRows(int *data, int width, int value) {
  data[blockIdx.x * width + threadIdx.x] = value;
}

__global__ void sumColumn(const int *data, int rows, int width, int *sums) {
  int sum = 0;
  for (int row = 0; row < rows; ++row)
    sum += data[row * width + threadIdx.x];
  sums[threadIdx.x] = sum;
}

__global__ void countOthers(const char *data, size_t count, char value, int *others) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    if (data[i] != value)
      atomicAdd(others, 1);
}

int wrong = 0;

template <class Element>
void expect(const Element *onDevice, Element want) {
  Element got = 0;
  cudaMemcpy(&got, onDevice, sizeof got, cudaMemcpyDeviceToHost);
  if (got != want)
    printf("check %d: %d, expected %d\n", ++wrong, int(got), int(want));
}

int main(int argc, char **) {
  char *data = nullptr;
  int *results = nullptr;
  cudaMalloc(&data, bytes);
  cudaMalloc(&results, 64 * sizeof(int));
  int *wide = reinterpret_cast<int *>(data);

  mark<int, int><<<4, 256>>>(wide, (1 << 30) - 500, 1000, 1);
  expect(wide + (1 << 30) + 499, 1);
  mark<unsigned, char><<<4, 256>>>(data, ~0u - 1000, 1000, 2);
  expect(data + ~0u - 1, char{2});
  mark<size_t, char><<<4, 256>>>(data, bytes - 1000, 1000, 3);
  expect(data + bytes - 1, char{3});

  constexpr int rows = 65, width = 1 << 24;
  markRows<<<rows, 64>>>(wide, width, 4);
  expect(wide + (rows - 1) * width + 63, 4);
  markRows<<<1, 64>>>(wide, width, 5);
  sumColumn<<<1, 64>>>(wide, rows, width, results);
  expect(results + 63, 4 * rows + 1);

  cudaMemset(data + bytes - 200001, 9, 200000);
  expect(data + bytes - 200001, char{9});
  expect(data + bytes - 2, char{9});
  expect(data + bytes - 1, char{3});

  if (argc > 1) {
    cudaMemset(results, 0, sizeof(int));
    cudaMemset(data, 6, bytes);
    countOthers<<<1024, 256>>>(data, bytes, 6, results);
    mark<size_t, char><<<bytes / 256, 256>>>(data, 0, bytes, 7);
    countOthers<<<1024, 256>>>(data, bytes, 7, results);
    mark<int, int><<<words / 256, 256>>>(wide, 0, words, 0x08080808);
    countOthers<<<1024, 256>>>(data, bytes, 8, results);
    expect(results, 0);
  }
  printf("%s, %d wrong\n", cudaGetErrorName(cudaDeviceSynchronize()), wrong);
}
