//===- Tensors.cpp - Shapes, reductions and products as Python ------------===//
//
// A splat or a broadcast prints as its operand, and is made up for only where an op needs a whole
// tensor.
//
//===----------------------------------------------------------------------===//

#include "Printer.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace weft::python {
namespace {

struct Combination {
  StringLiteral op;
  /// Triton's own reduction and scan, where it has them.
  StringLiteral reduction, scan;
  /// Otherwise, the name and the result of a function of `a` and `b`.
  StringLiteral name, body;
  bool isUnsigned = false;
};

constexpr auto combinations = std::to_array<Combination>({
    {"arith.addf", "tl.sum", "tl.cumsum", "add", "a + b"},
    {"arith.addi", "tl.sum", "tl.cumsum", "add", "a + b"},
    {"arith.andi", "", "", "and", "a & b"},
    {"arith.maxnumf", "tl.max", "", "max", "tl.maximum(a, b)"},
    {"arith.maxsi", "tl.max", "", "max", "tl.maximum(a, b)"},
    {"arith.maxui", "tl.max", "", "max", "tl.maximum(a, b)", true},
    {"arith.minnumf", "tl.min", "", "min", "tl.minimum(a, b)"},
    {"arith.minsi", "tl.min", "", "min", "tl.minimum(a, b)"},
    {"arith.minui", "tl.min", "", "min", "tl.minimum(a, b)", true},
    {"arith.ori", "tl.reduce_or", "", "or", "a | b"},
    {"arith.xori", "tl.xor_sum", "", "xor", "a ^ b"},
});

/// Writes `x[:, None, None]` and not `x[:, None][:, :, None]`.
Expression insertAxis(const Expression &source, tt::ExpandDimsOp op, const Expression &innermost) {
  if (source.shape.empty())
    return source;
  SmallVector<StringRef> slices(tt::getShape(op.getType()).size(), ":");
  SmallVector<StringRef *> kept(llvm::make_pointer_range(slices));
  for (tt::ExpandDimsOp step = op; step; step = step.getSrc().getDefiningOp<tt::ExpandDimsOp>()) {
    *kept[step.getAxis()] = "None";
    kept.erase(kept.begin() + step.getAxis());
  }
  Expression result = {nested(innermost) + "[" + llvm::join(slices, ", ") + "]", source.type,
                       source.shape};
  result.shape.insert(result.shape.begin() + op.getAxis(), 1);
  return result;
}

} // namespace

Expression Printer::spellCombination(Operation *op, bool isScan) {
  StringRef combiner = op->getRegion(0).front().front().getName().getStringRef();
  const auto *row =
      llvm::find_if(combinations, [&](const Combination &own) { return own.op == combiner; });
  if (row == combinations.end())
    return refuse(op, "a reduction with '" + combiner + "'");
  Value source = op->getOperand(0);
  Expression tensor = getWhole(source);
  Type type = tensor.type;
  bool isCast = row->isUnsigned && !ranges.isNonNegative(source);
  if (isCast)
    tensor = asUnsigned(tensor);

  int64_t axis = op->getAttrOfType<IntegerAttr>("axis").getInt();
  StringRef builtin = isScan ? row->scan : row->reduction;
  // Triton's own widen a narrow type first.
  Expression result = builtin.empty() || type.getIntOrFloatBitWidth() < 32
                          ? call(isScan ? "tl.associative_scan" : "tl.reduce", tensor, type,
                                 Twine(axis) + ", " + library.useCombiner(row->name, row->body))
                          : call(builtin, tensor, type, "axis=" + Twine(axis));
  return isCast ? convert(result, type) : result;
}

