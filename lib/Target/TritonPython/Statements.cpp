//===- Statements.cpp - Variables, branches and loops ---------------------===//
//
// A value becomes a variable if the source named it, if it is used twice or in another block, if it
// has an effect, or if its text has grown long. Any other is printed where it is used, provided
// that Python then evaluates it at its place in the IR. Order matters to LLVM and `ptxas`: moving
// one address past a load has cost a quarter of a kernel's speed.
//
// A variable changes only at the end of the body of the loop or branch that owns it.
// Triton wants it to keep its type and shape there, so it always has its whole shape.
//
//===----------------------------------------------------------------------===//

#include "Printer.h"
#include "Views.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace weft::python {
namespace {

constexpr size_t maxColumns = 100, maxInlinedColumns = 60;

/// Whether the op makes no instruction of its own, so that its place does not matter.
bool isFree(Operation *op) {
  return isView(op) || isa<tt::ReshapeOp, tt::BitcastOp, tt::MakeRangeOp, tt::GetProgramIdOp>(op);
}

} // namespace

std::string layOutLine(StringRef line, unsigned depth) {
  std::string indent(size_t{4} * depth, ' ');
  StringRef body = line.rtrim(':');
  if (indent.size() + line.size() <= maxColumns || !body.ends_with(")") || line.contains('"'))
    return indent + line.str() + "\n";
  SmallVector<StringRef> arguments;
  size_t open = body.size() - 1;
  for (size_t end = open, level = 1; level;) {
    char c = body[--open];
    level += StringRef(")]").contains(c);
    level -= StringRef("([").contains(c);
    if (level == 0 || (level == 1 && c == ','))
      arguments.insert(arguments.begin(), body.slice(open + 1, std::exchange(end, open)).trim());
  }
  std::string inside = indent + "    " + llvm::join(arguments, ", ");
  if (inside.size() > maxColumns && arguments.size() > 1)
    inside = indent + "    " + llvm::join(arguments, ",\n" + indent + "    ") + ",";
  return indent + body.take_front(open + 1).str() + "\n" + inside + "\n" + indent +
         line.drop_front(body.size() - 1).str() + "\n";
}

void Printer::printLine(const Twine &line) { text += layOutLine(line.str(), depth); }

Expression Printer::refuse(Operation *op, const Twine &what) {
  op->emitError() << what << " cannot be written in Triton's Python";
  hasFailed = true;
  return {"None", getElementTypeOrSelf(op->getResult(0))};
}

std::optional<std::string> Printer::print(ArrayRef<std::string> parameters) {
  for (auto [argument, name] : llvm::zip_equal(function.getArguments(), parameters))
    printParameter(argument, name);
  printOps(function.getBody().front());
  if (text.empty())
    printLine("pass");
  return hasFailed ? std::nullopt : std::optional(text);
}

void Printer::printParameter(BlockArgument argument, const std::string &name) {
  Type type = argument.getType();
  expressions[argument] = {.text = name, .type = type, .isWeak = type.isF32()};
  if (argument.use_empty() || isa<tt::PointerType>(type))
    return;
  // The interpreter ignores annotations, and gives a number the smallest type that holds it.
  if (!type.isF32() && !type.isInteger(32))
    printLine(name + " = tl.full([], " + name + ", " + spellType(type) + ")");
  // Triton finds multiples of 16 by itself, and drops a hint on a parameter.
  auto hint = function.getArgAttrOfType<IntegerAttr>(argument.getArgNumber(), tt::divisibilityHint);
  if (hint && hint.getInt() < 16)
    printLine(
        llvm::formatv("{0} = ({0} >> {2}) * {1}  # Shows Triton that it is a multiple of {1}.",
                      name, hint.getInt(), llvm::Log2_64(hint.getInt())));
}

void Printer::printOps(Block &block) {
  for (Operation &op : block.without_terminator()) {
    if (!isa<scf::IfOp, scf::ForOp, scf::WhileOp, tt::BarrierOp>(op)) {
      printOp(&op);
      continue;
    }
    takeOperands(&op);
    namePending();
    TypeSwitch<Operation *>(&op)
        .Case([&](scf::IfOp branch) { printIf(branch); })
        .Case([&](scf::ForOp loop) { printFor(loop); })
        .Case([&](scf::WhileOp loop) { printWhile(loop); })
        .Case([&](tt::BarrierOp) { printLine("tl.debug_barrier()"); });
  }
  // What is left is part of the values that the block yields.
  pending.clear();
}

