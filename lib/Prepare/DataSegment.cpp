//===- DataSegment.cpp - Lay out a module's variables in one allocation ---===//
//
// Every defined variable outside shared memory gets an offset. Those that start as zero come last,
// so that the image need not store them. Afterwards only true constants keep an initializer in the
// bitcode, so no load of a variable that the host may overwrite can be folded.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "weft/Support/SourceError.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// Programs cast arrays to `float4` without declaring them aligned.
constexpr uint64_t widestAccessBytes = 16;
/// Objects store initial values, and all the bytes before the last that has one.
constexpr uint64_t maxInitializedBytes = 1 << 30;
constexpr uint64_t segmentAlignmentBytes = 256;

bool startsAsZero(const GlobalVariable *variable) {
  return variable->getInitializer()->isNullValue() || isa<UndefValue>(variable->getInitializer());
}

Error errorAbout(const GlobalVariable &variable, const Twine &problem) {
  return make_error<SourceError>(
      SourceMessage{variable.getParent()->getSourceFileName(), 0, 0,
                    ("device variable '" + demangle(variable.getName()) + "' " + problem).str()},
      std::vector<SourceMessage>());
}

class SegmentWriter {
public:
  SegmentWriter(const DataLayout &layout, ModuleImage &image,
                const DenseMap<const Value *, uint64_t> &offsets)
      : layout(layout), image(image), offsets(offsets) {}

  /// Returns false if `value` holds an address that lies outside the segment.
  bool write(const Constant *value, uint64_t offsetBytes) {
    if (value->isNullValue() || isa<UndefValue>(value))
      return true;
    if (const auto *data = dyn_cast<ConstantDataSequential>(value)) {
      copy(data->getRawDataValues(), &image.data[offsetBytes]);
      return true;
    }
    if (isa<ConstantAggregate>(value))
      return writeElements(*value, offsetBytes);
    if (const auto *integer = dyn_cast<ConstantInt>(value))
      return writeBits(integer->getValue(), offsetBytes);
    if (const auto *real = dyn_cast<ConstantFP>(value))
      return writeBits(real->getValueAPF().bitcastToAPInt(), offsetBytes);
    if (const auto *cast = dyn_cast<ConstantExpr>(value); cast && cast->isCast())
      return layout.getTypeSizeInBits(cast->getType()) == 64 &&
             write(cast->getOperand(0), offsetBytes);
    return value->getType()->isPointerTy() && writeAddress(*value, offsetBytes);
  }

private:
  bool writeElements(const Constant &aggregate, uint64_t offsetBytes) {
    auto *structType = dyn_cast<StructType>(aggregate.getType());
    return all_of(aggregate.operands(), [&](const Use &element) {
      unsigned index = element.getOperandNo();
      uint64_t within = structType ? layout.getStructLayout(structType)->getElementOffset(index)
                                   : layout.getTypeAllocSize(element->getType()) * index;
      return write(cast<Constant>(element), offsetBytes + within);
    });
  }

  bool writeBits(const APInt &bits, uint64_t offsetBytes) {
    StoreIntToMemory(bits, reinterpret_cast<uint8_t *>(&image.data[offsetBytes]),
                     divideCeil(bits.getBitWidth(), 8));
    return true;
  }

  bool writeAddress(const Constant &address, uint64_t offsetBytes) {
    APInt within(64, 0);
    auto target = offsets.find(
        address.stripAndAccumulateConstantOffsets(layout, within, /*AllowNonInbounds=*/true));
    if (target == offsets.end())
      return false;
    image.relocations.push_back(offsetBytes);
    return writeBits(within + target->second, offsetBytes);
  }

  const DataLayout &layout;
  ModuleImage &image;
  const DenseMap<const Value *, uint64_t> &offsets;
};

} // namespace

Error layOutDataSegment(Module &module, ModuleImage &image) {
  const DataLayout &layout = module.getDataLayout();
  SmallVector<GlobalVariable *> variables;
  for (bool zero : {false, true})
    for (GlobalVariable &variable : module.globals())
      if (!variable.isDeclaration() && variable.getAddressSpace() != sharedAddressSpace &&
          startsAsZero(&variable) == zero)
        variables.push_back(&variable);

  DenseMap<const Value *, uint64_t> offsets;
  for (GlobalVariable *variable : variables) {
    uint64_t sizeBytes = layout.getTypeAllocSize(variable->getValueType());
    Align alignment =
        std::max(layout.getPreferredAlign(variable),
                 Align(bit_floor(std::clamp<uint64_t>(sizeBytes, 1, widestAccessBytes))));
    if (alignment > segmentAlignmentBytes)
      return errorAbout(*variable, "is aligned to more than " + Twine(segmentAlignmentBytes) +
                                       " bytes, which is not supported");
    uint64_t offsetBytes = alignTo(image.dataSizeBytes, alignment);
    offsets[variable] = offsetBytes;
    variable->setAlignment(alignment);
    Constant *offset = ConstantInt::get(Type::getInt64Ty(module.getContext()), offsetBytes);
    variable->setMetadata(dataOffsetMetadata,
                          MDNode::get(module.getContext(), ConstantAsMetadata::get(offset)));
    image.dataSizeBytes = offsetBytes + sizeBytes;
    if (!startsAsZero(variable) && image.dataSizeBytes > maxInitializedBytes)
      return errorAbout(*variable,
                        "takes this file's initialized variables past the limit of 1 GiB");
    if (!startsAsZero(variable))
      image.data.resize(image.dataSizeBytes);
    if (!variable->hasPrivateLinkage())
      image.symbols.push_back({variable->getName().str(), offsetBytes, sizeBytes});
  }

  SegmentWriter writer(layout, image, offsets);
  for (GlobalVariable *variable : variables) {
    if (!writer.write(variable->getInitializer(), offsets[variable]))
      return errorAbout(*variable,
                        "is initialized with the address of something that has no definition");
    if (!variable->isConstant() || variable->isExternallyInitialized()) {
      variable->setInitializer(nullptr);
      variable->setLinkage(GlobalValue::ExternalLinkage);
    }
  }
  return Error::success();
}

} // namespace weft::prepare
