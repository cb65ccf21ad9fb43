//===- Program.cpp - The `tt.func` and what its launch must supply --------===//
//
// A program's scratch holds its lanes' local frames, then shared memory if that is not native. On a
// GPU scratch is sized by the programs that are resident at once, so each of those then loops over
// its share of the grid.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "weft/Dialect/Simt/TypeName.h"
#include "weft/Dialect/Triton/NativeShared.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Kind = Argument::Kind;
using Property = Kernel::Property;

/// In the order of Argument::Kind.
constexpr auto kindNames =
    std::to_array<StringLiteral>({"", "grid_dim", "block_dim", "globals", "dynamic_shared_bytes",
                                  "scratch", "scratch_stride", "shared_offset", "sink"});

std::string spell(Type type) {
  if (auto pointer = dyn_cast<tt::PointerType>(type))
    return "*" + spell(pointer.getPointeeType());
  return getTypeName(type);
}

/// PTX allows fewer characters in a name than C++ does.
std::string getEntryName(StringRef kernel) {
  std::string name = kernel.str();
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  return name;
}

} // namespace

Program::Program(Kernel kernel, ModuleOp module)
    : kernel(kernel), prologue(kernel.getLoc(), module.getBody(), module.getBody()->end()) {
  manifest.kernel = kernel.getFunction().getName();
  manifest.entry = getEntryName(manifest.kernel);
  manifest.target = kernel.getTarget().str();
  manifest.grid = kernel.getGrid();
  manifest.warps = kernel.get(Property::Warps);
  manifest.stages = kernel.get(Property::Stages);

  function = tt::FuncOp::create(prologue, manifest.entry, TypeRange());
  body = &function.getBody().front();
  prologue.setInsertionPointToEnd(body);
  tt::ReturnOp::create(prologue);
  for (BlockArgument source : kernel.getBody().getArguments())
    addParameter(source);

  auto uses = [&](Space space) {
    return llvm::any_of(collect<BufferOp>(kernel),
                        [&](BufferOp buffer) { return buffer.getSpace() == space; });
  };
  if (uses(Space::Local))
    framesBytes = llvm::alignTo(
        kernel.get(Property::LocalBytes) * kernel.countLanes(kernel.getThreadAxes()), 256);
  manifest.scratchBytes = framesBytes;
  if (uses(Space::Shared)) {
    bool isNative = kernel.get(Property::NativeShared);
    manifest.shared = isNative ? Manifest::SharedMemory::Native : Manifest::SharedMemory::Scratch;
    manifest.staticSharedBytes = kernel.get(Property::SharedBytes);
    manifest.scratchBytes += isNative ? 0 : manifest.staticSharedBytes;
  }
  bool hasScratch = framesBytes || manifest.shared == Manifest::SharedMemory::Scratch;
  manifest.grid.persistent = hasScratch && !kernel.isForCpu();

  prologue.setInsertionPointToStart(body);
  for (unsigned dim = 0; dim < 3; ++dim)
    programIds[dim] = tt::GetProgramIdOp::create(prologue, dim);
  if (manifest.grid.persistent)
    loopOverPrograms();
  prologue.setInsertionPoint(&function.getBody().front().front());
}

void Program::addParameter(BlockArgument source) {
  Type type = source.getType();
  uint32_t bytes = 8;
  if (isa<RootType>(type)) {
    auto accesses = llvm::make_filter_range(source.getUsers(), llvm::IsaPred<Access>);
    type = tt::PointerType::get(
        accesses.empty() ? prologue.getI8Type() : cast<Access>(*accesses.begin()).getElementType());
  } else {
    bytes = type.getIntOrFloatBitWidth() / 8;
  }
  Kernel::Parameter parameter = kernel.getParameter(source.getArgNumber());
  addArgument({Kind::Parameter, parameter.name, "", parameter.index, parameter.offsetBytes, bytes},
              type, parameter.divisibility);
}

