//===- Converter.cpp - Give each `simt` value its tensor ------------------===//
//
// By now all control flow is uniform and every effect has its mask, so the conversion is op for op.
// A value gets one tensor dimension for each axis along which it varies, and is broadcast where it
// meets others.
//
//===----------------------------------------------------------------------===//

#include "Converter.h"

#include "weft/Analysis/UnobservedUpdates.h"
#include "weft/Conversion/SimtToTriton.h"
#include "weft/Dialect/Triton/Clocks.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace weft::simt {
namespace {

struct MathFunction {
  StringLiteral name, nvidiaF32, nvidiaF64, amdF32, amdF64;
};

constexpr auto mathFunctions = std::to_array<MathFunction>({
#define WEFT_MATH(name, arity, ...) {#name, __VA_ARGS__},
#include "weft/Support/MathFunctions.def"
});

/// Empty if there is none. A CPU takes NVIDIA's names.
StringRef getMathSymbol(StringRef name, bool isDouble, Target::Kind target) {
  for (const MathFunction &function : mathFunctions)
    if (function.name == name) {
      if (target == Target::Kind::Amd)
        return isDouble ? function.amdF64 : function.amdF32;
      return isDouble ? function.nvidiaF64 : function.nvidiaF32;
    }
  return {};
}

// Triton 3.6 crashes on an access in a region that it can prove dead, so these remove such regions.

LogicalResult inlineSingleTrip(scf::WhileOp loop, PatternRewriter &rewriter) {
  scf::ConditionOp exit = loop.getConditionOp();
  if (getConstant(exit.getCondition()) != 0)
    return rewriter.notifyMatchFailure(loop, "the loop may repeat");
  rewriter.inlineBlockBefore(loop.getBeforeBody(), loop, loop.getInits());
  rewriter.replaceOp(loop, exit.getArgs());
  rewriter.eraseOp(exit);
  return success();
}

LogicalResult inlineTakenBranch(scf::IfOp branch, PatternRewriter &rewriter) {
  std::optional<int64_t> condition = getConstant(branch.getCondition());
  if (!condition)
    return rewriter.notifyMatchFailure(branch, "either side may run");
  Block *taken = *condition ? branch.thenBlock() : branch.elseBlock();
  if (!taken) {
    rewriter.eraseOp(branch);
    return success();
  }
  Operation *yield = taken->getTerminator();
  rewriter.inlineBlockBefore(taken, branch);
  rewriter.replaceOp(branch, yield->getOperands());
  rewriter.eraseOp(yield);
  return success();
}

} // namespace

Converter::Converter(Kernel kernel, Program &program)
    : kernel(kernel), program(program), axes(kernel), builder(kernel, program.getBody()) {
  builder.setInsertionPoint(program.getBody()->getTerminator());
  if (kernel.isForCpu() && !kernel.get(Kernel::Property::Plain))
    unobservedRoots = findUnobservedRoots(kernel, axes.getIndices());
}

LogicalResult Converter::run() {
  for (BlockArgument argument : kernel.getBody().getArguments())
    values[argument] = {program.getParameter(argument.getArgNumber())};
  convertBody(kernel.getBody());
  program.finish();
  return failure(hasFailed);
}

SmallVector<Value> Converter::lookupLike(ValueRange sources, ValueRange like) {
  SmallVector<Value> found;
  for (auto [source, model] : llvm::zip_equal(sources, like))
    found.push_back(lookup(source, axes.getAxes(model)));
  return found;
}

SmallVector<Type> Converter::getTypes(ValueRange sources) {
  return llvm::map_to_vector(sources, [&](Value source) {
    return builder.getTileType(axes.getAxes(source), source.getType());
  });
}

void Converter::define(Value source, TileValue value) {
  AxisSet shape = axes.getAxes(source);
  values[source] = {builder.broadcast(value, shape), shape};
}

void Converter::define(ValueRange sources, ValueRange results) {
  for (auto [source, result] : llvm::zip_equal(sources, results))
    values[source] = {result, axes.getAxes(source)};
}

