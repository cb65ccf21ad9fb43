//===- FrontEndOps.td - Ops that only Triton's own front end makes --------===//
//
// `importTriton` rewrites these to the ops of TritonDialect.td, except for the last three, which
// need more of a target than Triton IR can say.
//
//===----------------------------------------------------------------------===//

include "mlir/IR/SymbolInterfaces.td"
include "weft/Dialect/Triton/TritonBase.td"

def GpuIrDialect : Dialect {
  let name = "ttg";
  let cppNamespace = "::weft::tt";
  let summary = "Stands in for Triton's GPU dialect, of which its front end uses one op";
}

def AssumeDialect : Dialect {
  let name = "llvm";
  let cppNamespace = "::weft::tt";
  let summary = "Stands in for MLIR's large `llvm` dialect, of which Triton IR uses one op";
}

def GpuIrBarrierOp : Op<GpuIrDialect, "barrier"> {
  let summary = "the barrier of Triton 3.9, which names the kinds of memory that it orders";
  let assemblyFormat = "custom<MemoryKinds>(attr-dict)";
}

def AssumeOp : Op<AssumeDialect, "intr.assume"> {
  let summary = "promises that a condition holds";
  let arguments = (ins I1:$condition);
  let assemblyFormat = "$condition attr-dict `:` type($condition)";
}

class GridDependencyOp<string mnemonic> : TritonOp<mnemonic> {
  let summary = "lets one launch overlap the next";
  let assemblyFormat = "attr-dict";
}
def GridDependencyWaitOp : GridDependencyOp<"grid_dependency_wait">;
def GridDependencyLaunchOp : GridDependencyOp<"grid_dependency_launch_dependents">;

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

def FunctionCallOp : TritonOp<"call", [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "calls a function of this module";
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, results)";
}

def MapOp : TritonOp<"map_elementwise", [SameShape, RecursiveMemoryEffects]> {
  let summary = "runs a function of scalars on each `pack` elements";
  let arguments = (ins Variadic<Tile>:$srcs, I32Attr:$pack);
  let results = (outs Variadic<Tile>:$result);
  let regions = (region MinSizedRegion<1>:$body);
}

