// Every op reads back from what it prints, in the spelling of Triton 3.6 and later.
// RUN: weft-opt %s | weft-opt | FileCheck %s

// CHECK: tt.func public @all(%{{.+}}: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %{{.+}}: !tt.ptr<i32>, %{{.+}}: i32)
tt.func public @all(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %counts: !tt.ptr<i32>, %n: i32) {
  // CHECK: tt.get_program_id x : i32
  %id = tt.get_program_id x : i32
  // CHECK: tt.get_num_programs z : i32
  %programs = tt.get_num_programs z : i32
  // CHECK: tt.make_range {end = 256 : i32, start = 0 : i32} : tensor<256xi32>
  %range = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  // CHECK: tt.splat %{{.+}} : i32 -> tensor<256xi32>
  %limit = tt.splat %n : i32 -> tensor<256xi32>
  %mask = arith.cmpi slt, %range, %limit : tensor<256xi32>
  %base = tt.splat %x : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>
  // CHECK: tt.addptr %{{.+}}, %{{.+}} : tensor<256x!tt.ptr<f32>>, tensor<256xi32>
  %at = tt.addptr %base, %range : tensor<256x!tt.ptr<f32>>, tensor<256xi32>
  %zero = arith.constant dense<0.0> : tensor<256xf32>
  // CHECK: tt.load %{{.+}}, %{{.+}}, %{{.+}} : tensor<256x!tt.ptr<f32>>
  %v = tt.load %at, %mask, %zero : tensor<256x!tt.ptr<f32>>
  // CHECK: tt.load %{{[^,]+}} {isVolatile = true} : !tt.ptr<i32>
  %flag = tt.load %counts {isVolatile = true} : !tt.ptr<i32>
  // CHECK: gpu.barrier
  gpu.barrier
  // CHECK: tt.reshape %{{.+}} : tensor<256xf32> -> tensor<16x16xf32>
  %tile = tt.reshape %v : tensor<256xf32> -> tensor<16x16xf32>
  // CHECK: tt.trans %{{.+}} {order = array<i32: 1, 0>} : tensor<16x16xf32> -> tensor<16x16xf32>
  %turned = tt.trans %tile {order = array<i32: 1, 0>} : tensor<16x16xf32> -> tensor<16x16xf32>
  // CHECK: tt.dot %{{.+}}, %{{.+}}, %{{[^,]+}} : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  %product = tt.dot %tile, %turned, %tile, inputPrecision = ieee : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  // CHECK: "tt.reduce"(%{{.+}}) <{axis = 1 : i32}>
  // CHECK: tt.reduce.return %{{.+}} : f32
  %sums = "tt.reduce"(%product) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }) : (tensor<16x16xf32>) -> tensor<16xf32>
  // CHECK: tt.expand_dims %{{.+}} {axis = 1 : i32} : tensor<16xf32> -> tensor<16x1xf32>
  %column = tt.expand_dims %sums {axis = 1 : i32} : tensor<16xf32> -> tensor<16x1xf32>
  // CHECK: tt.broadcast %{{.+}} : tensor<16x1xf32> -> tensor<16x8xf32>
  %rows = tt.broadcast %column : tensor<16x1xf32> -> tensor<16x8xf32>
  // CHECK: tt.join %{{.+}}, %{{.+}} : tensor<16x8xf32> -> tensor<16x8x2xf32>
  %pairs = tt.join %rows, %rows : tensor<16x8xf32> -> tensor<16x8x2xf32>
  // CHECK: tt.split %{{.+}} : tensor<16x8x2xf32> -> tensor<16x8xf32>
  %even, %odd = tt.split %pairs : tensor<16x8x2xf32> -> tensor<16x8xf32>
  %again = tt.join %odd, %even : tensor<16x8xf32> -> tensor<16x8x2xf32>
  %flat = tt.reshape %again : tensor<16x8x2xf32> -> tensor<256xf32>
  // CHECK: "tt.scan"(%{{.+}}) <{axis = 0 : i32, reverse = false}>
  %running = "tt.scan"(%flat) <{axis = 0 : i32, reverse = false}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.scan.return %sum : f32
  }) : (tensor<256xf32>) -> tensor<256xf32>
  // CHECK: tt.mulhiui %{{.+}}, %{{.+}} : tensor<256xi32>
  %high = tt.mulhiui %range, %limit : tensor<256xi32>
  // CHECK: tt.gather %{{.+}}[%{{.+}}] {axis = 0 : i32} : (tensor<256xf32>, tensor<256xi32>) -> tensor<256xf32>
  %picked = tt.gather %running[%high] {axis = 0 : i32} : (tensor<256xf32>, tensor<256xi32>) -> tensor<256xf32>
  // CHECK: tt.precise_divf %{{.+}}, %{{.+}} : tensor<256xf32>
  %ratio = tt.precise_divf %picked, %v : tensor<256xf32>
  // CHECK: tt.precise_sqrt %{{.+}} : tensor<256xf32>
  %root = tt.precise_sqrt %ratio : tensor<256xf32>
  // CHECK: tt.extern_elementwise %{{.+}} {libname = "", libpath = "", pure = true, symbol = "__nv_tanhf"} : (tensor<256xf32>) -> tensor<256xf32>
  %tanh = tt.extern_elementwise %root {libname = "", libpath = "", pure = true, symbol = "__nv_tanhf"} : (tensor<256xf32>) -> tensor<256xf32>
  // CHECK: tt.bitcast %{{.+}} : tensor<256xf32> -> tensor<256xi32>
  %bits = tt.bitcast %tanh : tensor<256xf32> -> tensor<256xi32>
  // CHECK: tt.elementwise_inline_asm "brev.b32 $0, $1;" {constraints = "=r,r", packed_element = 1 : i32, pure = true} %{{.+}} : tensor<256xi32> -> tensor<256xi32>
  %reversed = tt.elementwise_inline_asm "brev.b32 $0, $1;" {constraints = "=r,r", packed_element = 1 : i32, pure = true} %bits : tensor<256xi32> -> tensor<256xi32>
  // CHECK: tt.ptr_to_int %{{.+}} : tensor<256x!tt.ptr<f32>> -> tensor<256xi64>
  %address = tt.ptr_to_int %at : tensor<256x!tt.ptr<f32>> -> tensor<256xi64>
  // CHECK: tt.int_to_ptr %{{.+}} : tensor<256xi64> -> tensor<256x!tt.ptr<i32>>
  %words = tt.int_to_ptr %address : tensor<256xi64> -> tensor<256x!tt.ptr<i32>>
  // CHECK: tt.atomic_rmw umax, relaxed, gpu, %{{.+}}, %{{.+}}, %{{.+}} : (tensor<256x!tt.ptr<i32>>, tensor<256xi32>, tensor<256xi1>) -> tensor<256xi32>
  %old = tt.atomic_rmw umax, relaxed, gpu, %words, %reversed, %mask : (tensor<256x!tt.ptr<i32>>, tensor<256xi32>, tensor<256xi1>) -> tensor<256xi32>
  // CHECK: tt.atomic_cas acq_rel, sys, %{{.+}}, %{{.+}}, %{{.+}} : (!tt.ptr<i32>, i32, i32) -> i32
  %was = tt.atomic_cas acq_rel, sys, %counts, %flag, %id : (!tt.ptr<i32>, i32, i32) -> i32
  // CHECK: tt.store %{{.+}}, %{{.+}}, %{{.+}} : tensor<256x!tt.ptr<i32>>
  tt.store %words, %old, %mask : tensor<256x!tt.ptr<i32>>
  // CHECK: tt.return
  tt.return
}
