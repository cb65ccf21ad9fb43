//===- SimtDialect.td - One CUDA thread's program -------------------------===//
//
// A kernel is a `func.func` over scalars, in `scf`, `arith`, `math` and these ops. It describes one
// thread until tiling, and one lane of a tile after. docs/lowering.md has the rationale.
//
//===----------------------------------------------------------------------===//

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def SimtDialect : Dialect {
  let name = "simt";
  let cppNamespace = "::weft::simt";
  let summary = "One CUDA thread's program";
  let useDefaultTypePrinterParser = 1;
}

def Root : TypeDef<SimtDialect, "Root"> {
  let mnemonic = "root";
  let summary = "the memory that byte offsets are relative to";
  let description = [{
    A root is a kernel's pointer argument or a `simt.buffer`. It never flows through control flow
    or memory: only offsets do.
  }];
}

def Number : AnyTypeOf<[AnySignlessInteger, AnyFloat]>;

class Case<string symbol, int value, string text> : I32EnumAttrCase<symbol, value, text>;
class Enumeration<string name, list<I32EnumAttrCase> cases> : I32EnumAttr<name, "", cases> {
  let cppNamespace = "::weft::simt";
}

def Space : Enumeration<"Space", [
  Case<"Generic", 0, "generic">, Case<"Data", 1, "data">, Case<"Shared", 2, "shared">,
  Case<"Local", 3, "local">]>;
def Scope : Enumeration<"Scope", [
  Case<"Warp", 0, "warp">, Case<"Block", 1, "block">, Case<"Device", 2, "device">,
  Case<"System", 3, "system">]>;
def Combiner : Enumeration<"Combiner", [
  Case<"Add", 0, "add">, Case<"FloatAdd", 1, "fadd">, Case<"Min", 2, "min">, Case<"Max", 3, "max">,
  Case<"UMin", 4, "umin">, Case<"UMax", 5, "umax">, Case<"And", 6, "and">, Case<"Or", 7, "or">,
  Case<"Xor", 8, "xor">, Case<"Exchange", 9, "exchange">]>;

class SimtOp<string mnemonic, list<Trait> traits = []> : Op<SimtDialect, mnemonic, traits>;

//===----------------------------------------------------------------------===//
// Positions
//===----------------------------------------------------------------------===//

class PositionOp<string mnemonic, string text> : SimtOp<mnemonic, [Pure]> {
  let summary = text;
  let arguments = (ins I32Attr:$dim);
  let results = (outs I32:$result);
  let assemblyFormat = "$dim attr-dict";
}

def ThreadIdOp : PositionOp<"thread_id", "`threadIdx`; gone after tiling">;
def BlockIdOp : PositionOp<"block_id", "`blockIdx`; gone after tiling">;
def GlobalIdOp : PositionOp<"global_id", "`blockIdx * blockDim + threadIdx`; gone after tiling">;
def BlockDimOp : PositionOp<"block_dim", "`blockDim`, in a variant that takes any shape">;
def GridDimOp : PositionOp<"grid_dim", "`gridDim`">;
def ProgramIdOp : PositionOp<"program_id", "the tile's position along one of CUDA's grid axes">;
def LaneOp : PositionOp<"lane", "this lane's position along one axis of the tile">;

def TileIdOp : PositionOp<"tile_id", "the tile's position along one axis of a `simt.thread_space`">;

def ThreadSpaceOp : SimtOp<"thread_space"> {
  let summary = "runs the code after it once for each point of a box, in place of the launch's threads";
  let description = [{
    `simt.global_id` is then a position in the box; after tiling, the extents count tiles.
    Bit `d` of `grid_axes` says that the box stands
    for the blocks along the grid's axis `d` too; `simt.block_id` remains for the other axes.
    If its points outnumber the launch's threads, `programs_per_block` says how many to start.
  }];
  let arguments = (ins Variadic<I32>:$extents, I32Attr:$grid_axes, 
                       OptionalAttr<I32Attr>:$programs_per_block);
  let assemblyFormat = "$extents `for` $grid_axes attr-dict";
}

class QueryOp<string mnemonic, string text> : SimtOp<mnemonic, [Pure]> {
  let summary = text;
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict";
}

def WarpLaneOp : QueryOp<"warp_lane", "the thread's position in its warp; gone after tiling">;
def DynamicSharedBytesOp : QueryOp<"dynamic_shared_bytes", "the launch's dynamic shared memory size">;

def ClockOp : SimtOp<"clock", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "the time in cycles or in `nanoseconds`, which each lane reads for itself";
  let arguments = (ins UnitAttr:$nanoseconds);
  let results = (outs I64:$result);
  let assemblyFormat = "(`nanoseconds` $nanoseconds^)? attr-dict";
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

