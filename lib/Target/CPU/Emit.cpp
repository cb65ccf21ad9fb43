//===- Emit.cpp - The entry point, control flow and nests -----------------===//
//
// The kernel's body is emitted once, inside a loop over the programs that the caller asks for.
// Control flow passes scalars and resident tensors through stack slots, which become registers.
//
//===----------------------------------------------------------------------===//

#include "Emit.h"

#include "Arithmetic.h"
#include "DebugLines.h"
#include "FullTiles.h"
#include "IdleRuns.h"
#include "LowerTritonOps.h"
#include "PrivateBins.h"
#include "Streaming.h"
#include "Supported.h"

#include "weft/Format/CpuKernel.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <variant>

using namespace mlir;

namespace weft::cpu {

namespace {

class KernelEmitter {
public:
  KernelEmitter(Evaluator &evaluator, bool mayVersion)
      : b(evaluator.builder), evaluator(evaluator), schedule(evaluator.schedule),
        tile(mayVersion ? Tile::Untested : Tile::Settled) {}

  LogicalResult emit(tt::FuncOp function, llvm::Function &entry) {
    for (BlockArgument argument : function.getArguments())
      loadArgument(function, argument, entry.getArg(0));
    bins.emplace(evaluator, function);
    std::array<llvm::Value *, 3> idSlots{};
    llvm::Value *rest = entry.getArg(2);
    for (unsigned axis = 0; axis < 3; ++axis) {
      grid[axis] =
          b.CreateLoad(b.getInt32Ty(), b.CreateConstGEP1_32(b.getInt32Ty(), entry.getArg(1), axis));
      llvm::Value *size = b.CreateZExt(grid[axis], b.getInt64Ty());
      idSlots[axis] = b.variable(b.CreateTrunc(b.CreateURem(rest, size), b.getInt32Ty()));
      rest = b.CreateUDiv(rest, size);
    }

    llvm::Value *programSlot = b.variable(entry.getArg(2)), *program = nullptr;
    auto hasProgram = [&] {
      program = b.CreateLoad(b.getInt64Ty(), programSlot);
      return b.CreateICmpULT(program, entry.getArg(3));
    };
    b.loopWhile(hasProgram, [&] {
      b.CreateStore(b.CreateAdd(program, b.getInt64(1)), programSlot);
      llvm::Value *carry = b.getTrue();
      for (unsigned axis = 0; axis < 3; ++axis) {
        ids[axis] = b.CreateLoad(b.getInt32Ty(), idSlots[axis]);
        llvm::Value *next = b.CreateAdd(ids[axis], b.CreateZExt(carry, b.getInt32Ty()));
        carry = b.CreateICmpEQ(next, grid[axis]);
        b.CreateStore(b.CreateSelect(carry, b.getInt32(0), next), idSlots[axis]);
      }
      emitBlock(&function.getBody().front(), {});
    });
    bins->flush();
    finishStreaming(b, function);
    b.CreateRetVoid();
    for (Operation *op : evaluator.unsupported)
      status = reportUnsupported(op);
    return status;
  }

private:
  /// What the code being emitted knows of its bounds checks. A settled tile gets no more versions.
  enum class Tile : uint8_t { Untested, Partial, Settled };

  /// Clearing bits that are known to be clear lets LLVM's analyses see that they are.
  llvm::Value *clearLowBits(llvm::Value *integer, unsigned count) {
    unsigned width = integer->getType()->getIntegerBitWidth();
    return b.CreateAnd(integer, APInt::getBitsSetFrom(width, std::min(count, width)));
  }

  void loadArgument(tt::FuncOp function, BlockArgument argument, llvm::Value *words) {
    unsigned number = argument.getArgNumber();
    llvm::Type *type = evaluator.elementType(argument);
    llvm::Value *value =
        b.CreateLoad(b.storedType(type), b.CreateConstGEP1_32(b.getInt64Ty(), words, number));
    auto hint = function.getArgAttrOfType<IntegerAttr>(number, tt::divisibilityHint);
    if (hint && hint.getValue().isPowerOf2() && type->isIntegerTy())
      value = clearLowBits(value, hint.getValue().logBase2());
    evaluator.define(argument, type->isIntegerTy(1) ? b.CreateIsNotNull(value) : value);
  }

  //===--- Control flow ---------------------------------------------------===//

  /// A slot for each resident value, and null for those that travel in buffers.
  using Slots = SmallVector<llvm::AllocaInst *>;

  Slots makeSlots(ValueRange values) {
    Slots slots;
    for (Value value : values) {
      llvm::Type *type = vectorOf(evaluator.elementType(value), evaluator.stripOf(value).lanes());
      slots.push_back(schedule.isResident(value) || evaluator.counter ? b.stackSlot(type)
                                                                      : nullptr);
    }
    return slots;
  }

