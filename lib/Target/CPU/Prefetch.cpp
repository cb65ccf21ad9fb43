//===- Prefetch.cpp - Prefetch for later trips and later programs ---------===//
//
// Hardware prefetchers follow a few straight streams within a page, and tiles are many short rows.
// But an access's address is usually a function of the loop's index, or of the program's id, and a
// thread runs programs in order. So the same function tells what it will touch a little later.
//
//===----------------------------------------------------------------------===//

#include "Prefetch.h"

#include "Emit.h"
#include "Streaming.h"
#include "Stride.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace weft::cpu {
namespace {

/// About what must be in flight to hide the latency of memory.
constexpr int64_t bytesAhead = 4096;
/// A loop's tile is many rows, each of which needs a few lines of its own.
constexpr int64_t loopBytesAhead = 16384;
/// The second-level cache. Rows that are a power of two apart would evict one another from the
/// first.
constexpr int locality = 2;
/// With more, a core has all the misses in flight that it can, and each costs compile time.
constexpr size_t mostStreams = 32;

int64_t bytesOf(Value pointers) { return int64_t{pointeeBytes(pointers)} << indexBits(pointers); }

/// Recomputes values for a later trip of a loop or, if `scope` is the function, a later program.
class Lookahead {
public:
  explicit Lookahead(Operation *scope)
      : loop(dyn_cast<scf::ForOp>(scope)),
        reachesPrograms(!scope->getParentOfType<LoopLikeOpInterface>()) {}

  void consider(Operation *access) {
    Value pointers = access->getOperand(0);
    if (bytesOf(pointers) < cacheLineBytes || classify(pointers) != Change::Predictable)
      return;
    // An access that moves by less than a line finds its data where the last trip left it.
    if (APInt step;
        loop && matchPattern(loop.getStep(), m_ConstantInt(&step)) && step.ult(cacheLineBytes)) {
      auto stride = findTripStride(pointers, cast<BlockArgument>(loop.getInductionVar()));
      if (stride && std::abs(*stride) * step.getSExtValue() < cacheLineBytes)
        return;
    }
    if (streams.size() < mostStreams && streams.insert({pointers, access}).second)
      totalBytes += bytesOf(pointers);
  }

  void prefetch() {
    for (auto [pointers, access] : streams) {
      ImplicitLocOpBuilder builder(access->getLoc(), access);
      IRMapping later;
      int64_t bytes = loop ? loopBytesAhead : bytesAhead;
      int64_t steps = std::max<int64_t>(bytes / totalBytes, 1);
      if (loop)
        advanceLoop(builder, steps, later);
      else
        programsAhead = arith::ConstantIntOp::create(builder, steps, 32);
      PrefetchOp::create(builder, advance(builder, pointers, later));
    }
  }

private:
  enum class Change : uint8_t { None, Predictable, Unknown };

  static bool isProgram(Value value) {
    auto id = value.getDefiningOp<tt::GetProgramIdOp>();
    return id && id.getAxis() == tt::ProgramAxis::X;
  }

  Change classify(Value value) {
    if (isProgram(value) ? reachesPrograms : loop && value == loop.getInductionVar())
      return Change::Predictable;
    Operation *op = value.getDefiningOp();
    bool isOutside = loop ? loop.isDefinedOutsideOfLoop(value) : !op;
    // What cannot be recomputed for the next program is still right for this one.
    Change unknown = isOutside ? Change::None : Change::Unknown;
    if (!op || !isPure(op) || op->getNumRegions() > 0 || (isOutside && !reachesPrograms))
      return unknown;
    if (auto found = changes.find(value); found != changes.end())
      return found->second;
    Change change = Change::None;
    for (Value operand : op->getOperands())
      change = std::max(change, classify(operand));
    if (change == Change::Predictable && isTensor(value) && !isShapeOp(op) && !isCheap(op))
      change = unknown;
    return changes[value] = change;
  }

  /// Past the end of an outermost loop come the first trips of the next program.
  void advanceLoop(ImplicitLocOpBuilder &builder, int64_t steps, IRMapping &later) {
    Value counter = loop.getInductionVar();
    Value distance = arith::MulIOp::create(
        builder, arith::ConstantIntOp::create(builder, counter.getType(), steps), loop.getStep());
    Value ahead = arith::AddIOp::create(builder, counter, distance);
    if (reachesPrograms) {
      Value isPast =
          arith::CmpIOp::create(builder, arith::CmpIPredicate::sge, ahead, loop.getUpperBound());
      programsAhead = arith::ExtUIOp::create(builder, builder.getI32Type(), isPast);
      Value again =
          arith::AddIOp::create(builder, advance(builder, loop.getLowerBound(), later),
                                arith::SubIOp::create(builder, ahead, loop.getUpperBound()));
      ahead = arith::SelectOp::create(builder, isPast, again, ahead);
    }
    later.map(counter, ahead);
  }