def BufferOp : SimtOp<"buffer", [Pure]> {
  let summary = "a root that is not an argument";
  let description = [{
    The bytes from `start` of the module's data segment, the block's shared memory or the thread's
    local frame. With no `size` it runs to the end of that memory. The generic buffer starts at
    address zero, and holds the pointers whose origin is unknown.
  }];
  let arguments = (ins Space:$space, I64Attr:$start, OptionalAttr<I64Attr>:$size);
  let results = (outs Root:$result);
  let assemblyFormat = "$space $start (`size` $size^)? attr-dict";
}

def AddressOfOp : SimtOp<"address_of", [Pure]> {
  let summary = "the generic address of a root";
  let arguments = (ins Root:$root);
  let results = (outs I64:$result);
  let assemblyFormat = "$root attr-dict";
}

def Access : OpInterface<"Access"> {
  let cppNamespace = "::weft::simt";
  let description = "Reads or writes at a byte offset from a root, where its mask is true.";
  let methods = [
    InterfaceMethod<"", "::mlir::Value", "getRoot">,
    InterfaceMethod<"", "::mlir::Value", "getOffset">,
    InterfaceMethod<"Null until predication.", "::mlir::Value", "getMask">,
    InterfaceMethod<"", "::mlir::MutableOperandRange", "getMaskMutable">,
    InterfaceMethod<"The consecutive elements moved.", "::mlir::ValueRange", "getElements">,
  ];
  let extraClassDeclaration = [{
    ::mlir::Type getElementType() { return getElements().front().getType(); }
    int64_t getElementBytes() { return getElementType().getIntOrFloatBitWidth() / 8; }
    int64_t getSizeBytes() { return getElementBytes() * static_cast<int64_t>(getElements().size()); }
  }];
}

def LoadOp : SimtOp<"load", [Access, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "reads consecutive elements, or gives `otherwise` or zero where the mask is false";
  let description = [{
    A `racy` load may see a value change while the program runs, so each lane makes its own, even
    from one address.
  }];
  let arguments = (ins Root:$root, I64:$offset, Optional<I1>:$mask, I32Attr:$align,
                       OptionalAttr<TypedAttrInterface>:$otherwise, UnitAttr:$is_volatile,
                       UnitAttr:$racy);
  let results = (outs Variadic<Number>:$values);
  let assemblyFormat = [{
    (`volatile` $is_volatile^)? (`racy` $racy^)? $root `[` $offset `]` (`mask` $mask^)?
    `align` $align attr-dict `:` type($values)
  }];
  let extraClassDeclaration = "::mlir::ValueRange getElements() { return getValues(); }";
}

def StoreOp : SimtOp<"store", [Access, AttrSizedOperandSegments, MemoryEffects<[MemWrite]>]> {
  let summary = "writes consecutive elements";
  let arguments = (ins Root:$root, I64:$offset, Variadic<Number>:$values, Optional<I1>:$mask,
                       I32Attr:$align, UnitAttr:$is_volatile);
  let assemblyFormat = [{
    (`volatile` $is_volatile^)? $root `[` $offset `]` `=` $values (`mask` $mask^)? `align` $align
    attr-dict `:` type($values)
  }];
  let extraClassDeclaration = "::mlir::ValueRange getElements() { return getValues(); }";
}

class AtomicAccess<string mnemonic, list<string> sameTypes>
    : SimtOp<mnemonic, [Access, MemoryEffects<[MemRead, MemWrite]>, AllTypesMatch<sameTypes>]> {
  let results = (outs Number:$old);
  let extraClassDeclaration = "::mlir::ValueRange getElements() { return (*this)->getResults(); }";
}

def AtomicOp : AtomicAccess<"atomic", ["value", "old"]> {
  let summary = "a relaxed atomic update";
  let arguments = (ins Combiner:$combiner, Scope:$scope, Root:$root, I64:$offset, Number:$value,
                       Optional<I1>:$mask);
  let assemblyFormat = [{
    $combiner $scope $root `[` $offset `]` `,` $value (`mask` $mask^)? attr-dict `:` type($value)
  }];
}

def CompareSwapOp : AtomicAccess<"compare_swap", ["expected", "value", "old"]> {
  let summary = "a relaxed compare-and-swap";
  let arguments = (ins Scope:$scope, Root:$root, I64:$offset, Number:$expected, Number:$value,
                       Optional<I1>:$mask);
  let assemblyFormat = [{
    $scope $root `[` $offset `]` `,` $expected `,` $value (`mask` $mask^)? attr-dict `:` type($value)
  }];
}

