//===- Naming.cpp - What to call a value ----------------------------------===//
//
// The source's name if it has one. Tiling makes many values that it has none for, and those are
// named for their role and their neighbours: `row_start`, `row_mask`, `a_ptrs`, `a_tile`.
//
//===----------------------------------------------------------------------===//

#include "Printer.h"
#include "Views.h"

using namespace mlir;

namespace weft::python {
namespace {

/// How far from a value a name is sought.
constexpr unsigned maxSteps = 6;

std::string getArrayName(Value pointers) {
  while (Operation *op = pointers.getDefiningOp()) {
    if (!isa<tt::AddPtrOp, tt::BitcastOp, tt::ReshapeOp, tt::SplatOp, tt::BroadcastOp,
             tt::ExpandDimsOp>(op))
      return "item";
    pointers = op->getOperand(0);
  }
  auto named = dyn_cast<NameLoc>(pointers.getLoc());
  return named ? named.getName().str() : "item";
}

} // namespace

/// One line of CUDA becomes many ops, and the name belongs to the last.
StringRef Printer::findSourceName(Value value) const {
  Operation *op = value.getDefiningOp();
  auto continuesLine = [&](Operation *user) {
    return user->getLoc() == op->getLoc() && user->getNumResults() &&
           !isa<scf::SCFDialect>(user->getDialect());
  };
  if (!op || isView(op) || isa<scf::SCFDialect>(op->getDialect()) ||
      llvm::any_of(getUsers(value), continuesLine))
    return {};
  return sourceNames.lookup(op->getLoc());
}

/// The source's name for a value, or for the parameter or position that it is computed from.
StringRef Printer::findOrigin(Value value) const {
  for (unsigned step = 0; step < maxSteps; ++step) {
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      if (scf::ForOp loop = scf::getForInductionVarOwner(value);
          loop && loop.getInductionVar() == value)
        return sourceNames.lookupCounter(loop.getLoc());
      auto named = dyn_cast<NameLoc>(argument.getLoc());
      return named ? named.getName().strref() : StringRef();
    }
    Operation *op = value.getDefiningOp();
    if (StringRef name = findSourceName(value); !name.empty() || !op->getNumOperands())
      return name;
    value = op->getOperand(0);
  }
  return {};
}

/// The source's name for the one value that this is computed for.
StringRef Printer::findDestination(Value value) const {
  for (unsigned step = 0; step < maxSteps; ++step) {
    SmallVector<Operation *> users = getUsers(value);
    if (users.size() != 1 || users.front()->getNumResults() != 1)
      break;
    value = users.front()->getResult(0);
    if (StringRef name = findSourceName(value); !name.empty())
      return name;
  }
  return {};
}

std::string Printer::suggestIntegerName(Value value) const {
  bool isTensor = isa<TensorType>(value.getType());
  for (Operation *user : getUsers(value)) {
    if (auto loop = dyn_cast<scf::ForOp>(user); loop && loop.getUpperBound() == value)
      return "end";
    if (isa<arith::AddIOp>(user) && !isTensor && isa<TensorType>(user->getResult(0).getType()))
      if (StringRef position = findSourceName(user->getResult(0)); !position.empty())
        return position.str() + "_start";
  }
  StringRef origin = findOrigin(value);
  if (auto product = value.getDefiningOp<arith::MulIOp>();
      product && isa<BlockArgument>(product.getLhs()) && origin.consume_front("grid_dim"))
    return "threads" + origin.str();
  if (isTensor && !origin.empty())
    return origin.str() + "_offsets";
  return isTensor ? "offsets" : "index";
}

std::string Printer::suggestName(Value value) const {
  if (StringRef name = findSourceName(value); !name.empty())
    return name.str();
  Type element = getElementTypeOrSelf(value);
  bool isTensor = isa<TensorType>(value.getType());
  Operation *op = value.getDefiningOp();
  if (auto load = dyn_cast_if_present<tt::LoadOp>(op))
    return getArrayName(load.getPtr()) + (isTensor ? "_tile" : "_value");
  if (auto id = dyn_cast_if_present<tt::GetProgramIdOp>(op))
    return "pid_" + stringifyEnum(id.getAxis()).str();
  if (isa_and_present<tt::MakeRangeOp>(op))
    return "lanes";
  if (isa_and_present<tt::ReduceOp, tt::ScanOp>(op))
    return "partial";
  if (isa_and_present<tt::ElementwiseInlineAsmOp>(op))
    return op->getNumOperands() ? "bits" : "shared";
  if (isa<tt::PointerType>(element))
    return getArrayName(value) + (isTensor ? "_ptrs" : "_ptr");
  if (element.isInteger(1)) {
    StringRef origin = findOrigin(value);
    return (origin.empty() ? "" : origin.str() + "_") + (isTensor ? "mask" : "flag");
  }
  if (element.isInteger())
    return suggestIntegerName(value);
  StringRef whole = findDestination(value);
  return whole.empty() ? "value" : whole.str() + "_part";
}

std::string Printer::suggestCarriedName(Value next) const {
  // A masked loop chooses between the old value and the one that has the name.
  while (findSourceName(next).empty() && next.getDefiningOp<arith::SelectOp>())
    next = next.getDefiningOp<arith::SelectOp>().getTrueValue();
  if (StringRef name = findSourceName(next); !name.empty())
    return name.str();
  return getElementTypeOrSelf(next).isInteger(1) ? "running" : "acc";
}

} // namespace weft::python
