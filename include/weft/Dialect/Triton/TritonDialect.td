//===- TritonDialect.td - The part of Triton IR that Weft uses ------------===//
//
// Weft does not link Triton. These definitions read and print the text that Triton 3.6 and later
// have in common, and verify what Weft's back ends rely on.
//
//===----------------------------------------------------------------------===//

include "weft/Dialect/Triton/TritonBase.td"

//===----------------------------------------------------------------------===//
// Functions and programs
//===----------------------------------------------------------------------===//

def FuncOp : TritonOp<"func", [FunctionOpInterface, IsolatedFromAbove]> {
  let summary = "a kernel or, until Triton IR is imported, a function that it calls";
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<StrAttr>:$sym_visibility,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region MinSizedRegion<1>:$body);
  // Makes a public function with an empty entry block.
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::TypeRange":$arguments)>];
  let skipDefaultBuilders = 1;
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() { return getFunctionType().getResults(); }
    ::mlir::Region *getCallableRegion() { return &getBody(); }
  }];
}

def ReturnOp : TritonOp<"return", [Pure, HasParent<"FuncOp">, ReturnLike, Terminator]> {
  let summary = "ends the function";
  let arguments = (ins Variadic<AnyType>:$srcs);
  let assemblyFormat = "attr-dict ($srcs^ `:` type($srcs))?";
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, ::mlir::ValueRange()); }]>];
  let hasVerifier = 1;
}

class ProgramQuery<string mnemonic> : TritonOp<mnemonic, [Pure]> {
  let arguments = (ins ProgramAxis:$axis);
  let results = (outs I32:$result);
  let assemblyFormat = "$axis attr-dict `:` type($result)";
  let builders = [OpBuilder<(ins "unsigned":$axis), [{
    build($_builder, $_state, $_builder.getI32Type(), static_cast<ProgramAxis>(axis));
  }]>];
}
def GetProgramIdOp : ProgramQuery<"get_program_id"> { let summary = "this program's place in the grid"; }
def GetNumProgramsOp : ProgramQuery<"get_num_programs"> { let summary = "the size of the grid"; }

def BarrierOp : Op<BarrierDialect, "barrier", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "orders this program's earlier accesses before its later ones";
  let assemblyFormat = "attr-dict";
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