  Value advance(ImplicitLocOpBuilder &builder, Value value, IRMapping &later) {
    if (later.contains(value) || classify(value) == Change::None)
      return later.lookupOrDefault(value);
    if (isProgram(value)) {
      later.map(value, arith::AddIOp::create(builder, value, programsAhead).getResult());
    } else {
      for (Value operand : value.getDefiningOp()->getOperands())
        advance(builder, operand, later);
      builder.clone(*value.getDefiningOp(), later);
    }
    return later.lookup(value);
  }

  scf::ForOp loop;
  bool reachesPrograms;
  Value programsAhead;
  DenseMap<Value, Change> changes;
  llvm::MapVector<Value, Operation *> streams;
  int64_t totalBytes = 0;
};

/// The values that differ between programs. Memory that all programs use stays in the cache.
DenseSet<Value> findValuesOfProgram(tt::FuncOp function) {
  DenseSet<Value> values;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<tt::GetProgramIdOp>(op) &&
        llvm::none_of(op->getOperands(), [&](Value operand) { return values.contains(operand); }))
      return;
    values.insert_range(op->getResults());
    if (auto loop = dyn_cast<scf::ForOp>(op); loop && values.contains(loop.getLowerBound()))
      values.insert(loop.getInductionVar());
  });
  return values;
}

} // namespace

void insertPrefetches(tt::FuncOp function) {
  DenseSet<Value> ofProgram = findValuesOfProgram(function);
  llvm::MapVector<Operation *, std::optional<Lookahead>> scopes;
  function.walk([&](Operation *op) {
    if (!isa<tt::LoadOp, tt::StoreOp>(op) || !ofProgram.contains(op->getOperand(0)))
      return;
    Operation *scope = op->getParentOfType<LoopLikeOpInterface>();
    if (isa_and_present<scf::WhileOp>(scope))
      return;
    std::optional<Lookahead> &lookahead = scopes[scope];
    if (!lookahead)
      lookahead.emplace(scope ? scope : function);
    lookahead->consider(op);
  });
  for (auto &[scope, lookahead] : scopes)
    lookahead->prefetch();
}

void emitPrefetch(Evaluator &evaluator, PrefetchOp op) {
  VectorBuilder &b = evaluator.builder;
  Value pointers = op.getPointers();
  // A line that will be streamed must not be read, and the next tile is probably like this one.
  auto store = dyn_cast<tt::StoreOp>(op->getNextNode());
  Place strip = evaluator.stripOf(pointers);
  bool isFullStore =
      store && (!store.getMask() || evaluator.trueMasks.contains(store.getMask(), strip));
  llvm::Value *isWanted = b.getTrue();
  unsigned lineBits =
      std::min(llvm::Log2_64(cacheLineBytes / pointeeBytes(pointers)), strip.laneBits);
  for (unsigned line = 0; line < strip.lanes() >> lineBits; ++line) {
    // Irregular addresses are often runs of consecutive ones, so the first lane stands for the
    // rest.
    Place piece = strip.piece(lineBits, line);
    std::optional<Linear> address = evaluator.linearize(pointers, piece);
    if (!address)
      address = evaluator.linearize(pointers, piece.piece(0, 0));
    auto [least, most] = std::ranges::minmax(address->offsets);
    if (least < -4 * cacheLineBytes || most > 4 * cacheLineBytes)
      return;
    if (line == 0 && isFullStore && most - least < cacheLineBytes)
      isWanted = b.CreateNot(isStreaming(b, store, address->base));
    b.ifThen(isWanted, [&] {
      for (int64_t offset = least; offset <= most; offset += cacheLineBytes)
        b.CreateIntrinsic(llvm::Intrinsic::prefetch, {b.getPtrTy()},
                          {b.CreatePtrAdd(address->base, b.getInt64(offset)),
                           /*write=*/b.getInt32(0), b.getInt32(locality), /*data=*/b.getInt32(1)});
    });
  }
}

} // namespace weft::cpu
