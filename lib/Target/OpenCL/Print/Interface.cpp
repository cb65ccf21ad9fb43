//===- Interface.cpp - A kernel's parameters, and its names for memory ----===//
//
// Each root becomes a pointer or an array of the type at which it is mostly accessed. Arrays in
// shared or private memory are declared one by one, unless a pointer may lead into several; then
// they are views of one block. Parameters that the kernel does not use are left out.
//
//===----------------------------------------------------------------------===//

#include "Interface.h"

#include "weft/Dialect/Simt/TypeName.h"

#include "../Variance.h"

using llvm::formatv;

namespace weft::opencl {
namespace {

using Kind = Argument::Kind;
using Form = Argument::Form;

bool isAddressTaken(Value root) {
  return llvm::any_of(root.getUsers(), llvm::IsaPred<AddressOfOp>);
}

/// LLVM moves accesses through a `restrict` pointer past these, as if no one else had the pointer.
bool synchronizes(Kernel kernel) {
  return contains<BarrierOp, FenceOp, ShuffleOp, ReduceOp>(kernel) ||
         llvm::any_of(collect<Access>(kernel), isSynchronizing);
}

} // namespace

Interface::Interface(Kernel kernel, Identifiers &identifiers, Library &library)
    : kernel(kernel), device(getDevice(kernel)), identifiers(identifiers), library(library),
      indices(kernel), aliases(kernel, indices) {
  for (Access access : collect<Access>(kernel))
    accesses[access.getRoot()].push_back(access);
  for (BlockArgument argument : kernel.getBody().getArguments())
    if (!argument.use_empty())
      addParameter(argument);

  std::map<Space, SmallVector<BufferOp>> buffers;
  for (BufferOp buffer : collect<BufferOp>(kernel))
    buffers[buffer.getSpace()].push_back(buffer);
  addDataSegment(buffers[Space::Data]);
  addArrays(buffers[Space::Shared], Space::Shared);
  addArrays(buffers[Space::Local], Space::Local);
  for (BufferOp generic : buffers[Space::Generic]) {
    places[generic] = {.name = "", .element = {}, .isPunned = true};
    addresses[generic] = {"0UL", Sign::Unsigned};
    manifest.followsPointers |= accesses.contains(generic);
  }
  if (manifest.followsPointers && device.windows)
    addWindows();
}

Place Interface::describe(Value root, StringRef space, StringRef name) {
  Place place{.name = identifiers.declare(name),
              .space = space,
              .element = IntegerType::get(kernel.getContext(), 8)};
  SmallVector<Access> own = accesses.lookup(root);
  llvm::SmallDenseMap<Type, unsigned> counts;
  for (Access access : own) {
    unsigned count = ++counts[access.getElementType()];
    if (count > counts.lookup(place.element))
      place.element = access.getElementType();
  }
  auto isWidenedUnsigned = [](Access access) {
    return llvm::any_of(access->getUsers(), llvm::IsaPred<arith::ExtUIOp>);
  };
  if (isNarrowFloat(place.element) || llvm::any_of(own, isWidenedUnsigned))
    place.sign = Sign::Unsigned;
  place.isConst = space == "__global" && llvm::all_of(own, llvm::IsaPred<LoadOp>);
  auto isOfAnotherType = [&](Access access) { return access.getElementType() != place.element; };
  place.isPunned = !aliases.isReadOnly(root) && llvm::any_of(accesses, [&](const auto &other) {
    return aliases.mayShareMemory(root, other.first) && llvm::any_of(other.second, isOfAnotherType);
  });
  return place;
}

std::string Interface::spellElement(const Place &place, const std::string &plain) {
  if (!place.isPunned || StringRef(plain).ends_with("char"))
    return plain;
  return library.instantiate("any", "any_" + plain, plain);
}

std::string Interface::spellPointer(const Place &place) {
  return formatv("{0} {1}{2} *", place.space, place.isConst ? "const " : "",
                 spellElement(place, spell(place.element, place.sign)));
}

std::string Interface::addArgument(Argument argument, const std::string &type, StringRef name) {
  argument.name = name;
  parameters.push_back(type + (type.ends_with('*') ? "" : " ") + argument.name);
  manifest.arguments.push_back(std::move(argument));
  return name.str();
}

/// Once some pointers are `restrict`, NVIDIA's compiler may reorder accesses through two others.
bool Interface::mayRestrictAny() const {
  auto roots = llvm::make_first_range(accesses);
  auto isOverlapped = [&](Value root) {
    return isa<BlockArgument>(root) && !aliases.isReadOnly(root) &&
           llvm::any_of(roots, [&](Value other) {
             return other != root && isa<BlockArgument>(other) &&
                    aliases.mayShareMemory(root, other);
           });
  };
  return !device.ptx || llvm::none_of(roots, isOverlapped);
}

void Interface::addParameter(BlockArgument value) {
  Kernel::Parameter parameter = kernel.getParameter(value.getArgNumber());
  Argument argument{Kind::Parameter, "", "", parameter.index, parameter.offsetBytes, 8};
  Type type = value.getType();
  if (!isa<RootType>(type)) {
    argument.type = getTypeName(type);
    argument.sizeBytes = type.getIntOrFloatBitWidth() / 8;
    scalars[value] =
        addArgument(argument, spell(type, Sign::Signed), identifiers.declare(parameter.name));
    return;
  }
  if (!accesses.contains(value)) {
    argument.type = "i64";
    addresses[value] = {addArgument(argument, "ulong", identifiers.declare(parameter.name)),
                        Sign::Unsigned};
    return;
  }

  Place &place = places[value] = describe(value, "__global", parameter.name);
  if (auto words =
          kernel.getFunction().getArgAttrOfType<IntegerAttr>(value.getArgNumber(), imageAttr)) {
    place.imageWords = words.getInt();
    argument.form = Form::Image;
    argument.type = place.imageWords == 1 ? "i32" : "i32x4";
    addArgument(argument, "__read_only image1d_buffer_t", place.name);
    return;
  }
  bool isAlone = llvm::all_of(accesses, [&](const auto &other) {
    return other.first == value || !aliases.mayShareMemory(value, other.first);
  });
  bool isSteady = aliases.isReadOnly(value) && llvm::none_of(accesses[value], isSynchronizing);
  addPointer(argument, place, (isSteady || (isAlone && !synchronizes(kernel))) && mayRestrictAny());
  if (isAddressTaken(value))
    addresses[value] = addAddress(argument, place.name);
}

void Interface::addPointer(const Argument &argument, const Place &place, bool isRestrict) {
  Argument part = argument;
  part.type = "*" + getTypeName(place.element);
  std::string type = spellPointer(place);
  if (!device.windows) {
    addArgument(part, isRestrict ? type + "restrict" : type, place.name);
    return;
  }
  // `restrict` is about the bytes that are accessed, so it holds even if arguments share a buffer.
  std::string bytes =
      formatv("__global {0}char *{1}", place.isConst ? "const " : "", isRestrict ? "restrict" : "");
  part.form = Form::Buffer;
  std::string buffer = addArgument(part, bytes, identifiers.declare(place.name + "_buffer"));
  part.form = Form::BufferOffset;
  part.type = "i64";
  std::string offset = addArgument(part, "ulong", identifiers.declare(place.name + "_offset"));
  declarations.push_back(formatv("{0}{1} = ({0})({2} + {3});", type, place.name, buffer, offset));
}

Expression Interface::addAddress(Argument argument, const std::string &pointer) {
  if (!device.windows)
    return unary("(ulong)", {pointer}, Sign::Unsigned);
  argument.type = "i64";
  return {addArgument(argument, "ulong", identifiers.declare(pointer + "_address")),
          Sign::Unsigned};
}

static StringRef getName(BufferOp buffer, StringRef otherwise) {
  auto named = dyn_cast<NameLoc>(buffer.getLoc());
  return named ? named.getName() : otherwise;
}

void Interface::addView(BufferOp buffer, StringRef space, const std::string &memory) {
  if (!accesses.contains(buffer))
    return;
  const Place &place = places[buffer] = describe(buffer, space, getName(buffer, "memory"));
  std::string start =
      buffer.getStart() ? formatv("({0} + {1})", memory, buffer.getStart()) : memory;
  declarations.push_back(formatv("{0}{1} = ({0}){2};", spellPointer(place), place.name, start));
}

void Interface::addDataSegment(ArrayRef<BufferOp> buffers) {
  if (buffers.empty())
    return;
  Argument argument{Kind::Globals, "", ""};
  Place segment{.name = identifiers.declare("globals"),
                .element = IntegerType::get(kernel.getContext(), 8)};
  addPointer(argument, segment, /*isRestrict=*/false);
  std::optional<Expression> address;
  for (BufferOp buffer : buffers) {
    addView(buffer, segment.space, segment.name);
    if (!isAddressTaken(buffer))
      continue;
    if (!address)
      address = addAddress(argument, segment.name);
    addresses[buffer] = binary(*address, "+", {std::to_string(buffer.getStart())});
  }
}

void Interface::addArrays(ArrayRef<BufferOp> buffers, Space space) {
  bool isShared = space == Space::Shared;
  StringRef qualifier = isShared ? "__local" : "__private";
  if (isShared && !buffers.empty()) {
    manifest.shared = Manifest::SharedMemory::Native;
    manifest.staticSharedBytes = kernel.get(Property::SharedBytes);
  }
  if (llvm::all_of(buffers, [](BufferOp buffer) { return buffer.getSize().has_value(); })) {
    for (BufferOp buffer : buffers) {
      const Place &place = places[buffer] = describe(buffer, qualifier, getName(buffer, "array"));
      uint64_t bytes = place.element.getIntOrFloatBitWidth() / 8;
      bool needsAlignment = llvm::any_of(accesses.lookup(buffer), [&](Access access) {
        return static_cast<uint64_t>(access.getSizeBytes()) > bytes;
      });
      declarations.push_back(
          formatv("{0}{1} {2}[{3}]{4};", isShared ? "__local " : "",
                  spellElement(place, spell(place.element, place.sign)), place.name,
                  std::max<uint64_t>(llvm::divideCeil(*buffer.getSize(), bytes), 1),
                  needsAlignment ? " __attribute__((aligned(16)))" : ""));
    }
    return;
  }

  std::string memory = identifiers.declare(isShared ? "shared_memory" : "frame");
  if (isShared) {
    // The parameter's type gives the memory its alignment.
    addArgument(
        {.kind = Kind::DynamicSharedBytes, .name = "", .type = "*i8", .form = Form::LocalMemory},
        "__local uint4 *", memory);
    memory = "(__local char *)" + memory;
  } else {
    declarations.push_back(formatv("char {0}[{1}] __attribute__((aligned(16)));", memory,
                                   std::max<uint64_t>(kernel.get(Property::LocalBytes), 1)));
  }
  for (BufferOp buffer : buffers)
    addView(buffer, qualifier, memory);
}

void Interface::addWindows() {
  macros = "// The byte at an address: it lies in the last window that starts at or below it.\n"
           "#define weft_resolve(address) ( \\\n";
  std::string choices;
  for (uint32_t index = 0; index < device.windows; ++index) {
    std::string window = addArgument({Kind::Window, "", "*i8", index, 0, 0, Form::Buffer},
                                     "__global char *", formatv("weft_window{0}", index).str());
    std::string start = addArgument({Kind::Window, "", "i64", index}, "ulong",
                                    formatv("weft_start{0}", index).str());
    choices.insert(0, formatv(index ? "  (address) >= {1} ? {0} + ((address) - {1}) : \\\n"
                                    : "  {0} + ((address) - {1}))\n\n",
                              window, start));
  }
  macros += choices;
}

Expression Interface::resolve(const Expression &address) const {
  return device.windows ? call("weft_resolve", address) : address;
}

std::string Interface::getLaunchValue(Argument::Kind kind, unsigned index, const Twine &name) {
  for (const Argument &argument : manifest.arguments)
    if (argument.kind == kind && argument.index == index && argument.form == Form::Value)
      return argument.name;
  return addArgument({kind, "", "i32", index}, "int", ("weft_" + name).str());
}

std::string Interface::getExchange() {
  if (exchange.empty()) {
    std::optional<Dim3> group = getWorkGroup(kernel);
    uint64_t threads = group ? (*group)[0] * (*group)[1] * (*group)[2] : device.maxWorkGroup;
    exchange = "weft_exchange";
    declarations.push_back(formatv("__local int {0}[{1}];", exchange,
                                   llvm::alignTo(std::min<uint64_t>(threads, 1024), warpSize)));
  }
  return exchange;
}

} // namespace weft::opencl
