//===- Statements.cpp - The body of a kernel, as OpenCL C -----------------===//
//
// The results of a branch and the values that a loop carries are variables. Each takes over the
// variable of the value that it continues, where that is dead, so a sum keeps one name through a
// nest of loops and branches, as it did in the source.
//
//===----------------------------------------------------------------------===//

#include "Statements.h"

#include "Inlining.h"

#include "../Variance.h"

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LoopNest.h"

using llvm::formatv;

namespace weft::opencl {
namespace {

bool readsAsSigned(Operation *op) {
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return test.getPredicate() >= Predicate::slt && test.getPredicate() <= Predicate::sge;
  return isa<arith::ExtSIOp, scf::ForOp>(op) ||
         (op->getNumResults() == 1 && hasNoSignedWrap(op->getResult(0)));
}

/// Whether a variable of the loop may step past the end of its type and go round again. NVIDIA's
/// compiler, when it unrolls a loop, counts the trips as if that could not happen.
bool mayWrapAround(scf::WhileOp loop) {
  auto wraps = [&](Value next) {
    auto sum = next.getDefiningOp<arith::AddIOp>();
    if (!sum || hasNoSignedWrap(sum) || llvm::none_of(sum->getOperands(), [&](Value operand) {
          return isInvariantIn(operand, loop);
        }))
      return false;
    // A counter with such a step would never get past its limit.
    std::optional<int64_t> step = getConstant(sum.getRhs());
    return !step || !llvm::isPowerOf2_64(llvm::AbsoluteValue(*step));
  };
  return llvm::any_of(loop.getYieldOp().getOperands(), wraps) ||
         llvm::any_of(loop.getConditionOp().getArgs(), wraps);
}

class StatementPrinter {
public:
  StatementPrinter(Kernel kernel, const SourceNames &names, Identifiers &identifiers,
                   Expressions &expressions)
      : names(names), identifiers(identifiers), expressions(expressions), inlining(kernel, names),
        device(getDevice(kernel)), hasCpuBarriers(device.isCpu && contains<BarrierOp>(kernel)) {}

  void printOps(Block &block) {
    for (Operation &op : block.without_terminator())
      TypeSwitch<Operation *>(&op)
          .Case<arith::ConstantOp, ub::PoisonOp, BufferOp>([](auto) {})
          .Case<scf::IfOp, scf::ForOp, scf::WhileOp>([&](auto flow) { print(flow); })
          .Default([&](Operation *) { printSimple(&op); });
  }

  std::string text;

private:
  using Variables = SmallVector<Expression>;

  void line(const Twine &statement) {
    text.append(2 * depth, ' ');
    text += statement.str() + "\n";
  }

  void indented(function_ref<void()> body) {
    Identifiers::Scope scope(identifiers);
    ++depth;
    body();
    --depth;
  }

  /// The source's name for a value or, through branches and loops, for one that flows into it.
  StringRef findName(Value value, unsigned budget = 6) const {
    Operation *op = value.getDefiningOp();
    if (!op)
      return isa<NameLoc>(value.getLoc()) ? names.lookup(value.getLoc()) : "";
    if (budget == 0 || isa<arith::ConstantOp>(op))
      return {};
    if (op->getNumRegions() == 0)
      return names.lookup(op->getLoc());
    unsigned position = cast<OpResult>(value).getResultNumber();
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return findName(loop.getConditionOp().getArgs()[position], budget - 1);
    for (Region &region : op->getRegions())
      if (StringRef name =
              findName(region.front().getTerminator()->getOperand(position), budget - 1);
          !name.empty())
        return name;
    return {};
  }

  std::string chooseName(Value value) const {
    if (StringRef name = findName(value); !name.empty())
      return name.str();
    Operation *op = value.getDefiningOp();
    if (auto dim = op ? op->getAttrOfType<IntegerAttr>("dim") : nullptr) {
      StringRef kind = isa<LaneOp>(op) ? "thread_id" : op->getName().stripDialect();
      return formatv("{0}_{1}", isa<ProgramIdOp>(op) ? "group_id" : kind,
                     "xyz"[getPositionDim(op).value_or(dim.getInt())]);
    }
    return value.getType().isInteger(1) ? "flag" : "t";
  }

  Expression declare(Type type, StringRef name, const Expression &initial,
                     bool isVolatile = false) {
    Expression variable = {identifiers.declare(name),
                           isNarrowFloat(type) ? Sign::Unsigned : initial.sign};
    line((isVolatile ? "volatile " : "") + spell(type, variable.sign) + " " + variable.text +
         (initial.text.empty() ? "" : " = " + initial.text) + ";");
    return variable;
  }