Expression Printer::spellDot(tt::DotOp op) {
  constexpr int64_t minDepth = 16;
  if (tt::getShape(op.getA().getType()).back() < minDepth)
    return refuse(op, "a matrix product that is less than 16 deep");
  Type factor = getElementTypeOrSelf(op.getA());
  Type sum = getElementTypeOrSelf(op.getC());
  SmallVector<std::string> options;
  if (factor.isF32())
    options.push_back("input_precision=" + quote(stringifyEnum(op.getInputPrecision())));
  if (!sum.isF32())
    options.push_back("out_dtype=" + spellType(sum));
  return call(factor.isBF16() ? "dot_bfloat16" : "tl.dot",
              {getWhole(op.getA()), getWhole(op.getB()), getWhole(op.getC())}, sum,
              llvm::join(options, ", "));
}

std::optional<Expression> Printer::spellTensorOp(Operation *op) {
  Type type = getElementTypeOrSelf(op->getResult(0));
  ArrayRef<int64_t> shape = tt::getShape(op->getResult(0).getType());
  auto whole = [&](Expression result) {
    result.shape.assign(shape);
    return result;
  };
  auto onWhole = [&](StringRef callee, const Twine &more = "") {
    auto operands =
        llvm::map_to_vector(op->getOperands(), [&](Value own) { return getWhole(own); });
    return whole(call(callee, operands, type, more));
  };
  auto alongAxis = [&](StringRef callee, tt::ProgramAxis axis) {
    return call(callee, {}, type, Twine(llvm::to_underlying(axis)));
  };
  return TypeSwitch<Operation *, std::optional<Expression>>(op)
      .Case([&](arith::ConstantOp constant) {
        auto splat = dyn_cast<SplatElementsAttr>(constant.getValue());
        return literal(splat ? splat.getSplatValue<TypedAttr>() : constant.getValue());
      })
      .Case([&](tt::GetProgramIdOp id) { return alongAxis("tl.program_id", id.getAxis()); })
      .Case([&](tt::GetNumProgramsOp size) { return alongAxis("tl.num_programs", size.getAxis()); })
      .Case([&](tt::MakeRangeOp range) {
        return onWhole("tl.arange", Twine(range.getStart()) + ", " + Twine(range.getEnd()));
      })
      .Case([&](tt::SplatOp view) {
        const Expression &scalar = get(view.getSrc());
        bool onlyChooses = llvm::all_of(view->getUses(), [](OpOperand &use) {
          return isa<arith::SelectOp>(use.getOwner()) && use.getOperandNumber() == 0;
        });
        return type.isInteger(1) && !scalar.isWeak && !onlyChooses ? call("as_mask", scalar, type)
                                                                   : scalar;
      })
      .Case([&](tt::BroadcastOp view) { return get(view.getSrc()); })
      .Case([&](tt::ExpandDimsOp view) {
        Value innermost = view.getSrc();
        while (auto inner = innermost.getDefiningOp<tt::ExpandDimsOp>())
          innermost = inner.getSrc();
        return insertAxis(get(view.getSrc()), view, get(innermost));
      })
      .Case([&](tt::ReshapeOp reshape) {
        if (get(reshape.getSrc()).shape.empty())
          return get(reshape.getSrc());
        return onWhole("tl.reshape",
                       spellList(shape) + (reshape.getAllowReorder() ? ", can_reorder=True" : ""));
      })
      .Case([&](tt::TransOp transpose) {
        return onWhole("tl.permute", spellList(llvm::to_vector_of<int64_t>(transpose.getOrder())));
      })
      .Case([&](tt::JoinOp) { return onWhole("tl.join"); })
      .Case([&](tt::SplitOp) { return onWhole("tl.split"); })
      .Case([&](tt::GatherOp gather) {
        return onWhole("tl.gather", "axis=" + Twine(gather.getAxis()));
      })
      .Case([&](tt::ReduceOp) { return whole(spellCombination(op, /*isScan=*/false)); })
      .Case([&](tt::ScanOp) { return whole(spellCombination(op, /*isScan=*/true)); })
      .Case([&](tt::DotOp dot) { return whole(spellDot(dot)); })
      .Default([](Operation *) { return std::nullopt; });
}

} // namespace weft::python
