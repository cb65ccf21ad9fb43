// RUN: rm -rf %t && mkdir %t
// RUN: weft compile %s --emit module -o %t/k.weftmod
// DEFINE: %{refuses} = not weft compile %t/k.weftmod --emit cubin -o %t/k.cubin

// RUN: %{refuses} --kernel plain --target cuda:61 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: errors.cu:[[@LINE+1]]: error: unsupported architecture 'sm_61'; the SASS back end has sm_70, sm_75, sm_80, sm_86, sm_89 and sm_90
__global__ void plain(int *x) { *x = 1; }

// RUN: %{refuses} --kernel plain --target hip:gfx942 2>&1 | FileCheck %s --check-prefix=AMD
// AMD: error: '--emit cubin' is code for an NVIDIA GPU, but the target is 'hip:gfx942'
// RUN: %{refuses} --kernel plain --schedule fastest 2>&1 | FileCheck %s --check-prefix=POLICY
// POLICY: error: unknown value 'fastest' for '--schedule'; use latency, source or safe
// RUN: not weft compile %t/k.weftmod --schedule safe 2>&1 | FileCheck %s --check-prefix=NOT-SASS
// NOT-SASS: error: '--schedule' needs '--emit' sass or cubin
// RUN: not weft compile %t/k.weftmod --emit cubin 2>&1 | FileCheck %s --check-prefix=BINARY
// BINARY: error: '--emit cubin' is not text

// RUN: %{refuses} --kernel hoards 2>&1 | FileCheck %s --check-prefix=FRAME
// FRAME: errors.cu:[[@LINE+1]]: error: this kernel's local variables take more than the 524288 bytes
__global__ void hoards(int *x) {
  volatile int hoard[70000], more[70000];
  hoard[x[0]] = more[x[1]] = 1;
  x[1] = hoard[x[2]] + more[x[3]];
}

// RUN: %{refuses} --kernel unknown 2>&1 | FileCheck %s --check-prefix=BUILTIN
// BUILTIN: errors.cu:[[@LINE+2]]:40: error: the builtin '__weft_from_the_future' is not supported by the SASS back end for sm_90
extern "C" __device__ int __weft_from_the_future();
__global__ void unknown(int *x) { *x = __weft_from_the_future(); }

// RUN: test ! -e %t/k.cubin

// RUN: %{refuses} --kernel manyParameters --target cuda:80 2>&1 | FileCheck %s --check-prefix=PARAMETERS
// PARAMETERS: errors.cu:[[@LINE+2]]: error: this kernel's parameters take 4808 bytes as whole words, but the SASS back end supports 4096 for sm_80
struct Many { double values[600]; };
__global__ void manyParameters(Many many, double *x) { *x = many.values[599]; }