  void printSimple(Operation *op) {
    Expression value = expressions.translate(op);
    if (inlining.isInlined(op))
      return expressions.define(op->getResult(0), std::move(value));
    if (op->use_empty())
      return line((isa<LoadOp>(op) ? "(void)" : "") + value.text + ";");
    Value first = op->getResult(0);
    if (op->getNumResults() == 1) {
      if (llvm::any_of(op->getUsers(), readsAsSigned))
        value.sign = Sign::Signed;
      return expressions.define(first, declare(first.getType(), chooseName(first), value));
    }

    std::string vector = identifiers.declare(chooseName(first));
    line(formatv("{0}{1} {2} = {3};", spell(first.getType(), value.sign), op->getNumResults(),
                 vector, value.text));
    for (auto [index, element] : llvm::enumerate(op->getResults()))
      expressions.define(element,
                         {op->getNumResults() <= 4 ? formatv("{0}.{1}", vector, "xyzw"[index]).str()
                                                   : formatv("{0}.s{1:x-}", vector, index).str(),
                          value.sign});
  }

  void define(ValueRange values, ArrayRef<Expression> variables) {
    for (auto [value, variable] : llvm::zip(values, variables))
      expressions.define(value, variable);
  }

  using Assignments = SmallVector<std::pair<Expression, Value>>;

  Assignments findChanges(ArrayRef<Expression> variables, ValueRange values) {
    Assignments changes;
    for (auto [variable, value] : llvm::zip(variables, values))
      if (!value.getDefiningOp<ub::PoisonOp>() && expressions.get(value).text != variable.text)
        changes.emplace_back(variable, value);
    return changes;
  }

  /// Assigns all at once: a variable that a later value reads waits, in a copy if need be.
  void assign(ArrayRef<Expression> variables, ValueRange values) {
    Assignments changes = findChanges(variables, values);
    Variables sources = llvm::map_to_vector(changes, [&](const auto &change) {
      return expressions.getForAssignment(change.second, change.first.sign);
    });
    SmallVector<std::string> delayed;
    for (auto [index, change, source] : llvm::enumerate(changes, sources)) {
      const std::string &name = change.first.text;
      auto readsIt = [&](const Expression &later) { return later.mentions(name); };
      if (llvm::any_of(llvm::drop_begin(sources, index + 1), readsIt))
        delayed.push_back(name + " = " +
                          declare(change.second.getType(), "next_" + name, source).text);
      else
        line(name + " = " + source.text + ";");
    }
    for (const std::string &assignment : delayed)
      line(assignment + ";");
  }

  /// The variable of `value`, if `op` may assign to it.
  std::optional<Expression> takeOver(Value value, Operation *op, ArrayRef<Expression> taken) {
    if (!isInvariantIn(value, op) || !inlining.diesAt(value, op))
      return std::nullopt;
    Expression variable = expressions.get(value);
    auto isSame = [&](const Expression &other) { return other.text == variable.text; };
    return llvm::any_of(taken, isSame) ? std::nullopt : std::optional(variable);
  }

  /// LLVM turns a flag that nested branches set into a choice of constants. If that is tested both
  /// before and after a barrier, PoCL 3.1 keeps one copy of it for the whole group.
  bool misleadsPocl(OpResult flag) const {
    Operation *branch = flag.getOwner();
    auto nestsBranch = [](Region &side) { return !side.getOps<scf::IfOp>().empty(); };
    return hasCpuBarriers && flag.getType().isInteger(1) && !flag.hasOneUse() &&
           llvm::any_of(branch->getRegions(), nestsBranch);
  }

  void print(scf::IfOp branch) {
    Variables results;
    for (OpResult result : branch.getResults()) {
      Value ifTrue = branch.thenYield().getOperand(result.getResultNumber());
      Value ifFalse = branch.elseYield().getOperand(result.getResultNumber());
      std::optional<Expression> variable = takeOver(ifFalse, branch, results);
      if (!variable)
        variable = takeOver(ifTrue, branch, results);
      if (!variable) {
        // Starting from a constant of one side often leaves that side nothing to do.
        Value start = matchPattern(ifFalse, m_Constant()) ? ifFalse : ifTrue;
        bool hasStart = matchPattern(start, m_Constant());
        variable = declare(result.getType(), chooseName(result),
                           hasStart ? expressions.get(start) : Expression(),
                           hasStart && misleadsPocl(result));
        if (hasStart)
          preset.insert({result, start});
      }
      results.push_back(*variable);
    }

    std::array<std::string, 2> sides;
    for (auto [side, region] : llvm::zip(sides, branch->getRegions())) {
      if (region.empty())
        continue;
      std::swap(side, text);
      indented([&] {
        printOps(region.front());
        Variables targets;
        SmallVector<Value> values;
        for (auto [result, variable, value] :
             llvm::zip(branch.getResults(), results, region.front().getTerminator()->getOperands()))
          if (!preset.contains({result, value})) {
            targets.push_back(variable);
            values.push_back(value);
          }
        assign(targets, values);
      });
      std::swap(side, text);
    }
    Expression condition = expressions.get(branch.getCondition());
    if (sides[0].empty()) {
      std::swap(sides[0], sides[1]);
      condition = negate(condition);
    }
    line("if (" + condition.text + ") {");
    text += sides[0];
    if (!sides[1].empty()) {
      line("} else {");
      text += sides[1];
    }
    line("}");
    define(branch.getResults(), results);
  }