  void send(ValueRange values, const Slots &slots) {
    for (auto [value, slot] : llvm::zip(values, slots))
      if (slot)
        b.CreateStore(evaluator.evaluateWide(value), slot);
  }

  void receive(ValueRange values, const Slots &slots) {
    for (auto [value, slot] : llvm::zip(values, slots))
      if (slot)
        evaluator.define(value, b.CreateLoad(slot->getAllocatedType(), slot));
  }

  void emitIf(scf::IfOp op) {
    Slots slots = makeSlots(op.getResults());
    auto emitArm = [&](Block *arm) {
      if (arm)
        emitBlock(arm, slots);
      return nullptr;
    };
    b.choose(
        evaluator.evaluate(op.getCondition()), [&] { return emitArm(op.thenBlock()); },
        [&] { return emitArm(op.elseBlock()); });
    receive(op.getResults(), slots);
  }

  void emitFor(scf::ForOp op) {
    Slots slots = makeSlots(op.getRegionIterArgs());
    send(op.getInitArgs(), slots);
    llvm::Value *lower = evaluator.evaluate(op.getLowerBound(), Place());
    llvm::Value *upper = evaluator.evaluate(op.getUpperBound(), Place());
    llvm::Value *step = evaluator.evaluate(op.getStep(), Place());
    auto isBelow = op.getUnsignedCmp() ? llvm::CmpInst::ICMP_ULT : llvm::CmpInst::ICMP_SLT;
    unsigned zeros = std::min(b.knownBits(lower).countMinTrailingZeros(),
                              b.knownBits(step).countMinTrailingZeros());
    llvm::Value *indexSlot = b.variable(lower);
    auto runOnce = [&] {
      llvm::Value *index = b.CreateLoad(lower->getType(), indexSlot);
      evaluator.define(op.getInductionVar(), clearLowBits(index, zeros));
      receive(op.getRegionIterArgs(), slots);
      if (schedule.isStripLoop(op))
        send(op.getYieldedValues(), slots);
      else
        emitBlock(op.getBody(), slots);
      llvm::Value *next = b.CreateAdd(index, step);
      b.CreateStore(next, indexSlot);
      return b.CreateICmp(isBelow, next, upper);
    };
    // Testing at the bottom lets LLVM hoist the body's invariant loads.
    b.ifThen(b.CreateICmp(isBelow, lower, upper), [&] { b.loopWhile(runOnce, [] {}); });
    receive(op.getResults(), slots);
  }

  void emitWhile(scf::WhileOp op) {
    Slots slots = makeSlots(op.getBeforeArguments());
    send(op.getInits(), slots);
    SmallVector<Step> steps = listSteps(op.getBeforeBody());
    const Step *condition = llvm::find(steps, Step(op.getConditionOp().getOperation()));
    auto test = [&] {
      receive(op.getBeforeArguments(), slots);
      emitSteps({steps.begin(), condition});
      return evaluator.evaluate(op.getConditionOp().getCondition());
    };
    b.loopWhile(test, [&] {
      emitSteps({condition + 1, steps.end()});
      send(op.getYieldOp().getOperands(), slots);
    });
  }

  //===--- Stages and ops -------------------------------------------------===//

  /// A straight op, or the nest of a stage.
  using Step = std::variant<Operation *, const Stage *>;

  SmallVector<Step> listSteps(Block *block) {
    SmallVector<Step> steps;
    for (const Stage &stage : schedule.stagesOf(block)) {
      steps.append(stage.straight.begin(), stage.straight.end());
      if (!stage.nest.empty())
        steps.emplace_back(&stage);
    }
    return steps;
  }

  /// Emits the scalar arithmetic that needs nothing else in the block, and removes it from `steps`.
  DenseSet<Operation *> emitScalarPrologue(Block *block, SmallVector<Step> &steps) {
    DenseSet<Operation *> done;
    llvm::erase_if(steps, [&](Step step) {
      Operation *op =
          std::holds_alternative<Operation *>(step) ? std::get<Operation *>(step) : nullptr;
      auto isReady = [&](Value operand) {
        return !isTensor(operand) &&
               (schedule.isLazy(operand) || isAvailable(operand, block, done));
      };
      if (!op || op->getNumRegions() > 0 || !isMemoryEffectFree(op) ||
          !llvm::all_of(op->getOperands(), isReady))
        return false;
      emitOp(op);
      return done.insert(op).second;
    });
    return done;
  }

  static bool isAvailable(Value value, Block *block, const DenseSet<Operation *> &done) {
    Operation *op = value.getDefiningOp();
    if (!op)
      return value.getParentBlock() == block ||
             !block->findAncestorOpInBlock(*value.getParentBlock()->getParentOp());
    return done.contains(op) || !block->findAncestorOpInBlock(*op);
  }

