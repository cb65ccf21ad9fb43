//===- Images.cpp - Read inputs through images ----------------------------===//
//
// On many GPUs only the texture path has a cache that suits scattered reads. An input qualifies if
// nothing writes its allocation, and it is read only in 32-bit words or only in aligned fours.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

namespace weft::opencl {
namespace {

/// Devices must offer at least this many.
constexpr unsigned maxImages = 8;

/// The words in each of the argument's loads, or zero if it cannot be an image.
unsigned getImageWords(Kernel kernel, const AliasAnalysis &aliases, BlockArgument argument) {
  Kernel::Parameter parameter = kernel.getParameter(argument.getArgNumber());
  if (!isa<RootType>(argument.getType()) || !parameter.aliasClass || parameter.divisibility < 16 ||
      !aliases.isReadOnly(argument))
    return 0;
  unsigned words = 0;
  for (Operation *user : argument.getUsers()) {
    auto load = dyn_cast<LoadOp>(user);
    if (!load || load.getIsVolatile() || Access(load).getElementBytes() != 4 ||
        load.getNumResults() == 2 || (words && load.getNumResults() != words))
      return 0;
    words = load.getNumResults();
  }
  return words;
}

} // namespace

ImageUse findImageUse(Kernel kernel) {
  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  ImageUse use;
  for (BlockArgument argument : kernel.getBody().getArguments()) {
    if (!getImageWords(kernel, aliases, argument))
      continue;
    use.isPossible = true;
    for (Operation *load : argument.getUsers())
      use.gathers |= llvm::any_of(indices.getModularForm(cast<Access>(load).getOffset()).terms,
                                  [](const LinearForm::Term &term) {
                                    return isa_and_present<LoadOp>(term.atom.getDefiningOp());
                                  });
  }
  return use;
}

unsigned readThroughImages(Kernel kernel) {
  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  unsigned count = 0;
  for (BlockArgument argument : kernel.getBody().getArguments())
    if (unsigned words = getImageWords(kernel, aliases, argument); words && count < maxImages) {
      kernel.getFunction().setArgAttr(argument.getArgNumber(), imageAttr,
                                      Builder(kernel.getContext()).getI32IntegerAttr(words));
      ++count;
    }
  return count;
}

} // namespace weft::opencl