void Printer::printSuite(const Twine &head, function_ref<void()> body) {
  printLine(head);
  size_t start = text.size();
  llvm::SaveAndRestore deeper(depth, depth + 1);
  body();
  if (text.size() == start)
    printLine("pass");
}

Expression Printer::spell(Operation *op) {
  std::optional<Expression> spelled = spellMemoryOp(op);
  if (!spelled)
    spelled = spellTensorOp(op);
  Expression expression = spelled ? std::move(*spelled) : spellElementwise(op);
  // The lowering gives hints only in these pairs.
  for (auto [hint, callee] : {std::pair(tt::divisibilityHint, "tl.multiple_of"),
                              std::pair(tt::contiguityHint, "tl.max_contiguous")})
    if (auto values = op->getAttrOfType<DenseIntElementsAttr>(hint))
      expression = call(callee, withShape(expression, tt::getShape(op->getResult(0).getType())),
                        expression.type,
                        spellList(llvm::to_vector_of<int64_t>(values.getValues<int32_t>())));
  return expression;
}

bool Printer::mayInline(Operation *op, const Expression &expression) const {
  if (isView(op))
    return true;
  if (op->getNumResults() != 1 || !isMemoryEffectFree(op))
    return false;
  SmallVector<Operation *> users = getUsers(op->getResult(0));
  return users.size() == 1 && users.front()->getBlock() == op->getBlock() &&
         (isa<scf::YieldOp>(users.front()) || (findSourceName(op->getResult(0)).empty() &&
                                               expression.text.size() <= maxInlinedColumns));
}

bool Printer::takeOperands(Operation *op) {
  SmallVector<Value> taken;
  for (Value operand : op->getOperands()) {
    for (Operation *source = operand.getDefiningOp();
         source && isFree(source) && source->getNumOperands() && !owners.contains(operand);
         source = operand.getDefiningOp())
      operand = source->getOperand(0);
    if (llvm::is_contained(pending, operand))
      taken.push_back(operand);
  }
  size_t inOrder = 0;
  for (Value operand : llvm::reverse(taken))
    if (operand == pending.back()) {
      pending.pop_back();
      ++inOrder;
    }
  if (inOrder != taken.size())
    namePending();
  return !taken.empty();
}

void Printer::namePending() {
  for (Value value : std::exchange(pending, {}))
    define(value, get(value));
}

void Printer::printOp(Operation *op) {
  if (isFree(op))
    if (Expression expression = spell(op); mayInline(op, expression)) {
      expressions[op->getResult(0)] = std::move(expression);
      return;
    }
  bool holdsPending = takeOperands(op);
  Expression expression = spell(op);
  if (!isFree(op) && mayInline(op, expression)) {
    Value value = op->getResult(0);
    expressions[value] = std::move(expression);
    // A loop reads best if its variables take their next values directly.
    if (!isa<scf::YieldOp>(getUsers(value).front()))
      pending.push_back(value);
    return;
  }
  if (holdsPending || !isFree(op))
    namePending();

  if (op->use_empty())
    return printLine(expression.text);
  if (op->getNumResults() == 1)
    return define(op->getResult(0), expression);
  SmallVector<std::string> variables = llvm::map_to_vector(op->getResults(), [&](Value result) {
    return result.use_empty() ? "_" : identifiers.claim(suggestName(result));
  });
  printLine(llvm::join(variables, ", ") + " = " + expression.text);
  bind(op->getResults(), variables);
}

void Printer::define(Value value, const Expression &expression) {
  std::string name = identifiers.claim(suggestName(value));
  printLine(name + " = " + standalone(expression).text);
  expressions[value] = {name, expression.type, expression.shape};
  owners.insert(value);
  respellFreeUsers(value);
}

void Printer::respellFreeUsers(Value value) {
  for (Operation *user : value.getUsers())
    if (isFree(user) && expressions.contains(user->getResult(0))) {
      Expression expression = spell(user);
      expressions[user->getResult(0)] = std::move(expression);
      respellFreeUsers(user->getResult(0));
    }
}

void Printer::bind(ValueRange values, ArrayRef<std::string> variables) {
  for (auto [value, name] : llvm::zip_equal(values, variables)) {
    expressions[value] = {name, getElementTypeOrSelf(value),
                          llvm::to_vector<4>(tt::getShape(value.getType()))};
    owners.insert(value);
  }
}