def MapReturnOp : TritonOp<"map_elementwise.return", [Pure, HasParent<"MapOp">, ReturnLike, Terminator]> {
  let summary = "gives the mapped scalars";
  let arguments = (ins Variadic<Scalar>:$result);
  let assemblyFormat = "attr-dict ($result^ `:` type($result))?";
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

def ClampOp : TritonOp<"clampf", [Pure, Elementwise, SameOperandsAndResultType]> {
  let summary = "the nearest number between two bounds";
  let arguments = (ins Floats:$x, Floats:$min, Floats:$max, UnitAttr:$keepsNan);
  let results = (outs Floats:$result);
  let assemblyFormat = [{
    $x `,` $min `,` $max `,` `propagateNan` `=` (`all` $keepsNan^) : (`none`)? attr-dict `:`
    type($result)
  }];
}

def ConvertFloatOp : TritonOp<"fp_to_fp", [Pure, Elementwise, SameShape]> {
  let summary = "converts to or from an 8-bit float, or rounds towards zero";
  let arguments = (ins Floats:$src, UnitAttr:$towardsZero);
  let results = (outs Floats:$result);
  let assemblyFormat = "$src attr-dict `` custom<Rounding>($towardsZero) `:` type($src) `->` type($result)";
}

def ApproximateDivideOp : TritonOp<"approx_divf", [Pure, Elementwise, SameOperandsAndResultType]> {
  let summary = "division that need not be correctly rounded";
  let arguments = (ins Floats:$x, Floats:$y);
  let results = (outs Floats:$result);
  let assemblyFormat = "$x `,` $y attr-dict `:` type($x)";
}

def UnsplatOp : TritonOp<"unsplat", [Pure, TypesMatchWith<
    "result is an element", "src", "result", "::mlir::getElementTypeOrSelf($_self)">]> {
  let summary = "the element of a tensor that has one";
  let arguments = (ins Tile:$src);
  let results = (outs Scalar:$result);
  let assemblyFormat = "$src attr-dict `:` type($src)";
}

def CatOp : TritonOp<"cat", [Pure, SameTypeOperands, SameOperandsAndResultElementType]> {
  let summary = "the elements of two tensors, in any order";
  let arguments = (ins Tile:$lhs, Tile:$rhs);
  let results = (outs Tile:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)";
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

def AtomicLoadOp : TritonOp<"atomic_load", [Pointee<"ptr", "result">, MaskFor<"ptr">]> {
  let summary = "reads memory atomically";
  let arguments = (ins Pointers:$ptr, Optional<Mask>:$mask, MemoryOrder:$sem, MemoryScope:$scope);
  let results = (outs Any:$result);
  let assemblyFormat = [{
    $sem `,` $scope `,` $ptr (`,` $mask^)? attr-dict `:` functional-type(operands, $result)
  }];
}

def AtomicStoreOp : TritonOp<"atomic_store", [Pointee<"ptr", "value">, MaskFor<"ptr">]> {
  let summary = "writes memory atomically";
  let arguments = (ins Pointers:$ptr, Any:$value, Optional<Mask>:$mask, MemoryOrder:$sem,
                       MemoryScope:$scope);
  let assemblyFormat = "$sem `,` $scope `,` $ptr `,` $value (`,` $mask^)? attr-dict `:` type($ptr)";
}

def MakeDescriptorOp : TritonOp<"make_tensor_descriptor", [Pure, SameVariadicOperandSize]> {
  let summary = "describes an array; a `padding` of 2 reads NaN beyond it, and any other zero";
  let arguments = (ins Pointer:$base, Variadic<I32>:$shape, Variadic<I64>:$strides,
                       DefaultValuedAttr<I32Attr, "1">:$padding);
  let results = (outs Descriptor:$result);
  let assemblyFormat = "$base `,` `[` $shape `]` `,` `[` $strides `]` attr-dict `:` type($base) `,` type($result)";
}

def DescriptorLoadOp : TritonOp<"descriptor_load"> {
  let summary = "reads the tile of an array that starts at `indices`";
  let arguments = (ins Descriptor:$desc, Variadic<I32>:$indices);
  let results = (outs Tile:$result);
  let assemblyFormat = "$desc `[` $indices `]` attr-dict `:` qualified(type($desc)) `->` type($result)";
}

def DescriptorStoreOp : TritonOp<"descriptor_store"> {
  let summary = "writes the tile of an array that starts at `indices`";
  let arguments = (ins Descriptor:$desc, Tile:$src, Variadic<I32>:$indices);
  let assemblyFormat = "$desc `[` $indices `]` `,` $src attr-dict `:` qualified(type($desc)) `,` type($src)";
}

//===----------------------------------------------------------------------===//
// Left to the back end
//===----------------------------------------------------------------------===//

def HistogramOp : TritonOp<"histogram", [Pure, MaskFor<"src">]> {
  let summary = "counts the elements that equal 0, 1 and so on";
  let arguments = (ins TileOf<[AnySignlessInteger]>:$src, Optional<Mask>:$mask);
  let results = (outs StaticShapeTensorOf<[I32]>:$result);
  let assemblyFormat = "$src (`,` $mask^)? attr-dict `:` type($src) `->` type($result)";
  let hasVerifier = 1;
}

def PrintOp : TritonOp<"print", [MemoryEffects<[MemWrite]>]> {
  let summary = "prints a line for each element";
  let arguments = (ins StrAttr:$prefix, BoolAttr:$hex, Variadic<Any>:$args, DenseI32ArrayAttr:$isSigned);
  let assemblyFormat = "$prefix attr-dict (`:` $args^ `:` type($args))?";
  let hasVerifier = 1;
}

def AssertOp : TritonOp<"assert", [MemoryEffects<[MemWrite]>]> {
  let summary = "stops the launch unless every element is true";
  let arguments = (ins Mask:$condition, StrAttr:$message);
  let assemblyFormat = "$condition `,` $message attr-dict `:` type($condition)";
}