def MakeRangeOp : TritonOp<"make_range", [Pure]> {
  let summary = "the integers from `start` up to `end`";
  let arguments = (ins I32Attr:$start, I32Attr:$end);
  let results = (outs TileOf<[I32]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let builders = [OpBuilder<(ins "int64_t":$size), [{
    build($_builder, $_state, ::mlir::RankedTensorType::get({size}, $_builder.getI32Type()), 0,
          static_cast<uint32_t>(size));
  }]>];
  let hasVerifier = 1;
}

// Moves elements without changing them. Constants and identities fold.
class ShapeOp<string mnemonic, Type source, dag attributes = (ins)>
    : TritonOp<mnemonic, [Pure, SameOperandsAndResultElementType]> {
  let arguments = !con((ins source:$src), attributes);
  let results = (outs Tile:$result);
  let assemblyFormat = "$src attr-dict `:` type($src) `->` type($result)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def SplatOp : ShapeOp<"splat", Scalar> {
  let summary = "a tensor full of one scalar";
  let hasVerifier = 0;
}
def BroadcastOp : ShapeOp<"broadcast", Tile> { let summary = "repeats along axes of size one"; }
def ReshapeOp : ShapeOp<"reshape", Tile, (ins UnitAttr:$allow_reorder)> {
  let summary = "the same elements in row-major order";
  let assemblyFormat = [{
    $src (`allow_reorder` $allow_reorder^)? attr-dict `:` type($src) `->` type($result)
  }];
}
def ExpandDimsOp : ShapeOp<"expand_dims", Tile, (ins I32Attr:$axis)> {
  let summary = "inserts an axis of size one";
  let builders = [OpBuilder<(ins "::mlir::Value":$src, "unsigned":$axis)>];
}
def TransOp : ShapeOp<"trans", Tile, (ins DenseI32ArrayAttr:$order)> {
  let summary = "axis `i` of the result is axis `order[i]` of the source";
  let builders = [OpBuilder<(ins "::mlir::Value":$src, "::llvm::ArrayRef<int32_t>":$order)>];
}

def JoinOp : TritonOp<"join", [Pure, SameTypeOperands]> {
  let summary = "pairs two tensors along a new last axis";
  let arguments = (ins Tile:$lhs, Tile:$rhs);
  let results = (outs Tile:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)";
  let builders = [OpBuilder<(ins "::mlir::Value":$lhs, "::mlir::Value":$rhs)>];
  let hasVerifier = 1;
}

def SplitOp : TritonOp<"split", [Pure, AllTypesMatch<["outLHS", "outRHS"]>]> {
  let summary = "undoes `tt.join`";
  let arguments = (ins Tile:$src);
  let results = (outs Tile:$outLHS, Tile:$outRHS);
  let assemblyFormat = "$src attr-dict `:` type($src) `->` type($outLHS)";
  let builders = [OpBuilder<(ins "::mlir::Value":$src)>];
  let hasVerifier = 1;
}

def GatherOp : TritonOp<"gather", [Pure, AllElementTypesMatch<["src", "result"]>,
                                   AllShapesMatch<["indices", "result"]>]> {
  let summary = "picks elements of a tensor along one axis";
  let arguments = (ins Tile:$src, TileOf<[AnySignlessInteger]>:$indices, I32Attr:$axis);
  let results = (outs Tile:$result);
  let assemblyFormat = "$src `[` $indices `]` attr-dict `:` functional-type(operands, results)";
  let builders = [OpBuilder<(ins "::mlir::Value":$src, "::mlir::Value":$indices, "unsigned":$axis), [{
    auto element = ::mlir::getElementTypeOrSelf(src);
    build($_builder, $_state, withElementType(indices.getType(), element), src, indices, axis);
  }]>];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Element-wise ops
//===----------------------------------------------------------------------===//

def AddPtrOp : TritonOp<"addptr", [Pure, Elementwise, SameShape, AllTypesMatch<["ptr", "result"]>]> {
  let summary = "advances pointers by signed numbers of elements";
  let arguments = (ins Pointers:$ptr, Integers:$offset);
  let results = (outs Pointers:$result);
  let assemblyFormat = "$ptr `,` $offset attr-dict `:` type($result) `,` type($offset)";
}

class CastOp<string mnemonic, Type from, Type to> : TritonOp<mnemonic, [Pure, Elementwise, SameShape]> {
  let arguments = (ins from:$src);
  let results = (outs to:$result);
  let assemblyFormat = "$src attr-dict `:` type($src) `->` type($result)";
}
def BitcastOp : CastOp<"bitcast", Any, Any> {
  let summary = "the same bits as another number, or the same address as another pointer";
  let hasFolder = 1;
  let hasVerifier = 1;
}
def IntToPtrOp : CastOp<"int_to_ptr", ScalarOrTileOf<[I64]>, Pointers> { let summary = "a pointer from its address"; }
def PtrToIntOp : CastOp<"ptr_to_int", Pointers, ScalarOrTileOf<[I64]>> { let summary = "a pointer's address"; }

class BinaryOp<string mnemonic, Type type> : TritonOp<mnemonic, [Pure, Elementwise, SameOperandsAndResultType]> {
  let arguments = (ins type:$x, type:$y);
  let results = (outs type:$result);
  let assemblyFormat = "$x `,` $y attr-dict `:` type($x)";
}
def PreciseDivFOp : BinaryOp<"precise_divf", Floats> { let summary = "correctly rounded division"; }
def MulhiUIOp : BinaryOp<"mulhiui", Integers> { let summary = "the high half of an unsigned product"; }

def PreciseSqrtOp : TritonOp<"precise_sqrt", [Pure, Elementwise, SameOperandsAndResultType]> {
  let summary = "correctly rounded square root";
  let arguments = (ins Floats:$x);
  let results = (outs Floats:$result);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}

// Reads and writes memory unless its `pure` attribute is set.
class OpaqueOp<string mnemonic> : TritonOp<mnemonic, [
    Elementwise, SameShape, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>, ConditionallySpeculatable]> {
  let extraClassDeclaration = [{
    ::mlir::Speculation::Speculatability getSpeculatability() {
      return getPure() ? ::mlir::Speculation::Speculatable : ::mlir::Speculation::NotSpeculatable;
    }
  }];
}

def ExternElementwiseOp : OpaqueOp<"extern_elementwise"> {
  let summary = "calls a function of the target's math library";
  let arguments = (ins Variadic<Any>:$srcs, StrAttr:$libname, StrAttr:$libpath, StrAttr:$symbol,
                       BoolAttr:$pure);
  let results = (outs Any:$result);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, $result)";
  let builders = [OpBuilder<(ins "::mlir::Type":$result, "::mlir::ValueRange":$srcs, "::llvm::StringRef":$symbol), [{
    build($_builder, $_state, result, srcs, "", "", symbol, /*pure=*/true);
  }]>];
}

def ElementwiseInlineAsmOp : OpaqueOp<"elementwise_inline_asm"> {
  let summary = "runs assembly on each `packed_element` elements";
  let arguments = (ins StrAttr:$asm_string, StrAttr:$constraints, BoolAttr:$pure,
                       I32Attr:$packed_element, Variadic<Any>:$args);
  let results = (outs Variadic<Any>:$result);
  let assemblyFormat = "$asm_string attr-dict ($args^ `:` type($args))? `->` type($result)";
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

def LoadOp : TritonOp<"load", [
    AttrSizedOperandSegments, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    Pointee<"ptr", "result">, Pointee<"ptr", "other">, MaskFor<"ptr">]> {
  let summary = "reads memory, and gives `other` where the mask is false";
  let arguments = (ins Pointers:$ptr, Optional<Mask>:$mask, Optional<Any>:$other,
                       DefaultValuedAttr<BoolAttr, "false">:$isVolatile);
  let results = (outs Any:$result);
  let assemblyFormat = [{
    $ptr (`,` $mask^)? (`,` $other^)? `` custom<CacheHints>(ref($ptr)) attr-dict `:` type($ptr)
  }];
  let builders = [OpBuilder<(ins "::mlir::Value":$ptr), [{
    build($_builder, $_state, ptr, ::mlir::Value(), ::mlir::Value(), /*isVolatile=*/false);
  }]>];
}

def StoreOp : TritonOp<"store", [Pointee<"ptr", "value">, MaskFor<"ptr">]> {
  let summary = "writes memory where the mask is true";
  let arguments = (ins Arg<Pointers, "", [MemWrite]>:$ptr, Any:$value, Optional<Mask>:$mask);
  let assemblyFormat = "$ptr `,` $value (`,` $mask^)? `` custom<CacheHints>(ref($ptr)) attr-dict `:` type($ptr)";
  let builders = [OpBuilder<(ins "::mlir::Value":$ptr, "::mlir::Value":$value), [{
    build($_builder, $_state, ptr, value, ::mlir::Value());
  }]>];
}

def AtomicRMWOp : TritonOp<"atomic_rmw", [
    MemoryEffects<[MemRead, MemWrite]>, Pointee<"ptr", "val">, AllTypesMatch<["val", "result"]>, MaskFor<"ptr">]> {
  let summary = "updates memory atomically and gives the old values";
  let arguments = (ins AtomicKind:$atomic_rmw_op, Pointers:$ptr, Any:$val, Optional<Mask>:$mask,
                       MemoryOrder:$sem, MemoryScope:$scope);
  let results = (outs Any:$result);
  let assemblyFormat = [{
    $atomic_rmw_op `,` $sem `,` $scope `,` $ptr `,` $val (`,` $mask^)? attr-dict `:`
    functional-type(operands, $result)
  }];
}

def AtomicCASOp : TritonOp<"atomic_cas", [
    MemoryEffects<[MemRead, MemWrite]>, Pointee<"ptr", "val">, AllTypesMatch<["cmp", "val", "result"]>]> {
  let summary = "writes `val` where memory holds `cmp`, and gives the old values";
  let arguments = (ins Pointers:$ptr, Any:$cmp, Any:$val, MemoryOrder:$sem, MemoryScope:$scope);
  let results = (outs Any:$result);
  let assemblyFormat = [{
    $sem `,` $scope `,` $ptr `,` $cmp `,` $val attr-dict `:` functional-type(operands, $result)
  }];
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

// The region takes one scalar from each source for the left side, then the same for the right.
// `combine` gets those arguments and returns the combined scalars.
class CombiningOp<string mnemonic> : TritonOp<mnemonic, [Pure, SameOperandsShape, SingleBlock]> {
  let regions = (region SizedRegion<1>:$combineOp);
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$srcs, "unsigned":$axis, "CombineBuilder":$combine)>];
  let hasRegionVerifier = 1;
}

def ReduceOp : CombiningOp<"reduce"> {
  let summary = "combines the elements along one axis, in any order";
  let arguments = (ins Variadic<Tile>:$srcs, I32Attr:$axis);
  let results = (outs Variadic<Any>:$result);
}

def ScanOp : CombiningOp<"scan"> {
  let summary = "the inclusive running combination along one axis";
  let arguments = (ins Variadic<Tile>:$srcs, I32Attr:$axis, BoolAttr:$reverse);
  let results = (outs Variadic<Tile>:$result);
}

class CombinerReturn<string mnemonic, string parent>
    : TritonOp<mnemonic, [Pure, HasParent<parent>, ReturnLike, Terminator]> {
  let summary = "gives the combined scalars";
  let arguments = (ins Variadic<Scalar>:$result);
  let assemblyFormat = "$result attr-dict `:` type($result)";
}
def ReduceReturnOp : CombinerReturn<"reduce.return", "ReduceOp">;
def ScanReturnOp : CombinerReturn<"scan.return", "ScanOp">;

def DotOp : TritonOp<"dot", [Pure, AllTypesMatch<["c", "d"]>, AllElementTypesMatch<["a", "b"]>]> {
  let summary = "the matrix product `a * b + c`, with an optional leading batch axis";
  let arguments = (ins TileOf<[AnySignlessInteger, AnyFloat]>:$a, Tile:$b,
                       TileOf<[AnySignlessInteger, AnyFloat]>:$c,
                       DefaultValuedAttr<InputPrecision, "InputPrecision::IEEE">:$inputPrecision);
  let results = (outs Tile:$d);
  let assemblyFormat = [{
    $a `,` $b `,` $c (`,` `inputPrecision` `=` $inputPrecision^)? attr-dict `:`
    type($a) `*` type($b) `->` type($d)
  }];
  let hasVerifier = 1;
}
