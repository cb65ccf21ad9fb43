// RUN: weft compile %s --kernel reverse --block 64 --target cuda:90 -o %t.ttir
// RUN: cat %t.ttir %t.json | FileCheck %s --check-prefix=NATIVE --implicit-check-not=scf.for
// RUN: weft compile %s --kernel reverse --block 64 --target hip:gfx942 -o %t.ttir
// RUN: cat %t.ttir %t.json | FileCheck %s --check-prefix=AMD --implicit-check-not=inline_asm
// RUN: weft compile %s --kernel reverse --block 64 --target cpu -o %t.ttir
// RUN: FileCheck %s --check-prefix=CPU < %t.json

// NATIVE: tt.elementwise_inline_asm "{{.*}}st.shared
// NATIVE: gpu.barrier
// NATIVE: tt.elementwise_inline_asm "{{.*}}ld.{{(volatile.)?}}shared
// NATIVE: "persistent": false
// NATIVE: "shared_memory": "native"
// NATIVE: "scratch_bytes": 0

// Each resident program loops over blocks, and a barrier ends one block's use of the scratch.
// AMD: tt.get_num_programs x
// AMD: scf.for
// AMD: tt.store
// AMD: gpu.barrier
// AMD: tt.load
// AMD: tt.store
// AMD-NEXT: gpu.barrier
// AMD-NEXT: }
// AMD: "persistent": true
// AMD: "shared_memory": "scratch"
// AMD: "scratch_bytes": 256

// CPU: "persistent": false
// CPU: "shared_memory": "scratch"
__global__ void reverse(float *data) {
  __shared__ float tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[63 - threadIdx.x];
}
