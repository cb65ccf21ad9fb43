//===- Launcher.cpp - The Python function that stands for `<<<...>>>` -----===//
//
// It takes CUDA's grid, block and arguments, checks each against its C++ type and against all that
// the kernel was compiled to assume, and then follows the manifest.
//
//===----------------------------------------------------------------------===//

#include "Launcher.h"

#include "ParameterTypes.h"
#include "Printer.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using llvm::formatv;

namespace weft::python {
namespace {

using Kind = Argument::Kind;

std::string spellTuple(ArrayRef<std::string> items) {
  return "(" + llvm::join(items, ", ") + (items.size() == 1 ? ",)" : ")");
}

class Launcher {
public:
  Launcher(tt::FuncOp function, const Manifest &manifest, const Source &source,
           const Interface &interface)
      : function(function), manifest(manifest), source(source), interface(interface),
        identifiers(interface.identifiers), block(identifiers.claim("block")),
        device(identifiers.claim("device")), sharedBytes(identifiers.claim("shared_bytes")),
        programs(identifiers.claim("programs")) {}

  std::string print() {
    if (uses(Kind::Globals))
      printVariables();
    printHead();
    checkLaunch();
    for (size_t slot = 0; slot < source.signature.slots.size(); ++slot)
      checkSlot(slot);
    checkAliasing();
    printLaunch();
    return text;
  }

private:
  void line(const Twine &code) { text += layOutLine(code.str(), 1); }
  void require(const Twine &condition, const Twine &assumption) {
    line("_require(" + condition + ", " + quote(assumption.str()) + ")");
  }
  bool uses(Kind kind) const {
    return llvm::any_of(manifest.arguments, [&](const Argument &own) { return own.kind == kind; });
  }

  std::string spellBackEnd() const {
    StringRef target = manifest.target;
    if (target == "portable")
      return "None";
    if (!target.starts_with("hip"))
      return R"(("cuda", 32))";
    return target.starts_with("hip:gfx9") ? R"(("hip", 64))" : R"(("hip", 32))";
  }