  Variables declareCarried(Operation *loop, ValueRange initial, ValueRange namesakes) {
    Variables carried;
    for (auto [first, namesake] : llvm::zip(initial, namesakes)) {
      std::optional<Expression> variable = takeOver(first, loop, carried);
      carried.push_back(
          variable ? *variable
                   : declare(first.getType(), chooseName(namesake), expressions.get(first)));
    }
    return carried;
  }

  /// Intel's driver for CPUs reorders a floating-point sum when it vectorises its loop.
  void keepOrderOfSums(ValueRange carried) {
    if (device.isCpu && llvm::any_of(carried.getTypes(), llvm::IsaPred<FloatType>))
      line("#pragma clang loop vectorize(disable)");
  }

  void print(scf::ForOp loop) {
    Variables carried = declareCarried(loop, loop.getInitArgs(), loop.getYieldedValues());
    define(loop.getRegionIterArgs(), carried);
    define(loop.getResults(), carried);
    Identifiers::Scope scope(identifiers);
    StringRef name = names.lookupCounter(loop.getLoc());
    Expression counter = {identifiers.declare(name.empty() ? "i" : name)};
    expressions.define(loop.getInductionVar(), counter);
    std::string step = getConstant(loop.getStep()) == 1
                           ? "++" + counter.text
                           : counter.text + " += " + expressions.get(loop.getStep()).text;
    keepOrderOfSums(loop.getInitArgs());
    line(formatv("for ({0} {1} = {2}; {3}; {4}) {{", spell(loop.getStep().getType(), Sign::Signed),
                 counter.text, expressions.get(loop.getLowerBound()).text,
                 binary(counter, "<", expressions.get(loop.getUpperBound(), Sign::Signed)).text,
                 step));
    indented([&] {
      printOps(*loop.getBody());
      assign(carried, loop.getYieldedValues());
    });
    line("}");
  }

  void print(scf::WhileOp loop) {
    Variables carried = declareCarried(loop, loop.getInits(), loop.getBeforeArguments());
    define(loop.getBeforeArguments(), carried);
    scf::ConditionOp exit = loop.getConditionOp();
    Variables results;
    DenseSet<Value> seen;
    for (Value passed : exit.getArgs()) {
      bool isCarried = llvm::is_contained(loop.getBeforeArguments(), passed);
      results.push_back(
          isCarried && seen.insert(passed).second
              ? expressions.get(passed)
              : declare(passed.getType(), chooseName(passed),
                        literal(Builder(loop).getZeroAttr(passed.getType()), Sign::Signed)));
    }

    std::string test;
    std::swap(test, text);
    Identifiers::Scope scope(identifiers);
    ++depth;
    printOps(*loop.getBeforeBody());
    assign(results, exit.getArgs());
    --depth;
    std::swap(test, text);
    Expression condition = expressions.get(exit.getCondition());
    if (device.ptx && mayWrapAround(loop))
      line("#pragma unroll 1");
    keepOrderOfSums(loop.getInits());
    line("while (" + (test.empty() ? condition.text : "true") + ") {");
    text += test;
    define(loop.getAfterArguments(), results);
    indented([&] {
      if (!test.empty())
        line("if (" + negate(condition).text + ") break;");
      printOps(*loop.getAfterBody());
      assign(carried, loop.getYieldOp().getOperands());
    });
    line("}");
    define(loop.getResults(), results);
  }

  const SourceNames &names;
  Identifiers &identifiers;
  Expressions &expressions;
  Inlining inlining;
  OpenClTarget device;
  bool hasCpuBarriers;
  /// The results of branches, with the constants that their variables start from.
  DenseSet<std::pair<Value, Value>> preset;
  size_t depth = 1;
};

} // namespace

std::string printStatements(Kernel kernel, const SourceNames &names, Identifiers &identifiers,
                            Expressions &expressions) {
  StatementPrinter printer(kernel, names, identifiers, expressions);
  printer.printOps(kernel.getBody());
  return printer.text;
}

} // namespace weft::opencl
