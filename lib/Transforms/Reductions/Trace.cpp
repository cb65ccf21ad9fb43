//===- Trace.cpp - Run a block's threads on symbols -----------------------===//
//
// A branch on numbers splits the active threads, and a short loop on numbers is followed trip by
// trip. Any other region is run once, as one of its executions, and what it may store is forgotten
// around it. Its stores count only if all threads of the block take it together.
//
//===----------------------------------------------------------------------===//

#include "Trace.h"

#include "Idioms.h"

#include "weft/Analysis/LoopNest.h"
#include "weft/Analysis/Spaces.h"

#include "llvm/Support/SaveAndRestore.h"

#include <map>

using namespace mlir;

namespace weft::simt {
namespace {

/// Once this many terms have been computed, all further values are leaves.
constexpr int64_t maxWork = 1 << 22;

/// Four bytes of shared memory. The words of a wider value have the same serial number.
struct Word {
  Term term;
  uint64_t serial = 0;
  int64_t valueStart = 0, valueBytes = 0;
  Operation *store = nullptr;
};
constexpr int64_t wordBytes = 4;

bool synchronizes(Region &region) {
  return llvm::any_of(region.getOps(),
                      [](Operation &op) { return contains<BarrierOp, FenceOp, ShuffleOp>(&op); });
}

class Tracer {
public:
  Tracer(Kernel kernel, Dim3 block, Trace &trace, bool followsShared)
      : block(block), threadCount(block[0] * block[1] * block[2]), trace(trace),
        followsShared(followsShared), active(trace.algebra.everyone) {
    uniform.insert_range(kernel.getBody().getArguments());
  }

  void run(Region &region) {
    trace.activity[&region] = active;
    if (!region.empty() && active.any())
      for (Operation &op : region.front().without_terminator())
        visit(&op);
  }

private:
  //===--------------------------------------------------------------------===//
  // Values
  //===--------------------------------------------------------------------===//

  auto activeThreads() const {
    return llvm::make_filter_range(llvm::seq(threadCount),
                                   [this](unsigned thread) { return active[thread]; });
  }

  Terms compute(function_ref<Term(unsigned)> termOf) {
    work += threadCount;
    Terms terms(threadCount);
    for (unsigned thread : activeThreads())
      terms[thread] = termOf(thread);
    return terms;
  }

  /// What is known of `value`, which is at least that each thread holds its own copy. A value of an
  /// unrolled loop has a copy for each trip, and so cannot be a leaf.
  Terms read(Value value) {
    auto found = trace.terms.find(value);
    bool mayBeLeaf = !unrolling || isInvariantIn(value, unrolling);
    return compute([&](unsigned thread) {
      if (found != trace.terms.end() && found->second[thread].isKnown())
        return found->second[thread];
      return mayBeLeaf ? trace.algebra.getCopy(value, thread) : Term();
    });
  }

  bool holds(Value value, function_ref<bool(const Term &)> test, bool inAllThreads) {
    auto found = trace.terms.find(value);
    auto passes = [&](unsigned thread) { return test(found->second[thread]); };
    return found != trace.terms.end() && (inAllThreads ? llvm::all_of(activeThreads(), passes)
                                                       : llvm::any_of(activeThreads(), passes));
  }
  bool isNumber(Value value) {
    return holds(value, [](const Term &term) { return term.number.has_value(); }, true);
  }
  bool isExchanged(Value value) {
    return holds(value, [](const Term &term) { return term.exchange != nullptr; }, false);
  }
  /// The active threads in which a condition, which is a number, is true.
  ThreadSet where(Value condition) {
    ThreadSet threads;
    for (unsigned thread : activeThreads())
      threads[thread] = trace.terms[condition][thread].number != 0;
    return threads;
  }

  /// A choice among a thread's own values is better seen as a new leaf.
  void defineChoice(Value value, Terms terms) {
    trace.terms[value] = std::move(terms);
    if (!unrolling && !isNumber(value) && !isExchanged(value))
      trace.terms.erase(value);
  }