  /// Emits the block and sends what it yields to `slots`. The outermost blocks that hold no loop
  /// get a second version, for full tiles.
  void emitBlock(Block *block, const Slots &slots) {
    SmallVector<Step> steps = listSteps(block);
    auto emitRest = [&] {
      emitSteps(steps);
      send(block->getTerminator()->getOperands(), slots);
    };
    if (tile != Tile::Untested ||
        block->walk([](LoopLikeOpInterface) { return WalkResult::interrupt(); }).wasInterrupted())
      return emitRest();
    DenseSet<Operation *> done = emitScalarPrologue(block, steps);
    emitVersions(
        llvm::to_vector(llvm::make_pointer_range(*block)),
        [&](Value value) { return isAvailable(value, block, done); }, emitRest);
  }

  /// Calls `emit` once for full tiles and once for the others, if `ops` have bounds checks.
  void emitVersions(ArrayRef<Operation *> ops, function_ref<bool(Value)> isKnown,
                    VectorBuilder::Body emit) {
    MaskTest test = tile == Tile::Untested ? testMasks(evaluator, ops, isKnown) : MaskTest{};
    auto emitAs = [&](Tile kind) {
      return [&, kind] {
        llvm::SaveAndRestore tested(tile, kind);
        emit();
      };
    };
    if (test.holds)
      branchOn(test, emitAs(Tile::Settled), emitAs(Tile::Partial));
    else
      emit();
  }

  void branchOn(const MaskTest &test, VectorBuilder::Body unmasked, VectorBuilder::Body masked) {
    auto emitAssuming = [&](const TrueMasks &masks, VectorBuilder::Body emit) {
      llvm::SaveAndRestore assume(evaluator.trueMasks, masks);
      const DebugLineScope copy(b);
      emit();
      return nullptr;
    };
    b.choose(
        test.holds, [&] { return emitAssuming(test.masks, unmasked); },
        [&] { return emitAssuming({}, masked); });
  }

  void emitSteps(ArrayRef<Step> steps) {
    for (Step step : steps)
      if (auto *op = std::get_if<Operation *>(&step))
        emitOp(*op);
      else
        emitNest(*std::get<const Stage *>(step));
  }

  void emitNest(const Stage &stage) {
    DenseSet<Operation *> members(stage.nest.begin(), stage.nest.end());
    auto isOutside = [&](Value value) {
      return !members.contains(value.getDefiningOp()) &&
             !members.contains(value.getParentBlock()->getParentOp());
    };
    emitVersions(stage.nest, isOutside, [&] {
      evaluator.forEachStrip(stage.counterBits, [&] { emitStrip(stage, isOutside); });
    });
  }

  void emitStrip(const Stage &stage, function_ref<bool(Value)> isOutside) {
    auto emitGuarded = [&] {
      llvm::Value *hasWork = b.getInt1(stage.guards.empty());
      for (Value mask : stage.guards)
        hasWork = b.CreateOr(hasWork, b.any(evaluator.evaluate(mask)));
      b.ifThen(hasWork, [&] {
        emitSkippingIdleRuns(evaluator, stage.nest, [&](Operation *member) { emitOp(member); });
      });
    };
    MaskTest test =
        tile == Tile::Partial ? testMasks(evaluator, stage.nest, isOutside) : MaskTest{};
    if (test.holds)
      branchOn(test, emitGuarded, emitGuarded);
    else
      emitGuarded();
  }

  SmallVector<llvm::Value *> evaluateOperands(Operation *op) {
    return llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return isTensor(operand) ? evaluator.evaluate(operand) : evaluator.evaluate(operand, Place());
    });
  }

  void emitCall(CallOp call) {
    SmallVector<llvm::Value *> operands = evaluateOperands(call);
    llvm::Type *element = evaluator.elementType(call);
    auto format = call->getAttrOfType<StringAttr>(formatAttr);
    if (format)
      operands.insert(operands.begin() + 2, b.CreateGlobalString(format.getValue()));
    auto callOnce = [&](ArrayRef<llvm::Value *> arguments) {
      auto types = llvm::map_to_vector(format ? arguments.take_front(2) : arguments,
                                       [](llvm::Value *v) { return v->getType(); });
      auto *type = llvm::FunctionType::get(element, types, /*isVarArg=*/format != nullptr);
      return b.CreateCall(b.module().getOrInsertFunction(call.getCallee(), type), arguments);
    };
    llvm::Value *unused = call->use_empty() ? nullptr : llvm::Constant::getNullValue(element);
    if (llvm::Value *result = b.forEachLane(evaluator.stripOf(call).lanes(), operands.front(),
                                            ArrayRef(operands).drop_front(), unused, callOnce))
      evaluator.define(call, result);
  }

