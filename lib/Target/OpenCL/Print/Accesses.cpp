//===- Accesses.cpp - The OpenCL C for memory, atomics and exchanges ------===//
//
// An access is `array[index]` if it has an index and the array's width, and goes through a cast
// pointer otherwise. An atomic that OpenCL C 1.2 lacks is a loop around a compare-and-swap.
//
//===----------------------------------------------------------------------===//

#include "Expressions.h"

using llvm::formatv;

namespace weft::opencl {
namespace {

using enum Sign;

struct AtomicSpelling {
  /// After `atomic_` or `atom_`. Empty if there is no such function.
  StringRef function;
  /// The new value, from `old` and `value`.
  StringRef update;
  Sign sign = Signed;
  /// Whether cl_khr_int64_base_atomics has it.
  bool isBasic = false;
};

// In the order of simt::Combiner.
constexpr std::array<AtomicSpelling, 10> atomics = {{
    {"add", "old + value", Unsigned, true},
    {"", "old + value"},
    {"min", "min(old, value)"},
    {"max", "max(old, value)"},
    {"min", "min(old, value)", Unsigned},
    {"max", "max(old, value)", Unsigned},
    {"and", "old & value"},
    {"or", "old | value"},
    {"xor", "old ^ value"},
    {"xchg", "value", Signed, true},
}};

bool hasWidthOf(Access access, const Place &place) {
  return place.element && access->hasAttr(indexedAttr) &&
         place.element.getIntOrFloatBitWidth() == access.getElementType().getIntOrFloatBitWidth();
}

std::string getLength(Access access) {
  return access.getElements().size() == 1 ? "" : std::to_string(access.getElements().size());
}

} // namespace

Expression Expressions::getIndex(Access access) {
  Value offset = access.getOffset();
  if (std::optional<int64_t> constant = getConstant(offset); constant && llvm::isInt<32>(*constant))
    return literal(Builder(kernel.getContext()).getI32IntegerAttr(*constant), Signed);
  // C widens an index by itself.
  Expression index = get(offset);
  if (offset.getDefiningOp<arith::ExtSIOp>() && index.precedence == Precedence::Unary) {
    StringRef narrow = index.text;
    Value source = offset.getDefiningOp()->getOperand(0);
    if (narrow.starts_with("(long)") && !source.getType().isInteger(1))
      return get(source, Signed);
  }
  return index;
}

/// A pointer of any type to the access's first byte.
Expression Expressions::getAddress(Access access) {
  const Place &place = interface.getPlace(access.getRoot());
  if (!place.element)
    return interface.resolve(get(access.getOffset(), Unsigned));
  Expression start = {place.name};
  if (getConstant(access.getOffset()) == 0)
    return start;
  if (hasWidthOf(access, place))
    return unary("&", {place.name + "[" + getIndex(access).text + "]"}, Signed);
  std::string unit = access->hasAttr(indexedAttr) ? spell(access.getElementType(), Signed) : "char";
  std::string type = formatv("({0} {1}{2} *)", place.space, place.isConst ? "const " : "", unit);
  return binary(unary(type, start, Signed), "+", getIndex(access));
}

std::string Expressions::getPointerCast(Access access, Type element, Sign sign) {
  const Place &place = interface.getPlace(access.getRoot());
  std::string type = interface.spellElement(place, spell(element, sign) + getLength(access));
  return formatv("({0}{1} {2}{3} *)", isSynchronizing(access) ? "volatile " : "", place.space,
                 place.isConst ? "const " : "", type);
}

Expression Expressions::getPointer(Access access, Type element, Sign sign) {
  return unary(getPointerCast(access, element, sign), getAddress(access), sign);
}

/// What a load reads or a store assigns to, and the type of its elements.
std::pair<Expression, Type> Expressions::getObject(Access access) {
  const Place &place = interface.getPlace(access.getRoot());
  if (hasWidthOf(access, place) && access.getElements().size() == 1 && !isSynchronizing(access))
    return {{place.name + "[" + getIndex(access).text + "]", place.sign}, place.element};
  Type type = access.getElementType();
  Sign sign = isNarrowFloat(type) ? Unsigned : (type == place.element ? place.sign : Signed);
  if (access->hasAttr(indexedAttr) && access.getElements().size() == 1)
    return {{formatv("({0}{1})[{2}]", getPointerCast(access, type, sign), place.name,
                     getIndex(access).text),
             sign},
            type};
  return {unary("*", getPointer(access, type, sign), sign), type};
}

Expression Expressions::translateLoad(LoadOp load) {
  Access access = load;
  const Place &place = interface.getPlace(load.getRoot());
  if (place.imageWords) {
    Expression index = getIndex(access);
    int64_t unit = (load->hasAttr(indexedAttr) ? 1 : 4) * int64_t(place.imageWords);
    if (unit > 1)
      index = binary(index, ">>", {std::to_string(llvm::Log2_64(unit))});
    Expression pixel = call("read_imageui", {{place.name}, unary("(int)", index, Signed)});
    pixel.text += place.imageWords == 1 ? ".x" : "";
    return call("as_" + spell(access.getElementType(), Signed) + getLength(access), pixel);
  }
  auto [object, type] = getObject(access);
  return reinterpret(object, type, access.getElementType());
}

Expression Expressions::translateStore(StoreOp store) {
  auto [object, type] = getObject(store);
  auto values = llvm::map_to_vector(store.getValues(), [&](Value value) {
    return reinterpret(getForAssignment(value, object.sign), value.getType(), type);
  });
  Expression value = values.size() == 1
                         ? values.front()
                         : call("(" + spell(type, object.sign) + getLength(store) + ")", values);
  return {object.text + " = " + value.text};
}

Expression Expressions::translateAtomic(AtomicOp atomic) {
  const AtomicSpelling &spelling = atomics[llvm::to_underlying(atomic.getCombiner())];
  StringRef space = interface.getPlace(atomic.getRoot()).space;
  Type type = atomic.getType();
  unsigned width = type.getIntOrFloatBitWidth();
  Sign sign = isNarrowFloat(type) ? Unsigned : spelling.sign;
  Expression pointer = getPointer(atomic, type, sign);
  bool isPrivate = space == "__private";
  if (!isPrivate && !spelling.function.empty() && (width == 32 || spelling.isBasic))
    return call((width == 32 ? "atomic_" : "atom_") + spelling.function,
                {pointer, get(atomic.getValue(), sign)}, sign);

  std::string name = formatv("weft_atomic_{0}_{1}_{2}", stringifyCombiner(atomic.getCombiner()),
                             space.drop_front(2), spell(type, sign));
  StringRef pattern = width == 16 ? "atomic_in_half_word" : "atomic_by_swapping";
  StringRef update = width == 16
                         ? "weft_float_to_half(weft_half_to_float(old) + weft_half_to_float(value))"
                         : spelling.update;
  if (library.has(name))
    library.use(name);
  else
    library.instantiate(isPrivate ? "atomic_in_private" : pattern, name,
                        {space.str(), spell(type, sign), update.str(),
                         width == 64 ? "ulong" : "uint",
                         width == 64 ? "atom_cmpxchg" : "atomic_cmpxchg"});
  return call(name, {pointer, get(atomic.getValue())}, sign);
}

Expression Expressions::translateSwap(CompareSwapOp swap) {
  std::string type = spell(swap.getType(), Signed);
  std::string function = swap.getType().isInteger(64) ? "atom_cmpxchg" : "atomic_cmpxchg";
  if (isIn(swap.getRoot(), Space::Local))
    function = library.instantiate("swap_in_private", "weft_swap_private_" + type, type);
  return call(function, {getPointer(swap, swap.getType(), Signed), get(swap.getExpected(), Signed),
                         get(swap.getValue(), Signed)});
}

Expression Expressions::translateFence(FenceOp fence) {
  if (fence.getScope() == Scope::Warp)
    return device.ptx ? call(library.use("weft_sync_warp"), {}) : Expression{fullBarrier.str()};
  if (device.ptx && fence.getScope() != Scope::Block)
    return call(library.use("weft_fence"), {});
  return {"mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"};
}

Expression Expressions::callExchange(StringRef helper, SmallVector<Expression> arguments) {
  if (!device.ptx)
    arguments.push_back({interface.getExchange()});
  return call(library.use(helper), arguments);
}

/// The reductions that arrive here are votes: a ballot's bits, a count, or whether any is true.
Expression Expressions::translateReduction(ReduceOp reduce) {
  Expression total =
      callExchange(reduce.getScope() == Scope::Warp ? "weft_warp_or" : "weft_group_count",
                   {get(reduce.getValue())});
  return reduce.getType().isInteger(1) ? binary(total, "!=", {"0"}) : total;
}

Expression Expressions::translateWarpProduct(WarpProductOp product) {
  Type factor = product.getFactor();
  std::string type = factor.isF32() ? "tf32" : (factor.isF16() ? "f16" : "bf16");
  return call(library.instantiate("mma", "weft_mma_" + type, {type, factor.isF32() ? "8" : "16"}),
              llvm::map_to_vector(product->getOperands(), [&](Value value) { return get(value); }));
}

} // namespace weft::opencl