Value Program::addArgument(Argument argument, Type type, uint32_t divisibility) {
  NamedAttrList hints;
  if (divisibility > 1)
    hints.append(tt::divisibilityHint,
                 prologue.getI32IntegerAttr(static_cast<int32_t>(divisibility)));
  unsigned position = function.getNumArguments();
  Location location = kernel.getLoc();
  if (!argument.name.empty())
    location = NameLoc::get(prologue.getStringAttr(argument.name), location);
  if (failed(function.insertArgument(position, type, hints.getDictionary(kernel.getContext()),
                                     location)))
    llvm::reportFatalInternalError("cannot add an argument");
  argument.type = spell(type);
  manifest.arguments.push_back(std::move(argument));
  return function.getArgument(position);
}

Value Program::getArgument(Kind kind, unsigned index) {
  for (auto [argument, value] : llvm::zip(manifest.arguments, function.getArguments()))
    if (argument.kind == kind && argument.index == index)
      return value;
  std::string name = kindNames[llvm::to_underlying(kind)].str();
  if (kind == Kind::GridDim || kind == Kind::BlockDim)
    name += {'_', "xyz"[index]};
  bool isPointer = kind == Kind::Globals || kind == Kind::Scratch || kind == Kind::Sink;
  bool isAligned = isPointer || kind == Kind::ScratchStride || kind == Kind::SharedOffset;
  Type type = isPointer ? Type(tt::PointerType::get(prologue.getI8Type())) : prologue.getI32Type();
  return addArgument({kind, name, "", index}, type, isAligned ? 16 : 1);
}

void Program::loopOverPrograms() {
  ScalarBuilder &builder = prologue;
  Type wide = builder.getI64Type();
  std::array<Value, 3> counts;
  for (unsigned dim = 0; dim < 3; ++dim) {
    Value blocks = builder.signedCast(getArgument(Kind::GridDim, dim), wide);
    Value scaled = builder.mul(blocks, manifest.grid.multiply[dim]);
    counts[dim] =
        builder.udiv(builder.add(scaled, manifest.grid.divide[dim] - 1), manifest.grid.divide[dim]);
  }
  Value first = builder.signedCast(programIds[0], wide);
  Value total = builder.mul(builder.mul(counts[0], counts[1]), counts[2]);
  Value resident = builder.signedCast(tt::GetNumProgramsOp::create(builder, 0), wide);
  builder.loop(first, total, resident, {}, [&](Value number, ValueRange) {
    for (unsigned dim = 0; dim < 3; ++dim) {
      programIds[dim] = builder.signedCast(builder.urem(number, counts[dim]), builder.getI32Type());
      number = builder.udiv(number, counts[dim]);
    }
    body = builder.getInsertionBlock();
    return SmallVector<Value>();
  });
}

void Program::finish() {
  // The next block reuses this one's memory.
  if (manifest.grid.persistent) {
    ScalarBuilder builder(body->getTerminator());
    tt::BarrierOp::create(builder);
  }
}

Value Program::getProgramId(unsigned dim) { return programIds[dim]; }

Value Program::getBase(Space space) {
  if (space == Space::Data)
    return getArgument(Kind::Globals);
  Value base = getArgument(Kind::Scratch);
  if (manifest.grid.persistent) {
    Type wide = prologue.getI64Type();
    Value member = prologue.signedCast(tt::GetProgramIdOp::create(prologue, 0), wide);
    Value stride = prologue.signedCast(getArgument(Kind::ScratchStride), wide);
    base = tt::AddPtrOp::create(prologue, base, prologue.mul(member, stride));
  }
  if (space == Space::Shared && framesBytes)
    base = tt::AddPtrOp::create(prologue, base, prologue.i64(static_cast<int64_t>(framesBytes)));
  return base;
}

Value Program::getNativeSharedBase() {
  if (!nativeSharedBase) {
    // It declares a variable, so it must not be copied as a pure op might be.
    NativeSharedOp base;
    auto start =
        tt::ElementwiseInlineAsmOp::create(prologue, prologue.getI32Type(), base.assembly(),
                                           base.constraints(), /*pure=*/false, 1, ValueRange());
    nativeSharedBase = prologue.add(start.getResult().front(), getArgument(Kind::SharedOffset));
  }
  return nativeSharedBase;
}

} // namespace weft::simt
