//===- TritonBase.td - The dialect, types and constraints of Triton IR ----===//

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def BarrierDialect : Dialect {
  let name = "gpu";
  let cppNamespace = "::weft::tt";
  let summary = "Stands in for MLIR's large `gpu` dialect, of which Triton IR uses one op";
}

def TritonDialect : Dialect {
  let name = "tt";
  let cppNamespace = "::weft::tt";
  let summary = "Triton IR";
  let dependentDialects = ["BarrierDialect"];
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let extraClassDeclaration = [{
    ::mlir::Attribute parseAttribute(::mlir::DialectAsmParser &parser, ::mlir::Type) const override;
    void addFrontEndOps();
  }];
}

//===----------------------------------------------------------------------===//
// Types and enumerations
//===----------------------------------------------------------------------===//

def Pointer : TypeDef<TritonDialect, "Pointer"> {
  let mnemonic = "ptr";
  let summary = "pointer";
  let parameters = (ins "::mlir::Type":$pointeeType);
  let assemblyFormat = "`<` $pointeeType `` custom<AddressSpace>(ref($pointeeType)) `>`";
  let builders = [TypeBuilderWithInferredContext<(ins "::mlir::Type":$pointeeType), [{
    return $_get(pointeeType.getContext(), pointeeType);
  }]>];
  let skipDefaultBuilders = 1;
  let genVerifyDecl = 1;
}

def Descriptor : TypeDef<TritonDialect, "Descriptor"> {
  let mnemonic = "tensordesc";
  let summary = "tensor descriptor";
  let parameters = (ins "::mlir::RankedTensorType":$tileType);
  let hasCustomAssemblyFormat = 1;
}

class TileOf<list<Type> elements>
    : RankedTensorOf<elements, [HasStaticShapePred], "statically shaped tensor">;
class ScalarOrTileOf<list<Type> elements> : AnyTypeOf<elements # [TileOf<elements>]>;

def Scalar : AnyTypeOf<[AnySignlessInteger, AnyFloat, Pointer]>;
def Tile : TileOf<[Scalar]>;
def Any : ScalarOrTileOf<[Scalar]>;
def Pointers : ScalarOrTileOf<[Pointer]>;
def Integers : ScalarOrTileOf<[AnySignlessInteger]>;
def Floats : ScalarOrTileOf<[AnyFloat]>;
def Mask : ScalarOrTileOf<[I1]>;

class Case<string symbol, int value, string text> : I32EnumAttrCase<symbol, value, text>;
class Enumeration<string name, list<I32EnumAttrCase> cases> : I32EnumAttr<name, "", cases> {
  let cppNamespace = "::weft::tt";
}

def ProgramAxis : Enumeration<"ProgramAxis", [Case<"X", 0, "x">, Case<"Y", 1, "y">, Case<"Z", 2, "z">]>;
def AtomicKind : Enumeration<"AtomicKind", [
  Case<"And", 1, "and">, Case<"Or", 2, "or">, Case<"Xor", 3, "xor">, Case<"Add", 4, "add">,
  Case<"FAdd", 5, "fadd">, Case<"Max", 6, "max">, Case<"Min", 7, "min">, Case<"UMax", 8, "umax">,
  Case<"UMin", 9, "umin">, Case<"Exchange", 10, "exch">]>;
def MemoryOrder : Enumeration<"MemoryOrder", [
  Case<"Relaxed", 1, "relaxed">, Case<"Acquire", 2, "acquire">, Case<"Release", 3, "release">,
  Case<"AcquireRelease", 4, "acq_rel">]>;
def MemoryScope : Enumeration<"MemoryScope", [
  Case<"Gpu", 1, "gpu">, Case<"Cta", 2, "cta">, Case<"System", 3, "sys">]>;
def InputPrecision : Enumeration<"InputPrecision", [
  Case<"TF32", 0, "tf32">, Case<"TF32x3", 1, "tf32x3">, Case<"IEEE", 2, "ieee">,
  Case<"BF16x3", 3, "bf16x3">, Case<"BF16x6", 4, "bf16x6">]>;

// An optional operand that is absent matches anything.
class Pointee<string pointers, string values> : OptionalTypesMatchWith<
    values # " has the type that " # pointers # " points to", pointers, values,
    "::weft::tt::getPointeeType($_self)">;
class MaskFor<string pointers> : OptionalTypesMatchWith<
    "mask has the shape of " # pointers, pointers, "mask", "::weft::tt::getMaskType($_self)">;
def SameShape : NativeOpTrait<"SameShape"> { let cppNamespace = "::weft::tt"; }

class TritonOp<string mnemonic, list<Trait> traits = []> : Op<TritonDialect, mnemonic, traits>;