  void visit(Operation *op) {
    for (Value result : op->getResults())
      trace.terms.erase(result);
    noteUniformity(op);
    TypeSwitch<Operation *>(op)
        .Case([&](scf::IfOp branch) { visitIf(branch); })
        .Case<scf::ForOp, scf::WhileOp>([&](auto loop) { visitLoop(loop); })
        .Case([&](Access access) {
          if (followsShared && isIn(access.getRoot(), Space::Shared))
            visitShared(access);
        })
        .Case([&](ShuffleOp shuffle) { visitShuffle(shuffle); })
        .Default([&](Operation *) {
          if (work < maxWork && op->getNumResults() == 1 && isPure(op))
            if (Terms terms = computePure(op); !terms.empty())
              trace.terms[op->getResult(0)] = std::move(terms);
        });
  }

  void noteUniformity(Operation *op) {
    bool isUniform = !op->getNumRegions() && isPure(op) && !isa<WarpLaneOp>(op);
    if (isa<ThreadIdOp, GlobalIdOp>(op))
      isUniform = block[op->getAttrOfType<IntegerAttr>("dim").getInt()] == 1;
    if (auto load = dyn_cast<LoadOp>(op))
      isUniform = !load.getIsVolatile() && !isIn(load.getRoot(), Space::Local);
    if (isUniform && areUniform(op->getOperands()) && !isa<AddressOfOp>(op))
      uniform.insert_range(op->getResults());
  }
  bool areUniform(ValueRange values) const {
    return llvm::all_of(values, [&](Value value) { return uniform.contains(value); });
  }

  /// Empty if the result is a new leaf.
  Terms computePure(Operation *op) {
    auto numbers = [&](function_ref<uint64_t(unsigned)> numberOf) {
      return compute([&](unsigned thread) { return Term{numberOf(thread), {}}; });
    };
    APInt integer;
    APFloat real(0.0);
    if (matchPattern(op, m_ConstantInt(&integer)))
      return numbers([&](unsigned) { return integer.getZExtValue(); });
    if (matchPattern(op, m_ConstantFloat(&real)))
      return numbers([&](unsigned) { return real.bitcastToAPInt().getZExtValue(); });
    if (isa<WarpLaneOp>(op))
      return numbers([](unsigned thread) { return thread % warpSize; });
    if (auto id = dyn_cast<ThreadIdOp>(op)) {
      Dim3 strides = {1, block[0], block[0] * block[1]};
      return numbers(
          [&](unsigned thread) { return thread / strides[id.getDim()] % block[id.getDim()]; });
    }
    if (isa<arith::BitcastOp>(op))
      return read(op->getOperand(0));
    if (auto select = dyn_cast<arith::SelectOp>(op)) {
      visitSelect(select);
      return {};
    }
    if (ShuffleOp low = findWideShuffle(op))
      return wideShuffles.lookup(low);

    unsigned arity = op->getNumOperands();
    if (arity == 0 || arity > 2)
      return {};
    Value a = op->getOperand(0);
    Value b = op->getOperand(arity - 1);
    std::optional<Combiner> combiner = getWideCombiner(op);
    bool areNumbers = a.getType().isInteger() && isNumber(a) && isNumber(b);
    if (!areNumbers &&
        !((combiner || isa<arith::SubIOp>(op)) && (isExchanged(a) || isExchanged(b))))
      return {};
    if (combiner && !areNumbers)
      return combine(*combiner, a, b);
    Terms left = read(a);
    Terms right = read(b);
    return compute([&](unsigned thread) {
      if (!areNumbers)
        return trace.algebra.subtract(a.getType(), left[thread], right[thread]);
      return Term{evaluate(op, *left[thread].number, *right[thread].number), {}};
    });
  }

  Terms combine(Combiner combiner, Value a, Value b) {
    Terms left = read(a);
    Terms right = read(b);
    return compute([&](unsigned thread) {
      return trace.algebra.combine(combiner, a.getType(), left[thread], right[thread]);
    });
  }

