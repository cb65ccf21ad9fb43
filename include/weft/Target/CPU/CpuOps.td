//===- CpuOps.td - Ops that the CPU back end adds to Triton IR ------------===//
//
// They exist only in the back end's own copy of a kernel.
//
//===----------------------------------------------------------------------===//

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def CpuDialect : Dialect {
  let name = "cpu";
  let cppNamespace = "::weft::cpu";
}

def ArrayOp : Op<CpuDialect, "array", [MemoryEffects<[MemAlloc]>]> {
  let summary = "points to `count` elements of the workspace, the same ones each time that it runs";
  let arguments = (ins I64Attr:$count);
  let results = (outs AnyType:$result);
}

def TransposeOp : Op<CpuDialect, "transpose", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "writes the transpose of the `rows` by `columns` array `source` to `destination`";
  let arguments = (ins AnyType:$source, AnyType:$destination, I64Attr:$rows, I64Attr:$columns);
}

def CallOp : Op<CpuDialect, "call", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "calls a C function once for each lane in which `mask` is true";
  let arguments = (ins StrAttr:$callee, AnyType:$mask, Variadic<AnyType>:$inputs);
  let results = (outs AnyType:$result);
}

// The effect only keeps the op from being erased as unused.
def PrefetchOp : Op<CpuDialect, "prefetch", [MemoryEffects<[MemFree]>]> {
  let summary = "starts to bring in the memory at `pointers`, which need not be valid";
  let arguments = (ins AnyType:$pointers);
}
