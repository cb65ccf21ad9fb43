//===- Term.cpp - What one thread holds, in terms of other threads' values ===//

#include "Term.h"

using namespace mlir;

namespace weft::simt {

static bool isIdempotent(Combiner combiner) {
  return !llvm::is_contained({Combiner::Add, Combiner::FloatAdd, Combiner::Xor}, combiner);
}

std::optional<Combiner> getWideCombiner(Operation *op) {
  if (op->getNumResults() != 1 || !op->getResult(0).getType().isIntOrFloat() ||
      op->getResult(0).getType().getIntOrFloatBitWidth() < 32)
    return std::nullopt;
  return getCombiner(op);
}

TypedAttr getNumberAttr(Type type, uint64_t bits) {
  APInt word(type.getIntOrFloatBitWidth(), bits);
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), word));
  return IntegerAttr::get(type, word);
}

TermAlgebra::TermAlgebra(unsigned threadCount) : copies(threadCount) {
  for (unsigned thread = 0; thread < threadCount; ++thread) {
    everyone.set(thread);
    copies[thread].threads.set(thread);
    copies[thread].lowestThread = thread;
    for (auto [bit, threads] : llvm::enumerate(withBit))
      threads[thread] = thread >> bit & 1;
  }
}

/// Whether `combination` is one copy, or was made by this operation.
static bool continues(const Combination &combination, Combiner combiner, Type type) {
  return !combination.type || (combination.type == type && combination.combiner == combiner);
}

// Adding +0 anywhere in a sum turns a result of -0 into +0, and does nothing else.
Term TermAlgebra::combineWithConstant(Combiner combiner, Type type, Term term, uint64_t constant) {
  if (getNumberAttr(type, constant) == getIdentity(combiner, type))
    return term;
  if (!isIdempotent(combiner) && constant != 0)
    return {};
  if (!term.combination)
    return term.number == constant ? term : Term();
  if (!continues(*term.combination, combiner, type) ||
      term.combination->constant.value_or(constant) != constant)
    return {};
  Combination &result = combinations.emplace_back(*term.combination);
  result.combiner = combiner;
  result.type = type;
  result.constant = constant;
  term.combination = &result;
  return term;
}

Term TermAlgebra::combine(Combiner combiner, Type type, const Term &a, const Term &b) {
  if (b.number)
    return combineWithConstant(combiner, type, a, *b.number);
  if (a.number)
    return combineWithConstant(combiner, type, b, *a.number);
  if (!a.combination || !b.combination || a.leaf != b.leaf)
    return {};
  const Combination &left = *a.combination;
  const Combination &right = *b.combination;
  if (!continues(left, combiner, type) || !continues(right, combiner, type) ||
      (left.constant && right.constant && left.constant != right.constant) ||
      (!isIdempotent(combiner) && (left.threads & right.threads).any()))
    return {};

  Operation *exchange = b.exchange ? b.exchange : a.exchange;
  Combination &result = combinations.emplace_back(left);
  result.threads |= right.threads;
  result.lowestThread = std::min(left.lowestThread, right.lowestThread);
  result.combiner = combiner;
  result.type = type;
  result.constant = left.constant ? left.constant : right.constant;
  if (!left.firstExchange)
    result.firstExchange = right.firstExchange ? right.firstExchange : exchange;
  unsigned distance = left.lowestThread ^ right.lowestThread;
  result.isBalanced &=
      right.isBalanced && left.order == right.order && llvm::has_single_bit(distance);
  if (result.isBalanced)
    result.order.push_back(llvm::countr_zero(distance));
  return {{}, a.leaf, &result, exchange};
}

Term TermAlgebra::subtract(Type type, const Term &a, const Term &b) {
  if (!a.combination || !b.combination || a.leaf != b.leaf ||
      !continues(*a.combination, Combiner::Add, type) ||
      !continues(*b.combination, Combiner::Add, type) ||
      (b.combination->threads & ~a.combination->threads).any())
    return {};
  if (a.combination->threads == b.combination->threads)
    return {0, {}};
  Combination &result = combinations.emplace_back(*a.combination);
  result.threads &= ~b.combination->threads;
  result.isBalanced = false;
  return {{}, a.leaf, &result, a.exchange};
}

ThreadSet TermAlgebra::getGroup(unsigned thread, unsigned mask) const {
  ThreadSet group = everyone;
  for (auto [bit, threads] : llvm::enumerate(withBit))
    if (!(mask >> bit & 1))
      group &= thread >> bit & 1 ? threads : ~threads;
  return group;
}

unsigned TermAlgebra::getSpread(unsigned thread, const ThreadSet &threads) const {
  unsigned spread = 0;
  for (auto [bit, having] : llvm::enumerate(withBit))
    if ((threads & (thread >> bit & 1 ? ~having : having)).any())
      spread |= 1U << bit;
  return spread;
}

std::optional<RankReduction> TermAlgebra::match(const Terms &terms,
                                                const ThreadSet &observers) const {
  SmallVector<unsigned> ranks = llvm::filter_to_vector(
      llvm::seq<unsigned>(terms.size()), [&](unsigned thread) { return observers[thread]; });
  // The last thread of a scan has taken part in every step.
  const Term *last = ranks.empty() ? nullptr : &terms[ranks.back()];
  if (!last || !last->combination || !last->combination->firstExchange)
    return std::nullopt;
  const Combination &model = *last->combination;
  RankReduction reduction = {last->leaf, &model, {}};

  unsigned mask = 0;
  bool hasOneConstant = true;
  reduction.isBalanced = true;
  for (unsigned thread : ranks) {
    const Combination *combination = terms[thread].combination;
    if (!combination && terms[thread].number == 0)
      continue;
    if (!combination || terms[thread].leaf != reduction.leaf ||
        !continues(*combination, model.combiner, model.type))
      return std::nullopt;
    mask |= getSpread(thread, combination->threads);
    hasOneConstant &= combination->constant == model.constant;
    reduction.isBalanced &= combination->isBalanced && combination->order == model.order;
  }
  // One exchange is as cheap as a reduction.
  if (llvm::popcount(mask) < 2)
    return std::nullopt;
  // In a sum the constant is +0, and a sum that is free to be reordered may ignore it.
  if (!hasOneConstant && model.combiner != Combiner::FloatAdd)
    return std::nullopt;
  reduction.isBalanced &= hasOneConstant;

  auto allHold = [&](function_ref<ThreadSet(unsigned)> expected) {
    return llvm::all_of(ranks, [&](unsigned thread) {
      const Combination *combination = terms[thread].combination;
      return expected(thread) == (combination ? combination->threads : ThreadSet());
    });
  };
  if (!allHold([&](unsigned thread) { return getGroup(thread, mask); })) {
    mask = llvm::NextPowerOf2(mask) - 1;
    auto getPrefix = [&](unsigned thread) {
      unsigned end = thread + !reduction.isExclusive;
      return getGroup(thread, mask) & ~(everyone << end);
    };
    reduction.isPrefix = true;
    reduction.isBalanced = false;
    // Only an integer sum can take a thread's own copy out again.
    reduction.isExclusive = model.combiner == Combiner::Add && !model.threads[ranks.back()];
    if (!allHold(getPrefix))
      return std::nullopt;
  }
  for (int32_t bit = 0; mask >> bit; ++bit)
    if (mask >> bit & 1)
      reduction.bits.push_back(bit);
  // Where the block ends early, the last group's steps may be fewer than the bits.
  reduction.isBalanced &= model.order.size() == reduction.bits.size();
  if (reduction.isBalanced)
    reduction.bits = model.order;
  return reduction;
}

} // namespace weft::simt
