//===- ParameterTypes.cpp - What a launcher may be given for each slot ----===//
//
// A kernel's mangled name has the types of its plain parameters, and is all that a stored module
// keeps. The front end also knows those of fields, and of an `extern "C"` kernel.
//
//===----------------------------------------------------------------------===//

#include "ParameterTypes.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::SmallVector;
using llvm::StringRef;

namespace weft::python {
namespace {

constexpr auto numberTypes = std::to_array<NumberType>({
    {"float32", "float", "torch.float32", "*fp32"},
    {"float64", "double", "torch.float64", "*fp64"},
    {"float16", "__half", "torch.float16", "*fp16"},
    {"bfloat16", "__nv_bfloat16", "torch.bfloat16", "*bf16"},
    {"bool", "bool", "torch.bool", "", "False"},
    {"int8", "signed char", "torch.int8", "*i8", "True"},
    {"int16", "short", "torch.int16", "*i16", "True"},
    {"int32", "int", "torch.int32", "*i32", "True"},
    {"int64", "long", "torch.int64", "*i64", "True"},
    {"int64", "long long", "torch.int64", "*i64", "True"},
    {"uint8", "unsigned char", "torch.uint8", "", "False"},
    {"uint16", "unsigned short", "torch.uint16, torch.int16", "", "False"},
    {"uint32", "unsigned int", "torch.uint32, torch.int32", "", "False"},
    {"uint64", "unsigned long", "torch.uint64, torch.int64", "", "False"},
    {"uint64", "unsigned long long", "torch.uint64, torch.int64", "", "False"},
    {"bits8", "char", "torch.int8, torch.uint8", "", "None"},
});

const NumberType *findBy(llvm::StringLiteral NumberType::*column, StringRef wanted) {
  const auto *found =
      llvm::find_if(numberTypes, [&](const NumberType &own) { return own.*column == wanted; });
  return found == numberTypes.end() ? nullptr : found;
}

SmallVector<StringRef> splitParameters(StringRef list) {
  SmallVector<StringRef> types;
  size_t start = 1;
  int level = 0;
  for (auto [at, c] : llvm::enumerate(list)) {
    level += StringRef("(<[").contains(c);
    level -= StringRef(")>]").contains(c);
    if (level == 0 || (level == 1 && c == ','))
      types.push_back(list.slice(std::exchange(start, at + 1), at).trim());
  }
  return types;
}

const NumberType *findInMangledName(const Source &source, const Slot &slot) {
  SmallVector<StringRef> types = splitParameters(source.parameterTypes);
  if (types.size() != source.signature.parameterSizesBytes.size())
    return nullptr;
  StringRef type = types[slot.parameter];
  type.consume_back(" restrict");
  if (slot.kind == Slot::Kind::Pointer && !type.consume_back("*"))
    return nullptr;
  type.consume_back(" volatile");
  type.consume_back(" const");
  return findBy(&NumberType::cName, type);
}

} // namespace

StringRef describeSlot(const Source &source, const Slot &slot, StringRef key) {
  const llvm::json::Object *scalar = source.scalarTypes.getObject(
      llvm::formatv("{0}:{1}:{2}", slot.parameter, slot.offsetBytes, slot.sizeBytes).str());
  return scalar ? scalar->getString(key).value_or("") : "";
}

SlotType findSlotType(const Source &source, const Slot &slot) {
  if (const NumberType *plain = findInMangledName(source, slot))
    return {plain, /*takesBytes=*/false};
  StringRef name = describeSlot(source, slot, "type");
  if (name.consume_front("*") != (slot.kind == Slot::Kind::Pointer))
    return {};
  return {findBy(&NumberType::name, name)};
}

std::string listTensors(SlotType type, StringRef accessed) {
  std::string dtypes;
  if (type.number)
    dtypes = type.number->dtypes;
  else if (const NumberType *found = findBy(&NumberType::tritonType, accessed);
           found && accessed != "*i8")
    dtypes = found->dtypes.str() + (accessed == "*i16" ? ", torch.float16, torch.bfloat16" : "");
  if (type.takesBytes && !dtypes.empty() && !dtypes.ends_with("uint8"))
    dtypes += ", torch.uint8";
  return dtypes;
}

} // namespace weft::python