void Converter::convertBody(Block &source) {
  for (Operation &op : source.without_terminator()) {
    builder.setLoc(op.getLoc());
    convert(&op);
  }
}

void Converter::convert(Operation *op) {
  using Kind = Argument::Kind;
  auto defineScalar = [&](Value scalar) { define(op->getResult(0), {scalar}); };
  TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp branch) { convertIf(branch); })
      .Case([&](scf::ForOp loop) { convertFor(loop); })
      .Case([&](scf::WhileOp loop) { convertWhile(loop); })
      .Case([&](ub::PoisonOp poison) { defineScalar(builder.zero(poison.getType())); })
      .Case([&](LaneOp lane) { define(lane, builder.lane(lane.getDim())); })
      .Case([&](ProgramIdOp id) { defineScalar(program.getProgramId(id.getDim())); })
      .Case(
          [&](GridDimOp size) { defineScalar(program.getArgument(Kind::GridDim, size.getDim())); })
      .Case([&](BlockDimOp size) {
        defineScalar(program.getArgument(Kind::BlockDim, size.getDim()));
      })
      .Case([&](DynamicSharedBytesOp) {
        defineScalar(program.getArgument(Kind::DynamicSharedBytes));
      })
      .Case([](BufferOp) {})
      .Case([&](AddressOfOp address) { convertAddressOf(address); })
      .Case([&](Access access) { convertAccess(access); })
      .Case([&](BarrierOp) { tt::BarrierOp::create(builder); })
      .Case([&](FenceOp fence) { convertFence(fence); })
      .Case([&](ShuffleOp shuffle) { convertShuffle(shuffle); })
      .Case([&](ReduceOp reduce) { convertReduce(reduce); })
      .Case([&](DotOp dot) { convertDot(dot); })
      .Case([&](ClockOp clock) { convertClock(clock); })
      .Case([&](WarpProductOp product) { convertWarpProduct(product); })
      .Case([&](FoldOp fold) { convertFold(fold); })
      .Case([&](MathOp call) { convertMath(call); })
      .Default([&](Operation *) { convertElementwise(op); });
}

void Converter::convertIf(scf::IfOp op) {
  auto branch = scf::IfOp::create(builder, getTypes(op.getResults()), lookup(op.getCondition(), 0));
  for (auto [source, target] : llvm::zip(op->getRegions(), branch->getRegions())) {
    if (source.empty())
      continue;
    builder.createBlock(&target);
    convertBody(source.front());
    scf::YieldOp::create(
        builder, lookupLike(source.front().getTerminator()->getOperands(), op.getResults()));
  }
  builder.setInsertionPointAfter(branch);
  define(op.getResults(), branch.getResults());
}

void Converter::convertFor(scf::ForOp op) {
  SmallVector<Value> initial = lookupLike(op.getInitArgs(), op.getRegionIterArgs());
  scf::ForOp loop =
      builder.loop(lookup(op.getLowerBound(), 0), lookup(op.getUpperBound(), 0),
                   lookup(op.getStep(), 0), initial, [&](Value counter, ValueRange carried) {
                     define(op.getInductionVar(), {counter});
                     define(op.getRegionIterArgs(), carried);
                     convertBody(*op.getBody());
                     return lookupLike(op.getYieldedValues(), op.getRegionIterArgs());
                   });
  define(op.getResults(), loop.getResults());
}

