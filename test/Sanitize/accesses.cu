// RUN: weftcc --sanitize %s -o %t
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error: --check-prefix

// RUN: %t fine 2>&1 | %{check}=FINE
// FINE: done

// RUN: not %t global 2>&1 | %{check}=GLOBAL
// RUN: not %t far 2>&1 | %{check}=FAR
// RUN: not %t wrapped 2>&1 | %{check}=WRAPPED
// RUN: not %t freed 2>&1 | %{check}=FREED
// RUN: not %t null 2>&1 | %{check}=NULL
// RUN: not %t host 2>&1 | %{check}=HOST
__global__ void fill(float *out, int shift) {
  // GLOBAL: accesses.cu:[[@LINE+8]]:54: error: out-of-bounds write of 4 bytes, by thread (31,0,0) of block (1,0,0)
  // GLOBAL-NEXT: | out[blockIdx.x
  // GLOBAL-NEXT: ^
  // GLOBAL-NEXT: note: the address is 0 bytes past the end of an allocation of 256 bytes
  // GLOBAL-NEXT: note: in kernel 'fill(float*, int)'
  // GLOBAL-NEXT: weft: the sanitizer found 1 error
  // FAR: error: out-of-bounds write
  // FAR: note: the address is 40000 bytes before an allocation
  out[blockIdx.x * blockDim.x + threadIdx.x + shift] = 1;
  // WRAPPED: error: out-of-bounds write
  // WRAPPED: has an unsigned index gone below zero?
  // FREED: error: use after free: write of 4 bytes
  // FREED: note: the address is 0 bytes into a freed allocation of 256 bytes
  // NULL: error: out-of-bounds write
  // NULL: comes from a null pointer
  // HOST: error: out-of-bounds write
  // HOST: is it the host's memory?
}

// The optimiser would drop this read, whose result nothing uses.
// RUN: not %t unused 2>&1 | %{check}=UNUSED
// UNUSED: accesses.cu:[[@LINE+2]]:{{.*}} error: out-of-bounds read of 4 bytes
// UNUSED: accesses.cu:[[@LINE+2]]:{{.*}} note: called from 'peek' here
__device__ float element(const float *in, int index) { return in[index]; }
__global__ void peek(const float *in) { element(in, 64); }

// RUN: not %t atomic 2>&1 | %{check}=ATOMIC
// ATOMIC: accesses.cu:[[@LINE+1]]:{{.*}} error: out-of-bounds atomic update of 4 bytes
__global__ void count(float *bins, int bin) { atomicAdd(&bins[bin], 1.0f); }

// RUN: not %t misaligned 2>&1 | %{check}=MISALIGNED
// MISALIGNED: error: misaligned read of 16 bytes
// MISALIGNED: is not a multiple of 16
__global__ void wide(float *data, int first) {
  float4 four = *reinterpret_cast<float4 *>(data + first);
  data[0] = four.x + four.w;
}

// RUN: not %t shared 2>&1 | %{check}=SHARED
// SHARED: error: out-of-bounds write of 4 bytes, by thread (32,0,0)
// SHARED: note: the address is 0 bytes past the end of shared variable 'tile' of 128 bytes
// RUN: not %t dynamic 2>&1 | %{check}=DYNAMIC
// DYNAMIC: error: out-of-bounds write of 4 bytes, by thread (8,0,0)
// DYNAMIC: past the end of dynamic shared memory 'extra' of 32 bytes
__global__ void stage() {
  __shared__ float tile[32];
  extern __shared__ float extra[];
  tile[threadIdx.x] = 0;
  extra[threadIdx.x] = 0;
}

// Which array it is cannot be told until the kernel runs.
// RUN: not %t either 2>&1 | %{check}=EITHER
// EITHER: error: out-of-bounds write
// EITHER: note: the address is 4 bytes before local variable 'own' of 32 bytes
__global__ void either(bool isShared, int index) {
  __shared__ int common[8];
  int own[8];
  (isShared ? common : own)[index] = 1;
}

// Unrolling makes the index a constant, and then the access would vanish.
// RUN: not %t local 2>&1 | %{check}=LOCAL
// LOCAL: error: out-of-bounds read of 4 bytes
// LOCAL: note: the address is 0 bytes past the end of local variable 'parts' of 16 bytes
template <int last>
__global__ void sum(float *out) {
  float parts[4] = {1, 2, 3, 4};
  for (int index = 0; index <= last; ++index)
    *out += parts[index];
}

// RUN: not %t variable 2>&1 | %{check}=VARIABLE
// VARIABLE: error: out-of-bounds read
// VARIABLE: past the end of device variable 'table' of 16 bytes
__constant__ float table[4], neighbour[4];
__global__ void look(float *out, int index) { *out = table[index] + neighbour[0]; }

// RUN: env WEFT_BACKEND=opencl %t fine 2>&1 | FileCheck %s --check-prefix=ELSEWHERE
// ELSEWHERE: weft: error: a program built with --sanitize runs on the CPU, but WEFT_BACKEND is 'opencl'

int main(int, char **argv) {
  auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
  float *data = nullptr, *other = nullptr, onHost[64];
  cudaMalloc(&data, sizeof onHost);
  if (is("freed"))
    cudaFree(data);
  cudaMalloc(&other, sizeof onHost);
  fill<<<is("global") ? 2 : 1, 32>>>(is("null") ? nullptr : is("host") ? onHost : data - (is("far") ? 10000 : 0),
                                     is("wrapped") ? -1 : is("global"));
  if (is("unused"))
    peek<<<1, 1>>>(data);
  count<<<1, 1>>>(data, is("atomic") ? 64 : 63);
  wide<<<1, 1>>>(data, is("misaligned") ? 2 : 4);
  stage<<<1, is("shared") ? 33 : 32, is("dynamic") ? 32 : 256>>>();
  either<<<1, 1>>>(false, is("either") ? -1 : 7);
  (is("local") ? sum<4> : sum<3>)<<<1, 1>>>(data);
  look<<<1, 1>>>(data, is("variable") ? 4 : 3);
  puts("done");
}
