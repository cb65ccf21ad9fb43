// With no --block, a kernel is compiled for the one constant shape that the file launches it with.
// RUN: rm -rf %t && weft compile %s -o %t
// DEFINE: %{block} = sh -c 'tr -d " \n" < "$0" | grep -o "\"block\":\[[0-9,]*\]" || echo open'

__global__ void variable(int *p) { *p = 0; }
// RUN: %{block} %t/variable.json | FileCheck %s -DSHAPE=[256,1,1]
__global__ void fields(int *p) { *p = 0; }
// RUN: %{block} %t/fields.json | FileCheck %s -DSHAPE=[16,8,2]
__global__ void wrapped(int *p) { *p = 0; }
// RUN: %{block} %t/wrapped.json | FileCheck %s -DSHAPE=[96,1,1]
__global__ void twoShapes(int *p) { *p = 0; }
// RUN: %{block} %t/twoShapes.json | FileCheck %s -DSHAPE=open
__global__ void sometimesUnknown(int *p) { *p = 0; }
// RUN: %{block} %t/sometimesUnknown.json | FileCheck %s -DSHAPE=open
__global__ void tooLarge(int *p) { *p = 0; }
// RUN: %{block} %t/tooLarge.json | FileCheck %s -DSHAPE=open
__global__ void neverLaunched(int *p) { *p = 0; }
// RUN: %{block} %t/neverLaunched.json | FileCheck %s -DSHAPE=open

// CHECK: [[SHAPE]]

static void launchWrapped(int *p, int warps) { wrapped<<<1, warps * 32>>>(p); }

void launch(int *p, int n) {
  const int threads = 256;
  variable<<<(n + threads - 1) / threads, threads>>>(p);
  variable<<<1, 256>>>(p);
  dim3 block(16, 8);
  block.z = 2;
  fields<<<n, block>>>(p);
  launchWrapped(p, 3);
  if (n > 0)
    twoShapes<<<1, 32>>>(p);
  else
    twoShapes<<<1, 64>>>(p);
  sometimesUnknown<<<1, 32>>>(p);
  sometimesUnknown<<<1, n>>>(p);
  tooLarge<<<1, 2048>>>(p);
}