def BarrierOp : SimtOp<"barrier", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "orders the accesses of all threads in the block, and later of all lanes in the tile";
  let assemblyFormat = "attr-dict";
}

def FenceOp : SimtOp<"fence", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "orders this thread's accesses as other threads in the scope see them";
  let description = "Lanes run in lockstep, so a fence of warp scope is also `__syncwarp`.";
  let arguments = (ins Scope:$scope);
  let assemblyFormat = "$scope attr-dict";
}

//===----------------------------------------------------------------------===//
// Exchanges between lanes
//===----------------------------------------------------------------------===//

// These depend on which lanes execute them. A read effect keeps them in their own block.
class Convergent<string mnemonic, Trait effects = MemoryEffects<[MemRead]>>
    : SimtOp<mnemonic, [effects, AllTypesMatch<["value", "result"]>]>;

def ShuffleOp : Convergent<"shuffle", DeclareOpInterfaceMethods<MemoryEffectsOpInterface>> {
  let summary = "the value that another lane of the warp holds";
  let description = [{
    One that is `paired` also sends to the other side of a branch, so it stays even if its result
    is unused, until `pair-exchanges` has joined the two.
  }];
  let arguments = (ins Number:$value, I32:$lane, UnitAttr:$paired);
  let results = (outs Number:$result);
  let assemblyFormat = "$value `from` $lane (`paired` $paired^)? attr-dict `:` type($value)";
}

def ReduceOp : Convergent<"reduce"> {
  let summary = "combines the values of the executing lanes of the warp or the tile";
  let description = [{
    On floats, `min` and `max` are `fminf` and `fmaxf`.

    With `bits`, each thread combines those whose ranks in the block differ from its own in these
    bits only. A tile must then hold the ranks in order, along x and then y. An `ordered` reduction
    adds in pairs, across one bit after another. With `prefix`, the bits are the lowest ones, and
    each thread leaves out those after it.
  }];
  let arguments = (ins Combiner:$combiner, Scope:$scope, Number:$value,
                       DefaultValuedOptionalAttr<DenseI32ArrayAttr, "{}">:$bits, UnitAttr:$ordered,
                       UnitAttr:$prefix);
  let results = (outs Number:$result);
  let assemblyFormat = [{
    $combiner $scope $value (`over` $bits^)? (`ordered` $ordered^)? (`prefix` $prefix^)? attr-dict
    `:` type($value)
  }];
}

def DotOp : SimtOp<"dot", [Pure, AllTypesMatch<["a", "b"]>, AllTypesMatch<["sum", "result"]>]> {
  let summary = "adds `a * b` to a sum for each lane of the depth axis, in order";
  let description = [{
    `a` does not vary along the tile's x axis, nor `b` along its y axis. In a tile with no y axis,
    both may vary along x.
  }];
  let arguments = (ins AnyFloat:$a, AnyFloat:$b, AnyFloat:$sum);
  let results = (outs AnyFloat:$result);
  let assemblyFormat = "$a `,` $b `,` $sum attr-dict `:` type($a) `->` type($sum)";
}

def WarpProductOp : SimtOp<"warp_product", [Pure, AttrSizedOperandSegments]> {
  let summary = "adds a 16-row by an 8-column matrix to sums, all spread over a whole warp";
  let description = [{
    The operands are the registers of PTX's `mma.m16n8kK`, with a depth of eight words. Factors of
    type `f32` have no more bits than tf32. A warp's lanes all execute it or none does, so it may
    move like any pure op.
  }];
  let arguments = (ins TypeAttr:$factor, Variadic<I32>:$a, Variadic<I32>:$b, Variadic<F32>:$sums);
  let results = (outs Variadic<F32>:$results);
  let assemblyFormat = "$factor `[` $a `]` `,` `[` $b `]` `,` $sums attr-dict `:` type($results)";
}

def FoldOp : SimtOp<"fold", [Pure, SameOperandsAndResultType]> {
  let summary = "combines the lanes of the depth axis, in any order";
  let description = "With `prefix`, each lane leaves out those after it.";
  let arguments = (ins Combiner:$combiner, Number:$value, UnitAttr:$prefix);
  let results = (outs Number:$result);
  let assemblyFormat = "$combiner $value (`prefix` $prefix^)? attr-dict `:` type($result)";
}

def MathOp : SimtOp<"math", [Pure, SameOperandsAndResultType]> {
  let summary = "a row of MathFunctions.def";
  let arguments = (ins StrAttr:$function, Variadic<AnyFloat>:$inputs);
  let results = (outs AnyFloat:$result);
  let assemblyFormat = "$function `(` $inputs `)` attr-dict `:` type($result)";
}