/// All at once: a variable that a later value reads is assigned last.
void Printer::assign(ArrayRef<std::string> variables, ValueRange values) {
  SmallVector<std::string> sources = llvm::map_to_vector(values, [&](Value value) {
    return isa<TensorType>(value.getType()) ? getWhole(value).text : standalone(get(value)).text;
  });
  SmallVector<std::string> postponed;
  for (auto [index, variable, source] : llvm::enumerate(variables, sources)) {
    if (variable == source)
      continue;
    std::string target = variable;
    if (llvm::any_of(llvm::drop_begin(sources, index + 1),
                     [&](const std::string &later) { return mentions(later, variable); })) {
      target = identifiers.claim("next_" + variable);
      postponed.push_back(llvm::formatv("{0} = {1}", variable, target));
    }
    printLine(Twine(target) + " = " + source);
  }
  for (const std::string &line : postponed)
    printLine(line);
}

/// Whether `op` may go on to assign the variable of `value`, because nothing else will read it.
bool Printer::mayTakeOver(Value value, Operation *op) const {
  SmallVector<Operation *> users = getUsers(value);
  return owners.contains(value) && value.getParentBlock() == op->getBlock() &&
         llvm::equal(get(value).shape, tt::getShape(value.getType())) &&
         (isa<scf::IfOp>(op)
              ? llvm::all_of(users, [&](Operation *user) { return op->isProperAncestor(user); })
              : users.size() == 1);
}

SmallVector<std::string> Printer::startVariables(Operation *loop, ValueRange initial,
                                                 ValueRange next) {
  SmallVector<std::string> variables;
  for (auto [first, later] : llvm::zip_equal(initial, next)) {
    variables.push_back(mayTakeOver(first, loop) ? get(first).text
                                                 : identifiers.claim(suggestCarriedName(later)));
  }
  assign(variables, initial);
  return variables;
}

void Printer::printIf(scf::IfOp op) {
  SmallVector<std::string> variables;
  for (OpResult result : op.getResults()) {
    Value kept = op.elseYield().getOperand(result.getResultNumber());
    variables.push_back(
        mayTakeOver(kept, op) && !llvm::is_contained(variables, get(kept).text)
            ? get(kept).text
            : identifiers.claim(suggestName(op.thenYield().getOperand(result.getResultNumber()))));
  }
  auto printSide = [&](const Twine &head, Block *side) {
    printSuite(head, [&] {
      printOps(*side);
      assign(variables, side->getTerminator()->getOperands());
    });
  };
  printSide("if " + get(op.getCondition()).text + ":", op.thenBlock());
  if (op.elseBlock()) {
    size_t end = text.size();
    printSide("else:", op.elseBlock());
    if (StringRef(text).substr(end).split('\n').second.trim() == "pass")
      text.resize(end);
  }
  bind(op.getResults(), variables);
}

void Printer::printFor(scf::ForOp op) {
  SmallVector<std::string> variables = startVariables(op, op.getInitArgs(), op.getYieldedValues());
  bind(op.getRegionIterArgs(), variables);
  // The counter takes the widest type of the three.
  Type type = op.getInductionVar().getType();
  SmallVector<Expression> bounds = {get(op.getLowerBound()), get(op.getUpperBound()),
                                    get(op.getStep())};
  if (llvm::all_of(bounds, [](const Expression &bound) { return bound.isWeak; }))
    bounds[1] = standalone(bounds[1]);
  if (bounds[2].text == "1")
    bounds.pop_back();
  if (bounds.size() == 2 && bounds[0].text == "0")
    bounds.erase(bounds.begin());

  // Triton forgets a loop's own variables after it, so their names are free again.
  llvm::SaveAndRestore outside(identifiers);
  StringRef wish = sourceNames.lookupCounter(op.getLoc());
  std::string counter = identifiers.claim(wish.empty() ? "trip" : wish);
  expressions[op.getInductionVar()] = {.text = counter, .type = type, .isWeak = true};
  printSuite("for " + counter + " in " + call("range", bounds, type).text + ":", [&] {
    printOps(*op.getBody());
    assign(variables, op.getYieldedValues());
  });
  bind(op.getResults(), variables);
}

/// The lowering makes only loops whose first region tests a flag and passes on all that it gets.
void Printer::printWhile(scf::WhileOp op) {
  assert(llvm::equal(op.getConditionOp().getArgs(), op.getBeforeArguments()));
  ValueRange next = op.getYieldOp().getOperands();
  SmallVector<std::string> variables = startVariables(op, op.getInits(), next);
  bind(op.getBeforeArguments(), variables);
  bind(op.getAfterArguments(), variables);
  llvm::SaveAndRestore outside(identifiers);
  printSuite("while " + get(op.getConditionOp().getCondition()).text + ":", [&] {
    printOps(*op.getAfterBody());
    assign(variables, next);
  });
  bind(op.getResults(), variables);
}

} // namespace weft::python