/// Triton 3.6 takes a loop's carried values and its results to be one list, as they are when its
/// own front end makes them. So the first region only tests a flag, and the second does all the
/// work.
void Converter::convertWhile(scf::WhileOp op) {
  scf::ConditionOp exit = op.getConditionOp();
  SmallVector<Value> used;
  SmallVector<Value> passed;
  for (auto [result, value] : llvm::zip(op.getResults(), exit.getArgs()))
    if (!result.use_empty()) {
      used.push_back(result);
      passed.push_back(value);
    }
  SmallVector<Value> initial = lookupLike(op.getInits(), op.getBeforeArguments());
  for (Type type : getTypes(used))
    initial.push_back(builder.zero(type));
  initial.push_back(builder.boolean(true));

  size_t carriedCount = op.getInits().size();
  auto test = [&](OpBuilder &, Location, ValueRange state) {
    scf::ConditionOp::create(builder, state.back(), state);
  };
  auto trip = [&](OpBuilder &, Location, ValueRange state) {
    ValueRange carried = state.take_front(carriedCount);
    define(op.getBeforeArguments(), carried);
    convertBody(*op.getBeforeBody());
    Value goesOn = lookup(exit.getCondition(), 0);
    define(op.getAfterArguments(), lookupLike(exit.getArgs(), op.getAfterArguments()));
    auto advance = [&] {
      convertBody(*op.getAfterBody());
      return lookupLike(op.getYieldOp().getOperands(), op.getBeforeArguments());
    };
    bool isHarmless =
        llvm::all_of(*op.getAfterBody(), [](Operation &inner) { return isPure(&inner); });
    SmallVector<Value> next =
        isHarmless ? advance() : builder.guard(goesOn, carried, advance).getResults();
    llvm::append_range(next, lookupLike(passed, used));
    next.push_back(goesOn);
    scf::YieldOp::create(builder, next);
  };
  auto loop = scf::WhileOp::create(builder, ValueRange(initial).getTypes(), initial, test, trip);
  define(used, loop.getResults().slice(carriedCount, used.size()));
}

void Converter::convertElementwise(Operation *op) {
  Value source = op->getResult(0);
  AxisSet shape = axes.getAxes(source);
  Type type = builder.getTileType(shape, source.getType());
  SmallVector<Value> operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return lookup(operand, shape); });

  // Triton's own `float` division and square root are approximate.
  Operation *result = nullptr;
  auto division = dyn_cast<arith::DivFOp>(op);
  if (division && source.getType().isF32() &&
      !bitEnumContainsAll(division.getFastmath(), arith::FastMathFlags::arcp)) {
    result = tt::PreciseDivFOp::create(builder, operands[0], operands[1]);
  } else if (isa<math::SqrtOp>(op) && source.getType().isF32()) {
    result = tt::PreciseSqrtOp::create(builder, operands[0]);
  } else if (isa<arith::BitcastOp>(op)) {
    result = tt::BitcastOp::create(builder, type, operands[0]);
  } else {
    result = builder.clone(*op);
    result->setOperands(operands);
    result->getResult(0).setType(type);
    // The flags held for active lanes only.
    if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(result))
      result->setAttr(
          flags.getIntegerOverflowAttrName(),
          builder.getAttr<arith::IntegerOverflowFlagsAttr>(arith::IntegerOverflowFlags::none));
    if (auto flags = dyn_cast<arith::ArithFastMathInterface>(result);
        flags && flags.getFastMathFlagsAttr())
      result->setAttr(flags.getFastMathAttrName(),
                      builder.getAttr<arith::FastMathFlagsAttr>(arith::FastMathFlags::none));
  }
  define(source, {result->getResult(0), shape});
}

void Converter::convertMath(MathOp op) {
  StringRef symbol = getMathSymbol(op.getFunction(), op.getType().isF64(), kernel.getTarget().kind);
  if (symbol.empty()) {
    op.emitError() << "the math function '" << op.getFunction()
                   << "' is not available for this type";
    hasFailed = true;
  }
  AxisSet shape = axes.getAxes(op.getResult());
  SmallVector<Value> inputs =
      llvm::map_to_vector(op.getInputs(), [&](Value input) { return lookup(input, shape); });
  define(op,
         {tt::ExternElementwiseOp::create(builder, inputs[0].getType(), inputs, symbol), shape});
}

