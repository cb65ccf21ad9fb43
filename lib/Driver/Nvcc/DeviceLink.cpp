//===- DeviceLink.cpp - Link relocatable device code ----------------------===//
//
// With `-rdc`, Clang puts an object's image in the section `__nv_relfatbin`, and its constructor
// calls an undefined `__cudaRegisterLinkedBinary<id>(registerGlobals, ...)`. The device link merges
// the images' bitcode into one module, and makes an object that defines those functions.
//
//===----------------------------------------------------------------------===//

#include "DeviceLink.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"

#include <set>

using namespace llvm;

namespace weft::nvcc {
namespace {

constexpr StringLiteral imageSection = "__nv_relfatbin";
constexpr StringLiteral registrationPrefix = "__cudaRegisterLinkedBinary";
constexpr uint64_t imageAlignment = 8;

struct RelocatableObject {
  std::string name;
  std::vector<std::string> wantedSymbols;
  /// Several images follow each other if `ld -r` made the object.
  std::string images;
};

class ObjectScanner {
public:
  /// What is not an object or an archive is left for the host's linker to judge.
  Error scanFile(StringRef path) {
    auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!file)
      return createFileError(path, file.getError());
    if (Error error = scan(**file))
      return createFileError(path, std::move(error));
    return Error::success();
  }

  std::vector<RelocatableObject> takeUnlinked() {
    erase_if(objects, [&](const RelocatableObject &object) {
      return all_of(object.wantedSymbols, [&](StringRef name) { return defined.contains(name); });
    });
    return std::move(objects);
  }

private:
  Error scan(MemoryBufferRef bytes) {
    file_magic kind = identify_magic(bytes.getBuffer());
    if (kind != file_magic::archive && kind != file_magic::elf_relocatable)
      return Error::success();
    auto binary = object::createBinary(bytes);
    if (!binary)
      return binary.takeError();
    if (auto *archive = dyn_cast<object::Archive>(binary->get()))
      return scanArchive(*archive);
    return scanObject(cast<object::ObjectFile>(**binary));
  }

  Error scanArchive(const object::Archive &archive) {
    Error iteration = Error::success();
    for (const object::Archive::Child &member : archive.children(iteration)) {
      Expected<MemoryBufferRef> bytes = member.getMemoryBufferRef();
      if (Error error = bytes ? scan(*bytes) : bytes.takeError())
        return joinErrors(std::move(error), std::move(iteration));
    }
    return iteration;
  }

  Error scanObject(const object::ObjectFile &file) {
    RelocatableObject object{file.getFileName().str(), {}, {}};
    for (const object::SymbolRef &symbol : file.symbols()) {
      StringRef name;
      uint32_t flags = 0;
      if (Error error =
              joinErrors(symbol.getName().moveInto(name), symbol.getFlags().moveInto(flags)))
        return error;
      if (!name.starts_with(registrationPrefix))
        continue;
      if (flags & object::SymbolRef::SF_Undefined)
        object.wantedSymbols.push_back(name.str());
      else
        defined.insert(name);
    }
    for (const object::SectionRef &section : file.sections()) {
      if (expectedToOptional(section.getName()) != imageSection)
        continue;
      if (Error error = section.getContents().moveInto(object.images))
        return error;
    }
    // A library is often named twice.
    if (none_of(objects, [&](auto &earlier) { return earlier.images == object.images; }))
      objects.push_back(std::move(object));
    return Error::success();
  }