  void printVariables() {
    const ModuleImage &image = source.image;
    std::string initial = llvm::toHex(StringRef(image.data).rtrim('\0'), /*LowerCase=*/true);
    constexpr size_t digitsPerLine = 88;
    text += "@functools.cache\ndef _variables(device):\n    initial = bytes.fromhex(\n";
    for (size_t at = 0; at == 0 || at < initial.size(); at += digitsPerLine)
      text += "        " + quote(initial.substr(at, digitsPerLine)) + "\n";
    line(")");
    line(formatv("return _load_variables(device, {0}, initial, {1})", image.dataSizeBytes,
                 spellList(llvm::to_vector_of<int64_t>(image.relocations))));
    text += "\n\ndef variables():\n";
    line(R"("""The bytes of each `__device__` and `__constant__` variable, to read and write.""")");
    line("segment = _variables(_active_device(" + spellBackEnd() + "))");
    line("return {");
    for (const DataSymbol &symbol : image.symbols)
      if (!symbol.name.starts_with("__weft") && !symbol.name.starts_with("."))
        line(formatv("    {0}: segment[{1}:{2}],", quote(symbol.name), symbol.offsetBytes,
                     symbol.offsetBytes + symbol.sizeBytes));
    text += "    }\n\n\n";
  }

  /// The slots of one CUDA parameter. Several are the fields of a struct.
  SmallVector<std::string> getSlotNames(uint32_t parameter) const {
    SmallVector<std::string> names;
    for (auto [slot, name] : llvm::zip(source.signature.slots, interface.parameters))
      if (slot.parameter == parameter)
        names.push_back(name);
    return names;
  }

  void printHead() {
    SmallVector<std::string> parameters = {"grid", block};
    SmallVector<std::string> unpacking;
    for (uint32_t index = 0; index < source.signature.parameterSizesBytes.size(); ++index) {
      SmallVector<std::string> fields = getSlotNames(index);
      if (fields.size() == 1) {
        parameters.push_back(fields.front());
        continue;
      }
      const auto first = llvm::find_if(manifest.arguments, [&](const Argument &own) {
        return own.kind == Kind::Parameter && own.index == index;
      });
      parameters.push_back(
          identifiers.claim(fields.empty() ? "unused" : StringRef(first->name).split('.').first));
      if (!fields.empty())
        unpacking.push_back(formatv("{0} = _fields({1}, {2}, {3})", llvm::join(fields, ", "),
                                    quote(parameters.back()), parameters.back(), fields.size()));
    }
    text += layOutLine(formatv("def {0}({1}, *, {2}=0):", interface.launcher,
                               llvm::join(parameters, ", "), sharedBytes)
                           .str(),
                       0);
    line(
        R"("""Launches the kernel as CUDA would. Raises an error if the launch does not suit it.""")");
    for (const std::string &statement : unpacking)
      line(statement);
  }

  void checkLaunch() {
    const Assumptions &assumed = manifest.assumptions;
    line(device + " = _active_device(" + spellBackEnd() + ")");
    line("grid = _grid(grid)");
    line(formatv(R"({0} = _block("{0}", {0}))", block));
    if (assumed.block) {
      std::string shape =
          formatv("({0})", llvm::make_range(assumed.block->begin(), assumed.block->end()));
      require(block + " == " + shape, "blocks of " + shape + " threads");
    } else {
      std::string most = std::to_string(source.signature.maxThreadsPerBlock);
      require("math.prod(" + block + ") <= " + most, "blocks of at most " + most + " threads");
    }
    if (assumed.smallGrid)
      require("max(map(operator.mul, grid, " + block + ")) <= 2**30",
              "at most 2**30 threads along each axis");
    if (manifest.shared != Manifest::SharedMemory::None || uses(Kind::DynamicSharedBytes))
      line(formatv(R"({0} = _integer("{0}", {0}, 31, signed=False) % 2**31)", sharedBytes));
  }

  void checkSlot(size_t index) {
    const Slot &slot = source.signature.slots[index];
    const std::string &name = interface.parameters[index];
    const SlotType known = findSlotType(source, slot);
    const NumberType *type = known.number;
    SlotAssumptions assumed;
    if (index < manifest.assumptions.slots.size())
      assumed = manifest.assumptions.slots[index];
    std::string subject = "'" + name + "' to be ";
    if (slot.kind == Slot::Kind::Float)
      return line(formatv(R"({0} = _real("{0}", {0}))", name));
    if (slot.kind == Slot::Kind::Pointer) {
      Type pointee = tt::getPointeeType(function.getArgument(index).getType());
      std::string dtypes = listTensors(known, manifest.arguments[index].type);
      line(formatv(R"({0} = _tensor("{0}", {0}, {1}{2}))", name, device,
                   dtypes.empty() ? "" : ", [" + dtypes + "]"));
      // A tensor of bytes may start anywhere.
      uint32_t bytes = std::max(assumed.divisibility,
                                known.takesBytes ? pointee.getIntOrFloatBitWidth() / 8 : 1);
      if (bytes > 1)
        require(formatv("{0}.data_ptr() % {1} == 0", name, bytes),
                subject + "aligned to " + Twine(bytes) + " bytes");
      return;
    }
    if (type && type->isSigned.empty())
      line(formatv(R"({0} = _half("{0}", {0}, {1}))", name, type->dtypes));
    else
      line(formatv(R"({0} = _integer("{0}", {0}, {1}{2}))", name, 8 * slot.sizeBytes,
                   type ? ", signed=" + type->isSigned.str() : ""));
    if (type && type->name == "bool")
      require("0 <= " + name + " <= 1", subject + "True or False");
    if (assumed.value)
      return require(name + " == " + Twine(*assumed.value), subject + Twine(*assumed.value));
    if (assumed.divisibility > 1)
      require(name + " % " + Twine(assumed.divisibility) + " == 0",
              subject + "a multiple of " + Twine(assumed.divisibility));
    if (assumed.small)
      require("0 <= " + name + " <= 2**30", subject + "from 0 to 2**30");
  }

  void checkAliasing() {
    std::map<uint32_t, SmallVector<std::string>> classes;
    for (auto [slot, assumed, name] :
         llvm::zip(source.signature.slots, manifest.assumptions.slots, interface.parameters))
      if (slot.kind == Slot::Kind::Pointer && assumed.aliasClass)
        classes[*assumed.aliasClass].push_back(formatv("{0}={0}", name));
    SmallVector<std::string> groups;
    for (const auto &members : llvm::make_second_range(classes))
      groups.push_back("dict(" + llvm::join(members, ", ") + ")");
    if (uses(Kind::Globals))
      groups.push_back("dict(variables=_variables(" + device + "))");
    if (groups.size() > 1)
      line("_require_apart(" + llvm::join(groups, ", ") + ")");
  }

  std::string spellPrograms() const {
    const GridMapping &grid = manifest.grid;
    std::array<std::string, 3> counts;
    for (unsigned dim = 0; dim < 3; ++dim) {
      std::string count = formatv("grid[{0}]", dim);
      if (grid.multiply[dim] > 1)
        count += " * " + std::to_string(grid.multiply[dim]);
      if (grid.divide[dim] > 1)
        count = formatv("triton.cdiv({0}, {1})", count, grid.divide[dim]);
      counts[grid.programAxis[dim]] = count;
    }
    return spellTuple(counts);
  }

  std::string spellArgument(size_t index, StringRef stride, StringRef reserved) const {
    const Argument &argument = manifest.arguments[index];
    auto pointer = dyn_cast<tt::PointerType>(function->getRegion(0).getArgument(index).getType());
    auto retype = [&](const std::string &tensor, StringRef type = "*i8") {
      return !pointer || type == argument.type ? tensor
                                               : "triton.reinterpret(" + tensor + ", " +
                                                     spellType(pointer.getPointeeType()) + ")";
    };
    switch (argument.kind) {
    case Kind::Parameter: {
      const auto slot = llvm::find_if(source.signature.slots, [&](const Slot &own) {
        return own.parameter == argument.index && own.offsetBytes == argument.offsetBytes;
      });
      const std::string &name = interface.parameters[slot - source.signature.slots.begin()];
      if (slot->kind == Slot::Kind::Pointer && !pointer)
        return name + ".data_ptr()";
      SlotType type = findSlotType(source, *slot);
      return retype(name, type.takesBytes ? "" : StringRef(type.number->tritonType));
    }
    case Kind::GridDim:
      return formatv("grid[{0}]", argument.index);
    case Kind::BlockDim:
      return formatv("{0}[{1}]", block, argument.index);
    case Kind::Globals:
      return retype("_variables(" + device + ")");
    case Kind::DynamicSharedBytes:
      return sharedBytes;
    case Kind::Scratch:
      return retype(formatv("_aligned_bytes({0}[0] * {1}, {2})", programs, stride, device));
    case Kind::ScratchStride:
      return stride.str();
    case Kind::SharedOffset:
      return "-" + reserved.str();
    case Kind::Sink:
      return formatv("_aligned_bytes({0}, {1})", sinkBytes, device);
    case Kind::Window:
      break;
    }
    llvm_unreachable("only OpenCL has windows");
  }

  void printLaunch() {
    line(programs + " = " + spellPrograms());
    std::string stride = identifiers.claim("stride");
    if (manifest.grid.persistent) {
      bool holdsShared = manifest.shared == Manifest::SharedMemory::Scratch;
      line(formatv("{0} = triton.cdiv({1}{2}, 256) * 256", stride, manifest.scratchBytes,
                   holdsShared ? " + " + sharedBytes : ""));
      std::string resident = identifiers.claim("resident");
      line(formatv("{0} = _persistent_programs(_multiprocessors({1}), {2}, {3})", resident, device,
                   32 * manifest.warps, stride));
      line(formatv("{0} = (min(math.prod({0}), {1}),)", programs, resident));
    }
    SmallVector<std::string> options = {formatv(
        "num_warps={0}, num_stages={1}, enable_fp_fusion=False", manifest.warps, manifest.stages)};
    std::string reserved = identifiers.claim("reserved");
    if (manifest.shared == Manifest::SharedMemory::Native) {
      line(formatv("{0} = max(triton.cdiv({1} + {2}, 128), 1) * 128", reserved,
                   manifest.staticSharedBytes, sharedBytes));
      require(reserved + " <= MAX_SHARED_BYTES", "at most 48 KiB of shared memory");
      options.insert(options.begin(), "SHARED_BYTES=" + reserved);
    }
    if (StringRef(manifest.target).contains("cuda"))
      options.push_back("enable_reflect_ftz=False");
    SmallVector<std::string> arguments;
    for (size_t index = 0; index < manifest.arguments.size(); ++index)
      arguments.push_back(spellArgument(index, stride, reserved));
    llvm::append_range(arguments, options);
    line(interface.kernel + "[" + programs + "](" + llvm::join(arguments, ", ") + ")");
  }

  tt::FuncOp function;
  const Manifest &manifest;
  const Source &source;
  const Interface &interface;
  Identifiers identifiers;
  /// The launcher's own variables.
  std::string block, device, sharedBytes, programs;
  std::string text;
};

} // namespace

std::string printLauncher(tt::FuncOp function, const Manifest &manifest, const Source &source,
                          const Interface &interface) {
  return Launcher(function, manifest, source, interface).print();
}

} // namespace weft::python
