//===- Emitter.cpp - Operands, registers and modifiers of PTX -------------===//
//
// PTX registers are untyped bits, so a read reinterprets whatever a register was declared as.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "../Builtins.h"
#include "../Passes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Intrinsics.h"

using namespace llvm;

namespace weft::prepare::ptx {
namespace {

std::optional<PtxType> parseType(StringRef name, IRBuilder<> &builder) {
  const std::array<PtxType, 8> named = {{
      {"pred", Predicate, builder.getInt1Ty()},
      {"f16", Float, builder.getHalfTy()},
      {"bf16", Float, builder.getBFloatTy()},
      {"tf32", Float, builder.getFloatTy()},
      {"f32", Float, builder.getFloatTy()},
      {"f64", Float, builder.getDoubleTy()},
      {"f16x2", PackedFloat, FixedVectorType::get(builder.getHalfTy(), 2)},
      {"bf16x2", PackedFloat, FixedVectorType::get(builder.getBFloatTy(), 2)},
  }};
  for (const PtxType &type : named)
    if (type.name == name)
      return type;
  unsigned bits = 0;
  if (name.empty() || !StringRef("bus").contains(name.front()) ||
      name.drop_front().getAsInteger(10, bits) || !is_contained({8U, 16U, 32U, 64U}, bits))
    return std::nullopt;
  return PtxType{name, name.front() == 's' ? Signed : Unsigned, builder.getIntNTy(bits)};
}

} // namespace

AllocaInst *Registers::declare(StringRef name, Type *type) {
  IRBuilder<> builder(&function.getEntryBlock().front());
  AllocaInst *variable = builder.CreateAlloca(type, nullptr, name);
  builder.CreateStore(Constant::getNullValue(type), variable);
  return scopes.back()[name] = variable;
}

AllocaInst *Registers::find(StringRef name) const {
  for (const auto &scope : reverse(scopes))
    if (AllocaInst *variable = scope.lookup(name))
      return variable;
  return nullptr;
}

void Registers::closeScope() {
  if (scopes.size() > 1)
    scopes.pop_back();
}

Emitter::Emitter(Instruction &before, const Statement &statement, Registers &registers)
    : IRBuilder<>(&before), registers(registers), statement(statement) {
  SmallVector<StringRef> parts;
  SplitString(statement.name, parts, ".");
  opcode = parts.empty() ? "" : parts.front();
  for (StringRef part : drop_begin(parts, !parts.empty())) {
    if (std::optional<PtxType> type = parseType(part, *this))
      types.push_back(*type);
    else
      modifiers.push_back(part);
  }
}

bool Emitter::take(StringRef modifier) {
  auto *found = find(modifiers, modifier);
  if (found == modifiers.end())
    return false;
  modifiers.erase(found);
  return true;
}

StringRef Emitter::takeOneOf(ArrayRef<StringRef> choices) {
  const auto *found =
      find_if(modifiers, [&](StringRef modifier) { return is_contained(choices, modifier); });
  StringRef taken = found == modifiers.end() ? "" : *found;
  take(taken);
  return taken;
}

void Emitter::ignore(ArrayRef<StringRef> hints) {
  erase_if(modifiers,
           [&](StringRef modifier) { return is_contained(hints, modifier.split("::").first); });
}

ArrayRef<Operand> Emitter::elements(unsigned index, size_t count) {
  const Operand &list = operand(index);
  ArrayRef<Operand> found = list.kind == Operand::Kind::List ? ArrayRef(list.elements) : list;
  if (found.size() == count)
    return found;
  fail("operand " + Twine(index + 1) + " must have " + Twine(count) + " elements");
  return {};
}

Value *Emitter::reinterpret(Value *value, Type *type, bool isSigned) {
  if (value->getType() == type)
    return value;
  const DataLayout &layout = GetInsertBlock()->getDataLayout();
  Value *bits =
      CreateBitOrPointerCast(value, getIntNTy(layout.getTypeSizeInBits(value->getType())));
  return CreateBitOrPointerCast(
      CreateIntCast(bits, getIntNTy(layout.getTypeSizeInBits(type)), isSigned), type);
}

Value *Emitter::findName(StringRef name) {
  unsigned index = 0;
  if (name.starts_with("$") && !name.drop_front().getAsInteger(10, index) &&
      index < registers.asmOperands.size())
    return registers.asmOperands[index];
  return registers.find(name);
}

Value *Emitter::readSpecialRegister(StringRef name) {
  if (name == "WARP_SZ")
    return getInt32(32);
  if (!name.consume_front("%"))
    return nullptr;
  auto readId = [&](const Twine &id) {
    return CreateIntrinsic(Intrinsic::lookupIntrinsicID(("llvm.nvvm.read.ptx.sreg." + id).str()),
                           {});
  };
  auto [stem, axis] = name.split('.');
  if (is_contained<StringRef>({"tid", "ntid", "ctaid", "nctaid"}, stem) &&
      is_contained<StringRef>({"x", "y", "z"}, axis))
    return readId(name);
  if (name == "laneid")
    return emitLaneId(*this);
  if (name == "dynamic_smem_size")
    return emitBuiltin(*this, "dynamic_shared_bytes", getInt32Ty());
  if (name == "clock" || name == "clock64")
    return CreateTrunc(emitBuiltin(*this, "clock", getInt64Ty()),
                       getIntNTy(name == "clock" ? 32 : 64));
  if (name == "globaltimer")
    return emitBuiltin(*this, "nanoseconds", getInt64Ty());
  if (name == "warpid") {
    Value *linear = readId("tid.z");
    for (StringRef inner : {"y", "x"}) {
      linear = CreateMul(linear, readId("ntid." + inner));
      linear = CreateAdd(linear, readId("tid." + inner));
    }
    return CreateLShr(linear, 5);
  }
  if (!name.consume_front("lanemask_") ||
      !is_contained<StringRef>({"eq", "lt", "le", "gt", "ge"}, name))
    return nullptr;
  Value *own = CreateShl(getInt32(1), emitLaneId(*this));
  if (name == "eq")
    return own;
  Value *below = CreateSub(own, getInt32(1));
  if (name == "le" || name == "gt")
    below = CreateOr(below, own);
  return name.front() == 'l' ? below : CreateNot(below);
}

Value *Emitter::readName(StringRef name) {
  Value *found = findName(name);
  if (auto *variable = dyn_cast_or_null<AllocaInst>(found))
    return CreateLoad(variable->getAllocatedType(), variable);
  if (!found)
    found = readSpecialRegister(name);
  if (found)
    return found;
  fail("'" + name + "' is not a register that Weft knows");
  return getInt32(0);
}

Value *Emitter::read(const Operand &source, Type *type) {
  Value *value = nullptr;
  if (source.kind == Operand::Kind::Name) {
    Value *raw = readName(source.name);
    value = reinterpret(raw, type, /*isSigned=*/isa<ConstantInt>(raw));
  } else if (source.kind == Operand::Kind::Real && type->isFloatingPointTy()) {
    value = ConstantFP::get(type, source.real);
  } else if (source.kind == Operand::Kind::Real && type->getPrimitiveSizeInBits() >= 32) {
    Type *real = type->getPrimitiveSizeInBits() == 32 ? getFloatTy() : getDoubleTy();
    value = CreateBitCast(ConstantFP::get(real, source.real), type);
  } else if (source.floatBits != 0 && type->isFloatingPointTy()) {
    Type *real = source.floatBits == 32 ? getFloatTy() : getDoubleTy();
    value = CreateFPCast(reinterpret(getInt64(source.integer), real, false), type);
  } else if (source.kind == Operand::Kind::Integer) {
    value = type->isFloatingPointTy() ? CreateUIToFP(getInt64(source.integer), type)
                                      : reinterpret(getInt64(source.integer), type, false);
  } else {
    fail("an operand has the wrong form");
    return Constant::getNullValue(type);
  }
  if (!source.isNegated)
    return value;
  if (type->isFPOrFPVectorTy())
    return CreateFNeg(value);
  return type->isIntegerTy(1) ? CreateNot(value) : CreateNeg(value);
}

uint64_t Emitter::readConstant(unsigned index) {
  if (auto *constant = dyn_cast<ConstantInt>(read(index, getInt64Ty())))
    return constant->getZExtValue();
  fail("operand " + Twine(index + 1) + " must be a constant");
  return 0;
}

Value *Emitter::readAddress(unsigned index, bool isShared) {
  PointerType *type = getPtrTy(isShared ? sharedAddressSpace : 0);
  const Operand &sum = operand(index);
  if (sum.kind != Operand::Kind::Address || sum.elements.front().kind != Operand::Kind::Name) {
    fail("operand " + Twine(index + 1) + " must be an address in a register");
    return Constant::getNullValue(type);
  }
  Value *base = readName(sum.elements.front().name);
  Value *address = base->getType()->isPointerTy() ? CreateAddrSpaceCast(base, type)
                                                  : reinterpret(base, type, /*isSigned=*/false);
  for (const Operand &offset : drop_begin(sum.elements))
    address = CreatePtrAdd(address, read(offset, getInt64Ty()));
  return address;
}

void Emitter::write(const Operand &target, Value *value) {
  if (target.name == "_")
    return;
  auto *variable = dyn_cast_or_null<AllocaInst>(findName(target.name));
  if (!variable)
    return fail("its destination is not a register");
  bool isSigned = !types.empty() && types.front().isSigned();
  CreateStore(reinterpret(value, variable->getAllocatedType(), isSigned), variable);
}

Value *Emitter::callReplaceable(const Twine &name, Type *result, ArrayRef<Value *> arguments,
                                function_ref<Value *(Function &)> define) {
  auto *call = cast<CallInst>(emitBuiltin(*this, name, result, arguments));
  if (Function &function = *call->getCalledFunction(); function.isDeclaration()) {
    function.addFnAttr(Attribute::NoInline);
    function.setConvergent();
    InsertPointGuard guard(*this);
    SetInsertPoint(BasicBlock::Create(getContext(), "entry", &function));
    SetCurrentDebugLocation({});
    CreateRet(define(function));
  }
  return call;
}

void Emitter::fail(const Twine &reason) {
  if (problem.empty())
    problem = reason.str();
}

void Emitter::failIfModifiersRemain() {
  if (!modifiers.empty())
    fail("'." + modifiers.front() + "' is not implemented");
}

} // namespace weft::prepare::ptx