  std::vector<RelocatableObject> objects;
  StringSet<> defined;
};

/// The archives that the host's linker will choose for the request's `-l` options.
Arguments findStaticLibraries(const Request &request) {
  Arguments paths;
  for (const std::string &library : request.libraries) {
    for (const std::string &folder : request.libraryFolders) {
      std::string stem = formatv("{0}/lib{1}", folder, library);
      if (sys::fs::exists(stem + ".so"))
        break;
      if (sys::fs::exists(stem + ".a")) {
        paths.push_back(stem + ".a");
        break;
      }
    }
  }
  return paths;
}

/// One module has one order of sums, so it is the strictest that any file asked for.
FpOrder stricter(FpOrder a, FpOrder b) {
  if (a == FpOrder::Strict || b == FpOrder::Strict)
    return FpOrder::Strict;
  return a == b ? a : FpOrder::Default;
}

Error linkInto(std::unique_ptr<Module> &whole, std::unique_ptr<Module> part) {
  if (!whole) {
    whole = std::move(part);
    return Error::success();
  }
  FpOrder order = stricter(getFpOrder(*whole), getFpOrder(*part));
  setFpOrder(*whole, order);
  setFpOrder(*part, order);

  std::string reason;
  whole->getContext().setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *diagnostic, void *text) {
        raw_string_ostream os(*static_cast<std::string *>(text));
        DiagnosticPrinterRawOStream printer(os);
        diagnostic->print(printer);
      },
      &reason);
  bool failed = Linker::linkModules(*whole, std::move(part));
  whole->getContext().setDiagnosticHandlerCallBack(nullptr);
  return failed ? createStringError("cannot link device code: " + reason) : Error::success();
}

Error linkObject(std::unique_ptr<Module> &whole, const RelocatableObject &object,
                 LLVMContext &context) {
  constexpr size_t headerBytes = 24;
  for (StringRef rest = object.images; !rest.empty();) {
    uint64_t size = rest.size() < headerBytes ? 0 : imageSizeBytes(rest.data()).value_or(0);
    if (size == 0)
      return createStringError("'" + object.name + "' holds device code that Weft did not " +
                               "compile; build it again with weftcc");
    Expected<DeviceModule> part = DeviceModule::read(rest.take_front(size), object.name, context);
    if (!part)
      return part.takeError();
    if (Error error = linkInto(whole, std::move(part->code)))
      return error;
    rest = rest.substr(alignTo(size, imageAlignment));
  }
  return Error::success();
}

/// Clang 22 adds a suffix to a static variable once host code names it, and leaves the kernels that
/// came before with the old name.
void joinRenamedStatics(Module &module) {
  for (GlobalVariable &renamed : module.globals()) {
    auto [name, suffix] = renamed.getName().rsplit("__static__");
    if (GlobalVariable *stale = suffix.empty() ? nullptr : module.getNamedGlobal(name))
      stale->replaceAllUsesWith(ConstantExpr::getPointerCast(&renamed, stale->getType()));
  }
}

} // namespace

std::string relocatableImage(Module &module) {
  joinRenamedStatics(module);
  ModuleImage image;
  raw_string_ostream os(image.bitcode);
  WriteBitcodeToFile(module, os);
  return serialize(image);
}

Expected<std::optional<LinkedDeviceCode>>
linkDeviceCode(const Request &request, const Arguments &objects, LLVMContext &context) {
  ObjectScanner scanner;
  for (const std::string &path : concat<const std::string>(objects, findStaticLibraries(request)))
    if (Error error = scanner.scanFile(path))
      return error;

  std::unique_ptr<Module> whole;
  std::set<std::string> symbols;
  for (const RelocatableObject &object : scanner.takeUnlinked()) {
    if (Error error = linkObject(whole, object, context))
      return error;
    symbols.insert(object.wantedSymbols.begin(), object.wantedSymbols.end());
  }
  if (!whole)
    return std::nullopt;
  Expected<DeviceModule> module = DeviceModule::finish(*whole);
  if (!module)
    return module.takeError();
  return LinkedDeviceCode{std::move(*module), {symbols.begin(), symbols.end()}};
}

std::string registrationSource(const LinkedDeviceCode &linked, StringRef precompiledTable) {
  std::string source;
  raw_string_ostream os(source);
  os << "#include <weft/device_link.h>\n";
  if (!precompiledTable.empty())
    os << "extern \"C\" const char " << precompiledTable << "[];\n";
  os << "__WEFT_LINKED_IMAGE(\"";
  os.write_escaped(serialize(linked.module.image))
      << "\", " << (precompiledTable.empty() ? "nullptr" : precompiledTable) << ")\n";
  for (const std::string &symbol : linked.registrationSymbols)
    os << "__WEFT_LINKED_OBJECT(" << symbol << ")\n";
  return source;
}

} // namespace weft::nvcc
