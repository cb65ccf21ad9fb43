//===- Check.cpp - The order of the checks, and their table of sites ------===//

#include "Check.h"

#include "../CpuOps.h"
#include "CheckBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace mlir;

namespace weft::cpu {

void instrument(tt::FuncOp function, uint32_t warps, llvm::Module &module) {
  CheckBuilder builder(function);
  // Hints may sit on assembly, and the later checks see only ordinary accesses.
  checkHints(builder, function);
  expandNativeShared(builder, function, warps);
  checkPoison(builder, function);
  checkRaces(builder, function, warps);
  builder.emitSites(module);
}

std::optional<AccessOperands> AccessOperands::of(Operation *op) {
  using enum CheckSite::Kind;
  return TypeSwitch<Operation *, std::optional<AccessOperands>>(op)
      .Case([](tt::LoadOp op) { return AccessOperands{op.getPtr(), op.getMask(), Load}; })
      .Case([](tt::StoreOp op) { return AccessOperands{op.getPtr(), op.getMask(), Store}; })
      .Case([](tt::AtomicRMWOp op) { return AccessOperands{op.getPtr(), op.getMask(), Atomic}; })
      .Case([](tt::AtomicCASOp op) { return AccessOperands{op.getPtr(), {}, Atomic}; })
      .Default([](Operation *) { return std::nullopt; });
}

void CheckBuilder::moveBefore(Operation *op) {
  setInsertionPoint(op);
  setLoc(op->getLoc());
}

Value CheckBuilder::indices(Value like) {
  auto tensor = dyn_cast<RankedTensorType>(like.getType());
  if (!tensor)
    return integer(getI32Type(), 0);
  return tt::ReshapeOp::create(*this, tensor.clone(getI32Type()),
                               tt::MakeRangeOp::create(*this, tensor.getNumElements()));
}

Value CheckBuilder::both(Value condition, Value mask) {
  return mask ? arith::AndIOp::create(*this, condition, mask) : condition;
}

Value CheckBuilder::call(StringRef hook, Value mask, ValueRange arguments, Type result) {
  if (!mask)
    mask = integer(getI1Type(), 1);
  Type type = tt::withElementType(mask.getType(), result ? result : getI32Type());
  return CallOp::create(*this, type, hook, mask, arguments);
}

void CheckBuilder::faultIf(Value condition, const Twine &message) {
  Type numbers = tt::withElementType(condition.getType(), getI32Type());
  call("weft_check_fault", condition, integer(numbers, std::ssize(sites)));
  sites.push_back({getLoc(), CheckSite::Kind::Fault, message.str()});
}

/// The innermost first.
static void listFrames(Location location, SmallVectorImpl<std::string> &frames) {
  if (auto call = dyn_cast<CallSiteLoc>(location)) {
    listFrames(call.getCallee(), frames);
    listFrames(call.getCaller(), frames);
  } else if (auto file = location->findInstanceOf<FileLineColLoc>()) {
    frames.push_back(llvm::formatv("{0}:{1}:{2}", file.getFilename().getValue(), file.getLine(),
                                   file.getColumn()));
  }
}

void CheckBuilder::emitSites(llvm::Module &module) const {
  llvm::IRBuilder<> b(module.getContext());
  auto global = [&](llvm::Constant *contents) {
    return new llvm::GlobalVariable(module, contents->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, contents);
  };
  auto text = [&](StringRef string) {
    return global(llvm::ConstantDataArray::getString(b.getContext(), string));
  };
  llvm::Type *pointer = b.getPtrTy(), *byte = b.getInt8Ty();
  auto *siteType = llvm::StructType::get(pointer, pointer, pointer, pointer, byte, byte, byte);

  SmallVector<llvm::Constant *> rows;
  for (const Site &site : sites) {
    SmallVector<std::string> frames;
    listFrames(site.location, frames);
    if (frames.empty())
      frames.push_back(module.getName().str());
    std::string callers;
    for (const std::string &frame : llvm::drop_begin(frames))
      callers += frame + ": note: called from here\n";
    std::vector<int32_t> loads = site.earlierLoads;
    loads.push_back(-1);
    rows.push_back(llvm::ConstantStruct::get(
        siteType, text(frames.front()), text(callers), text(site.message),
        global(llvm::ConstantDataArray::get(b.getContext(), loads)), b.getInt8(site.bytes),
        b.getInt8(site.indexBits), b.getInt8(static_cast<uint8_t>(site.kind))));
  }
  llvm::GlobalVariable *table =
      global(llvm::ConstantArray::get(llvm::ArrayType::get(siteType, rows.size()), rows));
  table->setName("weft_check_sites");
  table->setLinkage(llvm::GlobalValue::ExternalLinkage);
  table->setVisibility(llvm::GlobalValue::HiddenVisibility);
}

} // namespace weft::cpu
