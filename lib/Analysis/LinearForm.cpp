//===- LinearForm.cpp - Arithmetic on linear forms ------------------------===//
//
// Coefficients wrap at 64 bits, like the addresses that they describe.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/IndexAnalysis.h"

using namespace mlir;

namespace weft::simt {

static int64_t multiplyAdd(int64_t a, int64_t b, int64_t c) {
  return static_cast<int64_t>((static_cast<uint64_t>(a) * b) + c);
}

int64_t LinearForm::getCoefficient(Value atom) const {
  for (const Term &term : terms)
    if (term.atom == atom)
      return term.coefficient;
  return 0;
}

LinearForm LinearForm::plus(const LinearForm &other, int64_t factor) const {
  LinearForm sum = *this;
  sum.constant = multiplyAdd(other.constant, factor, constant);
  for (const Term &term : other.terms) {
    auto *same = llvm::find_if(sum.terms, [&](const Term &own) { return own.atom == term.atom; });
    if (same == sum.terms.end())
      same = &sum.terms.emplace_back(Term{term.atom, 0});
    same->coefficient = multiplyAdd(term.coefficient, factor, same->coefficient);
  }
  llvm::erase_if(sum.terms, [](const Term &term) { return term.coefficient == 0; });
  return sum;
}

std::optional<LinearForm> LinearForm::dividedBy(int64_t divisor) const {
  assert(divisor > 0);
  if (constant % divisor)
    return std::nullopt;
  LinearForm quotient = *this;
  quotient.constant /= divisor;
  for (Term &term : quotient.terms) {
    if (term.coefficient % divisor)
      return std::nullopt;
    term.coefficient /= divisor;
  }
  return quotient;
}

LinearForm LinearForm::filter(function_ref<bool(const Term &)> keep) const {
  LinearForm kept;
  llvm::copy_if(terms, std::back_inserter(kept.terms), keep);
  return kept;
}

Value LinearForm::build(ScalarBuilder &builder, Type type) const {
  Value sum;
  for (const Term &term : terms) {
    Value product = builder.mul(builder.signedCast(term.atom, type), term.coefficient);
    sum = sum ? builder.add(sum, product) : product;
  }
  return sum ? builder.add(sum, constant) : builder.constant(type, constant);
}

} // namespace weft::simt