  void visitSelect(arith::SelectOp select) {
    if (!isNumber(select.getCondition()))
      return;
    ThreadSet taken = where(select.getCondition());
    Terms ifTrue = read(select.getTrueValue());
    Terms ifFalse = read(select.getFalseValue());
    defineChoice(select, compute([&](unsigned thread) {
                   return (taken[thread] ? ifTrue : ifFalse)[thread];
                 }));
  }

  //===--------------------------------------------------------------------===//
  // Exchanges
  //===--------------------------------------------------------------------===//

  void visitShuffle(ShuffleOp shuffle) {
    wideShuffles.erase(shuffle);
    if (shufflesMayPair || !isNumber(shuffle.getLane()))
      return;
    Terms lanes = read(shuffle.getLane());
    auto exchange = [&](Value value) {
      Terms offered = read(value);
      return compute([&](unsigned thread) {
        unsigned source = thread - thread % warpSize + *lanes[thread].number % warpSize;
        Term term = source < threadCount ? offered[source] : Term();
        term.exchange = shuffle;
        return term;
      });
    };
    Terms received = exchange(shuffle.getValue());
    trace.terms[shuffle] = std::move(received);
    if (auto half = shuffle.getValue().getDefiningOp<arith::TruncIOp>())
      wideShuffles[shuffle] = exchange(half.getIn());
  }

  void forget(Access access) {
    auto buffer = access.getRoot().getDefiningOp<BufferOp>();
    auto start = static_cast<int64_t>(buffer.getStart());
    int64_t end = start + static_cast<int64_t>(buffer.getSize().value_or(INT32_MAX));
    memory.erase(memory.lower_bound(start / wordBytes),
                 memory.lower_bound(llvm::divideCeilSigned(end, wordBytes)));
  }

  void forgetStoresIn(Operation *op) {
    for (Access access : collect<Access>(op))
      if (!isa<LoadOp>(*access) && isIn(access.getRoot(), Space::Shared))
        forget(access);
  }

  void remember(int64_t address, int64_t bytes, const Term &term, Operation *store) {
    ++serial;
    for (int64_t offset = 0; offset < bytes; offset += wordBytes)
      memory[(address + offset) / wordBytes] = {term, serial, address, bytes, store};
  }

  const Word *recall(int64_t address, int64_t bytes) const {
    auto first = memory.find(address / wordBytes);
    auto last = memory.find((address + bytes - 1) / wordBytes);
    bool isWhole = first != memory.end() && last != memory.end() &&
                   first->second.serial == last->second.serial &&
                   first->second.valueStart == address && first->second.valueBytes == bytes;
    return isWhole ? &first->second : nullptr;
  }

  /// A store with an `update` leaves the combination of its value and the old one.
  void visitShared(Access access, const ConditionalUpdate *update = nullptr) {
    int64_t bytes = access.getElementBytes();
    bool isLoad = isa<LoadOp>(*access);
    auto isAligned = [](const Term &term) { return term.number && *term.number % wordBytes == 0; };
    if (work >= maxWork || bytes < wordBytes || !holds(access.getOffset(), isAligned, true) ||
        !(isLoad || (isa<StoreOp>(*access) && !mayDiverge))) {
      trace.sources[access].insert(nullptr);
      if (!isLoad)
        forget(access);
      return;
    }
    Terms offsets = read(access.getOffset());
    uint64_t start = access.getRoot().getDefiningOp<BufferOp>().getStart();
    for (Value element : access.getElements()) {
      auto addressOf = [&](unsigned thread) {
        return static_cast<int64_t>(start + *offsets[thread].number);
      };
      Terms terms = update ? combine(update->combiner, update->old, element) : read(element);
      for (unsigned thread : activeThreads())
        if (isLoad)
          terms[thread] = load(access, addressOf(thread), terms[thread]);
        else
          remember(addressOf(thread), bytes, terms[thread], access);
      if (isLoad)
        trace.terms[element] = std::move(terms);
      start += bytes;
    }
  }

