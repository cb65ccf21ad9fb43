//===- Evaluate.cpp - Integer arithmetic on one thread's numbers ----------===//
//
// MLIR's folders would do the same, but intern an attribute for every thread's every result.
//
//===----------------------------------------------------------------------===//

#include "Trace.h"

using namespace mlir;

namespace weft::simt {

std::optional<uint64_t> evaluate(Operation *op, uint64_t a, uint64_t b) {
  using Result = std::optional<APInt>;
  unsigned width = op->getOperand(0).getType().getIntOrFloatBitWidth();
  unsigned resultWidth = op->getResult(0).getType().getIntOrFloatBitWidth();
  APInt x(width, a);
  APInt y(width, b);
  Result result =
      TypeSwitch<Operation *, Result>(op)
          .Case([&](arith::AddIOp) { return x + y; })
          .Case([&](arith::SubIOp) { return x - y; })
          .Case([&](arith::MulIOp) { return x * y; })
          .Case<arith::ExtUIOp, arith::TruncIOp>([&](auto) { return x.zextOrTrunc(resultWidth); })
          .Case([&](arith::ExtSIOp) { return x.sext(resultWidth); })
          .Case([&](arith::CmpIOp comparison) {
            return APInt(1, arith::applyCmpPredicate(comparison.getPredicate(), x, y));
          })
          .Case([&](arith::AndIOp) { return x & y; })
          .Case([&](arith::OrIOp) { return x | y; })
          .Case([&](arith::XOrIOp) { return x ^ y; })
          .Case([&](arith::DivUIOp) { return b ? x.udiv(y) : Result(); })
          .Case([&](arith::DivSIOp) { return b ? x.sdiv(y) : Result(); })
          .Case([&](arith::RemUIOp) { return b ? x.urem(y) : Result(); })
          .Case([&](arith::RemSIOp) { return b ? x.srem(y) : Result(); })
          .Case([&](arith::ShLIOp) { return b < width ? x.shl(y) : Result(); })
          .Case([&](arith::ShRUIOp) { return b < width ? x.lshr(y) : Result(); })
          .Case([&](arith::ShRSIOp) { return b < width ? x.ashr(y) : Result(); })
          .Case([&](arith::MinSIOp) { return llvm::APIntOps::smin(x, y); })
          .Case([&](arith::MaxSIOp) { return llvm::APIntOps::smax(x, y); })
          .Case([&](arith::MinUIOp) { return llvm::APIntOps::umin(x, y); })
          .Case([&](arith::MaxUIOp) { return llvm::APIntOps::umax(x, y); })
          .Default([](Operation *) { return Result(); });
  return result ? std::optional(result->getZExtValue()) : std::nullopt;
}

} // namespace weft::simt
