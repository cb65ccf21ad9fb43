//===- LowerTritonOps.cpp - Histograms, prints and assertions -------------===//
//
// A histogram is counted in the workspace. The other two call the C library, lane by lane, and word
// their lines as Triton does on a GPU.
//
//===----------------------------------------------------------------------===//

#include "LowerTritonOps.h"

#include "CpuOps.h"

#include "weft/Dialect/Triton/FrontEndOps.h"
#include "weft/Dialect/Triton/TensorBuilder.h"

#include <csignal>
#include <unistd.h>

using namespace mlir;

namespace weft::cpu {
namespace {

using tt::TensorBuilder;

void lowerHistogram(tt::HistogramOp op) {
  TensorBuilder b(op);
  Type type = op.getType();
  int64_t bins = tt::getShape(type).front();
  Value counts = b.make<ArrayOp>(tt::PointerType::get(b.getI32Type()), bins);
  auto at = [&](Value indices) {
    Value pointers = b.spread(counts, tt::getShape(indices.getType()));
    return b.make<tt::AddPtrOp>(pointers.getType(), pointers, indices);
  };
  Value all = at(b.make<tt::MakeRangeOp>(bins));
  tt::StoreOp::create(b, all, b.integer(type, 0));
  tt::BarrierOp::create(b);
  Value bin = b.resizeInteger(op.getSrc(), 64, /*isSigned=*/false);
  Value counted = b.compare(arith::CmpIPredicate::ult, bin, bins);
  if (op.getMask())
    counted = b.make<arith::AndIOp>(counted, op.getMask());
  Value ones = b.integer(tt::withElementType(bin.getType(), b.getI32Type()), 1);
  tt::AtomicRMWOp::create(b, ones.getType(), tt::AtomicKind::Add, at(bin), ones, counted,
                          tt::MemoryOrder::Relaxed, tt::MemoryScope::Cta);
  tt::BarrierOp::create(b);
  op.replaceAllUsesWith(b.make<tt::LoadOp>(all));
  tt::BarrierOp::create(b);
}

std::string escape(StringRef text) {
  std::string format;
  for (char letter : text)
    format.append(letter == '%' ? 2 : 1, letter);
  return format;
}

Operation *call(TensorBuilder &b, StringRef callee, Value mask, ValueRange inputs) {
  return CallOp::create(b, tt::withElementType(mask.getType(), b.getI32Type()), callee, mask,
                        inputs);
}

/// Prints the program, the lane, and then `format`, which takes `values`.
void printLanes(TensorBuilder &b, int file, Value mask, const Twine &format, ValueRange values) {
  ArrayRef<int64_t> shape = tt::getShape(mask.getType());
  SmallVector<Value> inputs = {b.integer(b.getI32Type(), file)};
  for (unsigned axis = 0; axis < 3; ++axis)
    inputs.push_back(b.make<tt::GetProgramIdOp>(axis));
  SmallVector<std::string> indices;
  for (auto [axis, size] : llvm::enumerate(shape)) {
    inputs.push_back(b.along(b.make<tt::MakeRangeOp>(size), shape, axis));
    indices.push_back("%" + std::to_string(std::to_string(size - 1).size()) + "u");
  }
  llvm::append_range(inputs, values);
  call(b, "dprintf", mask, inputs)
      ->setAttr(formatAttr, b.getStringAttr("pid (%u, %u, %u) idx (" + llvm::join(indices, ", ") +
                                            ")" + format + "\n"));
  tt::BarrierOp::create(b);
}

/// Widens `value` as a call of `printf` would, and returns its conversion.
std::string prepareNumber(TensorBuilder &b, Value &value, bool isHex, bool isSigned) {
  if (isa<tt::PointerType>(getElementTypeOrSelf(value)))
    return "%p";
  unsigned bits = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  if (isHex) {
    value = b.resizeInteger(b.toBits(value), 64, /*isSigned=*/false);
    return "0x%0" + std::to_string(llvm::divideCeil(bits, 4)) + "llx";
  }
  if (isa<FloatType>(getElementTypeOrSelf(value))) {
    value = b.resizeFloat(value, b.getF64Type());
    return "%f";
  }
  value = b.resizeInteger(value, 64, isSigned && bits > 1);
  return isSigned ? "%lli" : "%llu";
}

void lowerPrint(tt::PrintOp op) {
  TensorBuilder b(op);
  std::string prefix = escape(op.getPrefix());
  if (op.getArgs().empty())
    printLanes(b, STDOUT_FILENO, b.integer(b.getI1Type(), 1), prefix, {});
  for (auto [number, operand] : llvm::enumerate(op.getArgs())) {
    Value value = operand;
    std::string format = prefix;
    if (op.getArgs().size() > 1)
      format += "(operand " + std::to_string(number) + ") ";
    format += prepareNumber(b, value, op.getHex(), op.getIsSigned()[number] != 0);
    printLanes(b, STDOUT_FILENO, b.integer(tt::getMaskType(value.getType()), 1), format, value);
  }
}

/// The launch then ends as at a bad access, which a launcher can survive.
void lowerAssert(tt::AssertOp op) {
  TensorBuilder b(op);
  std::string place;
  if (auto line = op.getLoc()->findInstanceOf<FileLineColLoc>())
    place = (line.getFilename().getValue() + ":" + Twine(line.getLine()) + ": ").str();
  Value fails = b.with<arith::XOrIOp>(op.getCondition(), 1);
  printLanes(b, STDERR_FILENO, fails,
             " " + escape(place + "assertion failed: " + op.getMessage().str()), {});
  call(b, "raise", fails, b.integer(b.getI32Type(), SIGSEGV));
  tt::BarrierOp::create(b);
}

} // namespace

void lowerTritonOps(tt::FuncOp function) {
  function.walk([](Operation *op) {
    if (auto histogram = dyn_cast<tt::HistogramOp>(op))
      lowerHistogram(histogram);
    else if (auto print = dyn_cast<tt::PrintOp>(op))
      lowerPrint(print);
    else if (auto assertion = dyn_cast<tt::AssertOp>(op))
      lowerAssert(assertion);
    else
      return;
    op->erase();
  });
}

} // namespace weft::cpu