  /// What nothing is known of is from now on the `loaded` leaf.
  Term load(Access access, int64_t address, const Term &loaded) {
    const Word *word = recall(address, access.getElementBytes());
    trace.sources[access].insert(word ? word->store : nullptr);
    if (!word && !mayDiverge && !isSynchronizing(access))
      remember(address, access.getElementBytes(), loaded, nullptr);
    Term term = word && word->term.isKnown() ? word->term : loaded;
    term.exchange = access;
    return term;
  }

  //===--------------------------------------------------------------------===//
  // Control flow
  //===--------------------------------------------------------------------===//

  /// Runs a region that the threads may or may not enter, any number of times.
  void runOnce(Region &region, bool isUniform) {
    llvm::SaveAndRestore diverging(mayDiverge, mayDiverge || !isUniform);
    auto before = memory;
    run(region);
    memory = std::move(before);
  }

  /// Sets the active threads' terms in `destinations`.
  void pass(ValueRange sources, SmallVectorImpl<Terms> &destinations) {
    destinations.resize(sources.size(), Terms(threadCount));
    for (auto [source, destination] : llvm::zip(sources, destinations)) {
      Terms terms = read(source);
      for (unsigned thread : activeThreads())
        destination[thread] = terms[thread];
    }
  }

  /// Whether one side may wait until the threads on the other have used shared memory and ended.
  static bool waitsForOtherSide(scf::IfOp branch) {
    auto usesShared = [](Operation &op) {
      return llvm::any_of(collect<Access>(&op),
                          [](Access access) { return isIn(access.getRoot(), Space::Shared); });
    };
    return llvm::any_of(branch->getRegions(), [&](Region &side) {
      return synchronizes(side) &&
             llvm::any_of(branch->getRegion(1 - side.getRegionNumber()).getOps(), usesShared);
    });
  }

  void visitIf(scf::IfOp branch) {
    Value condition = branch.getCondition();
    if (std::optional<ConditionalUpdate> update = findConditionalUpdate(branch);
        update && followsShared) {
      trace.activity[&branch.getThenRegion()] = active;
      return visitShared(update->store, &*update);
    }
    // Threads on different sides may meet, and then neither side runs first.
    bool mayMeet = !uniform.contains(condition) && llvm::all_of(branch->getRegions(), synchronizes);
    llvm::SaveAndRestore pairing(shufflesMayPair, shufflesMayPair || mayMeet);
    bool interleaves = mayMeet || (!uniform.contains(condition) && waitsForOtherSide(branch));
    if (interleaves)
      forgetStoresIn(branch);
    if (interleaves || !isNumber(condition)) {
      for (Region &side : branch->getRegions())
        runOnce(side, uniform.contains(condition));
      return forgetStoresIn(branch);
    }
    ThreadSet taken = where(condition);
    SmallVector<Terms> results;
    for (auto [side, threads] :
         llvm::zip(branch->getRegions(), std::array{taken, active & ~taken})) {
      llvm::SaveAndRestore splitting(active, threads);
      run(side);
      if (branch.getNumResults())
        pass(side.front().getTerminator()->getOperands(), results);
    }
    for (auto [result, terms] : llvm::zip(branch.getResults(), results))
      defineChoice(result, std::move(terms));
  }

  void bind(ValueRange values, ArrayRef<Terms> terms) {
    for (auto [value, own] : llvm::zip(values, terms))
      trace.terms[value] = own;
  }