  void emitOp(Operation *op) {
    const DebugLineScope line(b, op->getLoc());
    TypeSwitch<Operation *>(op)
        .Case([&](scf::IfOp op) { emitIf(op); })
        .Case([&](scf::ForOp op) { emitFor(op); })
        .Case([&](scf::WhileOp op) { emitWhile(op); })
        .Case([&](tt::BarrierOp) {
          // This is no instruction. It keeps LLVM from moving accesses that other programs may see.
          b.CreateFence(llvm::AtomicOrdering::AcquireRelease, llvm::SyncScope::SingleThread);
        })
        .Case([&](tt::GetProgramIdOp op) {
          evaluator.define(op, ids[static_cast<size_t>(op.getAxis())]);
        })
        .Case([&](tt::GetNumProgramsOp op) {
          evaluator.define(op, grid[static_cast<size_t>(op.getAxis())]);
        })
        .Case([&](CopyOp op) {
          evaluator.define(op.getResult(0), evaluator.evaluate(op.getOperand(0)));
        })
        .Case([&](tt::LoadOp op) {
          evaluator.define(op, loadAt(evaluator, op, evaluator.stripOf(op)));
        })
        .Case([&](tt::StoreOp op) { emitStore(evaluator, op); })
        .Case([&](tt::AtomicRMWOp op) { bins->emit(op); })
        .Case([&](tt::AtomicCASOp op) { emitAtomic(evaluator, op); })
        .Case([&](CallOp op) { emitCall(op); })
        .Case([&](ArrayOp op) {
          llvm::Type *element =
              convertElementType(b.getContext(), tt::getPointeeType(op.getType()));
          evaluator.define(op, evaluator.allocate(element, op.getCountAttr().getInt()));
        })
        .Case([&](PrefetchOp op) { emitPrefetch(evaluator, op); })
        .Case([&](TransposeOp op) { emitTranspose(evaluator, op); })
        .Case([&](tt::GatherOp op) { emitGather(evaluator, op); })
        .Case([&](tt::DotOp op) { emitDot(evaluator, op); })
        .Case([&](tt::ReduceOp op) { note(op, emitReduce(evaluator, op)); })
        .Case([&](tt::ScanOp op) { note(op, emitScan(evaluator, op)); })
        .Default([&](Operation *op) {
          evaluator.define(op->getResult(0), evaluator.apply(op, evaluateOperands(op)));
        });
  }

  /// After an error, stand-in results let emission go on to find the others.
  void note(Operation *op, LogicalResult outcome) {
    if (succeeded(outcome))
      return;
    status = outcome;
    for (Value result : op->getResults())
      if (indexBits(result) >= evaluator.counterBits)
        evaluator.define(result, llvm::Constant::getNullValue(evaluator.elementType(result)));
  }

  VectorBuilder &b;
  Evaluator &evaluator;
  const Schedule &schedule;
  Tile tile;
  std::optional<PrivateBins> bins;
  std::array<llvm::Value *, 3> ids{}, grid{};
  LogicalResult status = success();
};

llvm::Function *declareEntry(llvm::Module &module) {
  llvm::IRBuilder<> types(module.getContext());
  llvm::Type *pointer = types.getPtrTy(), *word = types.getInt64Ty();
  auto *entry = llvm::Function::Create(
      llvm::FunctionType::get(types.getVoidTy(), {pointer, pointer, word, word, pointer}, false),
      llvm::Function::ExternalLinkage, cpuEntrySymbol, module);
  for (auto [argument, name] :
       llvm::zip(entry->args(), std::array{"arguments", "grid", "begin", "end", "workspace"}))
    argument.setName(name);
  entry->setDoesNotThrow();
  entry->addFnAttr("prefer-vector-width", "512");
  entry->addParamAttr(4, llvm::Attribute::NoAlias);
  entry->addParamAttr(4, llvm::Attribute::getWithAlignment(module.getContext(), llvm::Align(256)));
  return entry;
}

} // namespace

LogicalResult emitKernel(tt::FuncOp function, llvm::Module &module, const Processor &processor,
                         const StripPlan &strips, const llvm::TargetMachine &machine,
                         StringRef sourceFolder) {
  llvm::Function *entry = declareEntry(module);
  VectorBuilder builder(*entry, processor, machine);
  if (!sourceFolder.empty())
    beginDebugLines(builder, function.getSymName(), function.getLoc(), sourceFolder);
  Schedule schedule(function, strips.sizes);
  Evaluator evaluator(builder, schedule, entry->getArg(4));
  if (failed(KernelEmitter(evaluator, /*mayVersion=*/!strips.isLarge).emit(function, *entry)))
    return failure();
  auto *size = cast<llvm::GlobalVariable>(
      module.getOrInsertGlobal(cpuWorkspaceSymbol, builder.getInt64Ty()));
  size->setConstant(true);
  size->setInitializer(builder.getInt64(evaluator.workspaceBytes()));
  return success();
}

} // namespace weft::cpu