void Converter::convertClock(ClockOp op) {
  bool isAmd = kernel.getTarget().kind == Target::Kind::Amd;
  const ClockAssembly &clocks = isAmd ? amdClocks : nvidiaClocks;
  AxisSet shape = axes.getAxes(op.getResult());
  auto read = tt::ElementwiseInlineAsmOp::create(
      builder, builder.getTileType(shape, op.getType()),
      op.getNanoseconds() ? clocks.nanoseconds : clocks.cycles, clocks.constraints,
      /*pure=*/false, 1, builder.zero(builder.getTileType(shape, builder.getI32Type())));
  TileValue time = {read->getResult(0), shape};
  if (isAmd && op.getNanoseconds())
    time = builder.combine<arith::MulIOp>(time, {builder.i64(nanosecondsPerAmdTick)});
  define(op, time);
}

void Converter::convertShuffle(ShuffleOp op) {
  TileValue value = lookup(op.getValue());
  TileValue source = lookup(op.getLane());
  AxisSet shape = value.axes | source.axes;
  if (!(value.axes & axisBit(AxisX)))
    return define(op, value);
  // An inactive lane may ask for any source.
  source = builder.combine<arith::AndIOp>(source, {builder.i32(warpSize - 1)});
  Value all = builder.broadcast(value, shape);
  Value sources = builder.broadcast(source, shape);
  if (source.axes & axisBit(AxisX))
    return define(
        op, {tt::GatherOp::create(builder, all, sources, TileBuilder::getDimension(shape, AxisX)),
             shape});

  // The whole warp reads one lane, so the result has no lane axis.
  Value isSource = builder.compare(arith::CmpIPredicate::eq,
                                   builder.broadcast(builder.lane(AxisX), shape), sources);
  Value only = builder.select(isSource, all, builder.zero(all.getType()));
  define(op, builder.reduce({only, shape}, Combiner::Or, axisBit(AxisX)));
}

void Converter::convertReduce(ReduceOp op) {
  if (!op.getBits().empty())
    return convertRankReduction(op);
  AxisSet over =
      op.getScope() == Scope::Warp ? axisBit(AxisX) : kernel.getThreadAxes() | axisBit(AxisDepth);
  TileValue value = lookup(op.getValue());
  // Each lane counts in these, even if all hold one value.
  if (llvm::is_contained({Combiner::Add, Combiner::FloatAdd, Combiner::Xor}, op.getCombiner())) {
    AxisSet shape = value.axes | (over & kernel.getThreadAxes());
    value = {builder.broadcast(value, shape), shape};
  }
  if (!op.getType().isInteger(1))
    return define(op, builder.reduce(value, op.getCombiner(), over));
  // Hardware reduces 32-bit words.
  value.value = arith::ExtUIOp::create(
      builder, builder.getTileType(value.axes, builder.getI32Type()), value.value);
  TileValue any = builder.reduce(value, op.getCombiner(), over);
  any.value =
      builder.compare(arith::CmpIPredicate::ne, any.value, builder.zero(any.value.getType()));
  define(op, any);
}

FailureOr<Manifest> convertToTriton(Kernel kernel, ModuleOp module) {
  Program program(kernel, module);
  if (failed(Converter(kernel, program).run()))
    return failure();
  // Triton's default layout gives each thread one element, in CUDA's order, which is all that its
  // coalescing pass could find here. That pass takes most of the time for a long kernel.
  if (!kernel.isForCpu() && kernel.getTile()[AxisDepth] == 1 &&
      kernel.countLanes(kernel.getThreadAxes()) <= kernel.getHardwareThreads() &&
      !contains<tt::SplitOp, tt::JoinOp>(module))
    module->setAttr("weft.coalesced", UnitAttr::get(module.getContext()));
  // Triton runs no clean-up of its own on IR that it is handed.
  RewritePatternSet patterns(module.getContext());
  patterns.add(inlineSingleTrip).add(inlineTakenBranch);
  (void)applyPatternsGreedily(module, std::move(patterns));
  IRRewriter rewriter(module.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, module);
  if (failed(verify(module)))
    return failure();
  return program.getManifest();
}

} // namespace weft::simt