  /// These return false if the trips are not known.
  bool unroll(scf::ForOp loop, SmallVectorImpl<Terms> &results) {
    if (!isNumber(loop.getLowerBound()) || !isNumber(loop.getUpperBound()) ||
        !isNumber(loop.getStep()))
      return false;
    unsigned width = loop.getInductionVar().getType().getIntOrFloatBitWidth();
    Terms counter = read(loop.getLowerBound());
    Terms end = read(loop.getUpperBound());
    Terms step = read(loop.getStep());
    pass(loop.getInitArgs(), results);
    for (; work < maxWork; work += threadCount) {
      for (unsigned thread : activeThreads()) {
        APInt position(width, *counter[thread].number);
        APInt limit(width, *end[thread].number);
        active[thread] = loop.getUnsignedCmp() ? position.ult(limit) : position.slt(limit);
      }
      if (active.none())
        return true;
      bind(loop.getInductionVar(), counter);
      bind(loop.getRegionIterArgs(), results);
      run(loop.getRegion());
      pass(loop.getYieldedValues(), results);
      for (unsigned thread : activeThreads())
        counter[thread].number =
            (*counter[thread].number + *step[thread].number) & llvm::maxUIntN(width);
    }
    return false;
  }

  bool unroll(scf::WhileOp loop, SmallVectorImpl<Terms> &results) {
    scf::ConditionOp exit = loop.getConditionOp();
    SmallVector<Terms> carried;
    pass(loop.getInits(), carried);
    for (; work < maxWork; work += threadCount) {
      bind(loop.getBeforeArguments(), carried);
      run(loop.getBefore());
      if (!isNumber(exit.getCondition()))
        return false;
      pass(exit.getArgs(), results);
      active = where(exit.getCondition());
      if (active.none())
        return true;
      bind(loop.getAfterArguments(), results);
      run(loop.getAfter());
      pass(loop.getYieldOp().getOperands(), carried);
    }
    return false;
  }

  template <typename Loop>
  bool tryUnrolling(Loop loop) {
    SmallVector<Access> accesses = collect<Access>(loop);
    // A loop that reads global memory holds whole reductions, if any, and their leaves.
    if (!isInnermostLoop(loop) || (accesses.empty() && !contains<ShuffleOp>(loop)) ||
        llvm::any_of(accesses, [](Access access) { return isGlobalMemory(access.getRoot()); }))
      return false;
    auto before = memory;
    SmallVector<Terms> results;
    {
      llvm::SaveAndRestore inside(unrolling, loop.getOperation());
      llvm::SaveAndRestore leaving(active);
      if (!unroll(loop, results)) {
        memory = std::move(before);
        return false;
      }
    }
    for (auto [result, terms] : llvm::zip(loop.getResults(), results))
      defineChoice(result, std::move(terms));
    trace.unrolled.insert(loop);
    return true;
  }

  template <typename Loop>
  void visitLoop(Loop loop) {
    if (tryUnrolling(loop))
      return;
    // Nothing that the attempt found holds for every trip.
    loop->walk([&](Block *inner) {
      for (Value argument : inner->getArguments())
        trace.terms.erase(argument);
      for (Operation &op : *inner)
        for (Value result : op.getResults())
          trace.terms.erase(result);
    });
    auto counted = dyn_cast<scf::ForOp>(*loop);
    bool isUniform = counted && areUniform(counted->getOperands().take_front(3));
    if (isUniform)
      uniform.insert(counted.getInductionVar());
    forgetStoresIn(loop);
    for (Region &region : loop->getRegions())
      runOnce(region, isUniform);
  }

  const Dim3 block;
  const unsigned threadCount;
  Trace &trace;
  const bool followsShared;

  ThreadSet active;
  /// Whether some of the active threads may not be here.
  bool mayDiverge = false;
  bool shufflesMayPair = false;
  Operation *unrolling = nullptr;
  DenseSet<Value> uniform;
  /// For the shuffle of a low half, what the same shuffle of the whole would give.
  DenseMap<Operation *, Terms> wideShuffles;
  std::map<int64_t, Word> memory;
  uint64_t serial = 0;
  int64_t work = 0;
};

} // namespace

std::unique_ptr<Trace> traceThreads(Kernel kernel, bool followsShared) {
  Dim3 block = *kernel.getBlock();
  auto trace = std::make_unique<Trace>(block[0] * block[1] * block[2]);
  Tracer(kernel, block, *trace, followsShared).run(kernel.getFunction().getBody());
  return trace;
}

} // namespace weft::simt
