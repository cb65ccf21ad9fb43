//===- FrontEndOps.cpp - Syntax and verifiers of the front end's ops ------===//

#include "weft/Dialect/Triton/FrontEndOps.h"

using namespace mlir;

/// `local|global_read`, `all` and the like. Weft's barrier orders them all.
static ParseResult parseMemoryKinds(OpAsmParser &parser, NamedAttrList &attributes) {
  StringRef kind;
  do {
    if (parser.parseKeyword(&kind))
      return failure();
  } while (succeeded(parser.parseOptionalVerticalBar()));
  return parser.parseOptionalAttrDict(attributes);
}
static void printMemoryKinds(OpAsmPrinter &printer, Operation *, DictionaryAttr attributes) {
  printer << "all";
  printer.printOptionalAttrDict(attributes.getValue());
}

/// Nothing, `, rounding = rtne` or `, rounding = rtz`.
static ParseResult parseRounding(OpAsmParser &parser, UnitAttr &towardsZero) {
  if (failed(parser.parseOptionalComma()))
    return success();
  if (parser.parseKeyword("rounding") || parser.parseEqual())
    return failure();
  if (failed(parser.parseOptionalKeyword("rtz")))
    return parser.parseKeyword("rtne");
  towardsZero = parser.getBuilder().getUnitAttr();
  return success();
}
static void printRounding(OpAsmPrinter &printer, Operation *, UnitAttr towardsZero) {
  printer << (towardsZero ? ", rounding = rtz" : ", rounding = rtne");
}

#include "weft/Dialect/Triton/AssumeDialect.cpp.inc"
#include "weft/Dialect/Triton/GpuIrDialect.cpp.inc"
#define GET_OP_CLASSES
#include "weft/Dialect/Triton/FrontEndOps.cpp.inc"

namespace weft::tt {

void AssumeDialect::initialize() { addOperations<AssumeOp>(); }
void GpuIrDialect::initialize() { addOperations<GpuIrBarrierOp>(); }

void TritonDialect::addFrontEndOps() {
  addOperations<ApproximateDivideOp, AssertOp, AtomicLoadOp, AtomicStoreOp, CatOp, ClampOp,
                ConvertFloatOp, DescriptorLoadOp, DescriptorStoreOp, FunctionCallOp,
                GridDependencyLaunchOp, GridDependencyWaitOp, HistogramOp, MakeDescriptorOp, MapOp,
                MapReturnOp, PrintOp, UnsplatOp>();
}

LogicalResult FunctionCallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FuncOp>(*this, getCalleeAttr());
  if (!callee)
    return emitOpError("calls '") << getCallee() << "', which is not a function of this module";
  if (!llvm::equal(getOperandTypes(), callee.getArgumentTypes()) ||
      !llvm::equal(getResultTypes(), callee.getResultTypes()))
    return emitOpError("does not match the type of '") << getCallee() << "'";
  return success();
}

LogicalResult HistogramOp::verify() {
  if (getShape(getType()).size() != 1)
    return emitOpError("needs a result with one axis");
  return success();
}

LogicalResult PrintOp::verify() {
  if (getIsSigned().size() != getArgs().size())
    return emitOpError("needs one 'isSigned' for each operand");
  return success();
}

} // namespace weft::tt
