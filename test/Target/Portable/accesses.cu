// RUN: weft compile %s --target portable --block 256 --small-grid -o %t
// RUN: cat %t/*.ttir | FileCheck %s --implicit-check-not=gpu.barrier --implicit-check-not=__nv_
// RUN: FileCheck %s --check-prefix=MANIFEST < %t/e_tree.json
// RUN: weft compile %s --target portable:cuda --block 256 --kernel e_tree | FileCheck %s --check-prefix=GPU
// RUN: weft compile %s --target portable --block 256 --kernel d_gather --explain -o %t.ttir 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXPLAIN

// A bound becomes a count of lanes, and no other form is needed.
// CHECK-LABEL: @{{.*}}a_bounded
// CHECK:       %[[RANGE:.+]] = tt.make_range
// CHECK-NOT:   tt.reduce
// CHECK:       %[[MASK:.+]] = arith.cmpi slt, %[[RANGE]],
// CHECK:       tt.load %{{.+}}, %[[MASK]]
// CHECK:       math.exp
// CHECK:       tt.store %{{.+}}, %{{.+}}, %[[MASK]]
__global__ void a_bounded(float *out, const float *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = expf(in[i]);
}

// CHECK-LABEL: @{{.*}}b_stride
// CHECK-NOT:   tt.reduce
// CHECK:       arith.muli {{.*}} : tensor<1024xi64>
// CHECK:       tt.store %{{.+}}, %{{.+}}, %{{.+}} :
__global__ void b_stride(float *out, int stride, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i * stride] = 1;
}

// The first tile's first lane is inactive, so that tile scatters, with no mask.
// CHECK-LABEL: @{{.*}}c_lowerBound
// CHECK:       scf.for
// CHECK:         tt.store %{{[0-9]+}}, %{{[a-z_0-9]+}}, %{{[0-9]+}} :
// CHECK:       scf.for
// CHECK:         tt.store %{{[0-9]+}}, %{{[0-9]+}} :
__global__ void c_lowerBound(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 3 && i < n)
    out[i - 3] = i;
}

// CHECK-LABEL: @{{.*}}d_gather
// CHECK-NOT:   scf.if
// CHECK:       scf.for
// CHECK:         tt.load %{{[0-9]+}} : tensor<{{[0-9]+}}x!tt.ptr<f32>>
__global__ void d_gather(float *out, const float *table, const int *ids, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    // EXPLAIN: accesses.cu:[[@LINE+1]]:{{.*}} remark: this access is no strided box
    out[i] = table[ids[i]];
}

// Shared memory is scratch of the type that it holds.
// CHECK-LABEL: @{{.*}}e_tree
// CHECK-NOT:   tt.bitcast {{.*}}!tt.ptr
// MANIFEST:    "target": "portable"
// MANIFEST:    "kind": "scratch",
// MANIFEST:    "type": "*fp32"
// GPU:         gpu.barrier
__global__ void e_tree(float *data) {
  __shared__ float staged[256];
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = staged[255 - threadIdx.x];
}
