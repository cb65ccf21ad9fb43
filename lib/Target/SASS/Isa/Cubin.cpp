//===- Cubin.cpp - Write the ELF file that NVIDIA's driver loads ----------===//
//
// The dialect is that of CUDA 12 (OS ABI 0x33, version 7), which later drivers also take. A file
// holds one kernel and needs no relocation.
//
//===----------------------------------------------------------------------===//

#include "Isa/Binary.h"

#include "llvm/ADT/Twine.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::ELF;

namespace weft::sass {
namespace {

static_assert(std::endian::native == std::endian::little, "structs are written as they are");

constexpr uint32_t cudaVersion = 128, attributesSectionType = SHT_LOPROC;
constexpr uint64_t usesOneBarrierFlag = 1 << 20;
constexpr uint8_t entryPointFlag = 0x10;
constexpr unsigned codeAlignment = 128;

enum SectionIndex : uint16_t {
  Names = 1,
  Symbols,
  Attributes,
  KernelAttributes,
  Constants,
  Code,
  SharedMemory
};
enum SymbolIndex : uint32_t { ConstantsSymbol = 1, CodeSymbol, SharedMemorySymbol, KernelSymbol };

enum class Attribute : uint8_t {
  UsesBlockIdxZ = 0x04,
  ParameterBank = 0x0a,
  FrameSize = 0x11,
  MinStackSize = 0x12,
  Parameter = 0x17,
  ParametersSize = 0x19,
  MaxRegisters = 0x1b,
  ExitOffsets = 0x1c,
  RegisterCount = 0x2f,
  ApiVersion = 0x37,
  LargeParameter = 0x45,
};

template <class T>
void append(std::string &bytes, const T &value) {
  bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
}

class AttributeList {
public:
  void addFlag(Attribute attribute) { addHeader(1, attribute, 0); }
  void addShort(Attribute attribute, uint16_t value) { addHeader(3, attribute, value); }
  void addWords(Attribute attribute, ArrayRef<uint32_t> words) {
    addHeader(4, attribute, 4 * words.size());
    for (uint32_t word : words)
      append(bytes, word);
  }

  std::string bytes;

private:
  void addHeader(uint8_t format, Attribute attribute, uint16_t value) {
    append(bytes, format);
    append(bytes, attribute);
    append(bytes, value);
  }
};

std::string describeResources(const Kernel &kernel) {
  AttributeList list;
  list.addWords(Attribute::RegisterCount, {KernelSymbol, kernel.countRegisters()});
  list.addWords(Attribute::FrameSize, {KernelSymbol, kernel.frameBytes});
  list.addWords(Attribute::MinStackSize, {KernelSymbol, kernel.frameBytes});
  return list.bytes;
}

std::string describeInterface(const Architecture &architecture, const Kernel &kernel) {
  AttributeList list;
  list.addWords(Attribute::ApiVersion, {cudaVersion});
  std::vector<uint32_t> offsets = layOutParameters(kernel.parameterSizesBytes);
  constexpr uint32_t inDefaultBank = 0x1f << 12;
  for (uint32_t index = kernel.parameterSizesBytes.size(); index-- > 0;) {
    uint32_t place = offsets[index] << 16 | index, sizeBytes = kernel.parameterSizesBytes[index];
    if (offsets.back() > Architecture::maxSmallParameterBytes)
      list.addWords(Attribute::LargeParameter, {0, place, sizeBytes});
    else
      list.addWords(Attribute::Parameter, {0, place, sizeBytes << 18 | inDefaultBank});
  }
  if (offsets.back() != 0) {
    list.addShort(Attribute::ParametersSize, offsets.back());
    list.addWords(Attribute::ParameterBank,
                  {ConstantsSymbol, offsets.back() << 16 | architecture.parametersOffset});
  }
  list.addShort(Attribute::MaxRegisters, maxRegisters);

  std::vector<uint32_t> exits;
  bool usesBlockIdxZ = false;
  for (auto [index, instruction] : enumerate(kernel.code)) {
    if (instruction.is("EXIT"))
      exits.push_back(index * instructionBytes);
    usesBlockIdxZ |= instruction.is("S2R") && instruction.operands[1].value == blockIdxRegister + 2;
  }
  // Only debuggers read the exits, and an attribute's size has 16 bits.
  if (!exits.empty() && isUInt<16>(4 * exits.size()))
    list.addWords(Attribute::ExitOffsets, exits);
  if (usesBlockIdxZ && architecture.sm < 90)
    list.addFlag(Attribute::UsesBlockIdxZ);
  return list.bytes;
}

/// Instructions are fetched ahead, so the code ends in a branch to itself and a line of padding.
std::string encodeCode(const InstructionSet &set, const Kernel &kernel) {
  std::string bytes;
  uint32_t index = 0;
  auto add = [&](const Instruction &instruction) {
    append(bytes, encode(set.architecture, instruction, index++));
  };
  for_each(kernel.code, add);
  const Control drain{.stallCycles = 0, .yields = true};
  add({.opcode = &set.get("BRA", 1), .operands = {Operand::immediate(index)}, .control = drain});
  for (size_t end = alignTo(bytes.size(), codeAlignment) + codeAlignment; bytes.size() < end;)
    add({.opcode = &set.get("NOP", 0), .operands = {}, .control = drain});
  return bytes;
}

struct Section {
  uint32_t type;
  uint64_t flags = 0;
  uint32_t link = 0, info = 0;
  uint64_t alignment = 4;
  /// For a section with no contents in the file.
  uint64_t sizeBytes = 0;
};

class ElfWriter {
public:
  uint32_t addName(const Twine &name) {
    uint32_t offset = names.size();
    names += name.str() + '\0';
    return offset;
  }

  /// Sections come in the order of `SectionIndex`, after `Names`.
  void addSection(const Twine &name, const Section &section, StringRef contents) {
    sections.push_back(place(addName(name), section, contents));
  }

  std::string finish(const Architecture &architecture) {
    uint32_t ownName = addName(".shstrtab");
    sections[Names] = place(ownName, {.type = SHT_STRTAB, .alignment = 1}, names);
    file.resize(alignTo(file.size(), 8));
    uint64_t sectionsOffset = file.size();
    for (const Elf64_Shdr &section : sections)
      append(file, section);

    uint64_t segmentsOffset = file.size();
    constexpr uint16_t segmentCount = 5;
    constexpr uint64_t tableBytes = segmentCount * sizeof(Elf64_Phdr);
    for (uint32_t type : {PT_PHDR, PT_LOAD})
      append(file, Elf64_Phdr{type, PF_R, segmentsOffset, 0, 0, tableBytes, tableBytes, 8});
    addSegment(sections[Constants], PF_R);
    addSegment(sections[Code], PF_R | PF_X);
    addSegment(sections[SharedMemory], PF_R | PF_W);

    Elf64_Ehdr header{
        .e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT, ELFOSABI_CUDA, 7},
        .e_type = ET_EXEC,
        .e_machine = EM_CUDA,
        .e_version = cudaVersion,
        .e_entry = 0,
        .e_phoff = segmentsOffset,
        .e_shoff = sectionsOffset,
        .e_flags = architecture.sm << 16 | EF_CUDA_64BIT_ADDRESS | EF_CUDA_TEXMODE_UNIFIED |
                   architecture.sm,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = segmentCount,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = static_cast<uint16_t>(sections.size()),
        .e_shstrndx = Names};
    std::memcpy(file.data(), &header, sizeof header);
    return std::move(file);
  }

private:
  Elf64_Shdr place(uint32_t name, const Section &section, StringRef contents) {
    file.resize(alignTo(file.size(), section.alignment));
    uint64_t offset = file.size();
    file += contents;
    return {name,
            section.type,
            section.flags,
            0,
            offset,
            contents.size() + section.sizeBytes,
            section.link,
            section.info,
            section.alignment,
            section.type == SHT_SYMTAB ? sizeof(Elf64_Sym) : 0};
  }

  void addSegment(const Elf64_Shdr &section, uint32_t flags) {
    uint64_t storedBytes = section.sh_type == SHT_NOBITS ? 0 : section.sh_size;
    append(file,
           Elf64_Phdr{PT_LOAD, flags, section.sh_offset, 0, 0, storedBytes, section.sh_size, 8});
  }

  std::string file = std::string(sizeof(Elf64_Ehdr), '\0');
  std::string names = std::string(1, '\0');
  std::vector<Elf64_Shdr> sections = std::vector<Elf64_Shdr>(Symbols);
};

} // namespace

std::string writeCubin(const InstructionSet &set, const Kernel &kernel) {
  const Architecture &architecture = set.architecture;
  const std::string code = encodeCode(set, kernel);
  const std::string constantsName = ".nv.constant0." + kernel.name,
                    codeName = ".text." + kernel.name, sharedName = ".nv.shared." + kernel.name;
  ElfWriter elf;

  std::string symbols;
  append(symbols, Elf64_Sym{});
  append(symbols, Elf64_Sym{elf.addName(constantsName), STT_SECTION, 0, Constants, 0, 0});
  append(symbols, Elf64_Sym{elf.addName(codeName), STT_SECTION, 0, Code, 0, 0});
  append(symbols, Elf64_Sym{elf.addName(sharedName), STT_SECTION, 0, SharedMemory, 0, 0});
  append(symbols, Elf64_Sym{elf.addName(kernel.name), STB_GLOBAL << 4 | STT_FUNC, entryPointFlag,
                            Code, 0, code.size()});
  elf.addSection(".symtab",
                 {.type = SHT_SYMTAB, .link = Names, .info = KernelSymbol, .alignment = 8},
                 symbols);
  elf.addSection(".nv.info", {.type = attributesSectionType, .link = Symbols},
                 describeResources(kernel));
  elf.addSection(
      ".nv.info." + kernel.name,
      {.type = attributesSectionType, .flags = SHF_INFO_LINK, .link = Symbols, .info = Code},
      describeInterface(architecture, kernel));
  uint32_t bankBytes =
      architecture.parametersOffset + layOutParameters(kernel.parameterSizesBytes).back();
  elf.addSection(constantsName,
                 {.type = SHT_PROGBITS, .flags = SHF_ALLOC | SHF_INFO_LINK, .info = Code},
                 std::string(bankBytes, '\0'));

  bool usesBarrier = any_of(kernel.code, [](const Instruction &instruction) {
    return instruction.opcode->name.starts_with("BAR.");
  });
  elf.addSection(codeName,
                 {.type = SHT_PROGBITS,
                  .flags = SHF_ALLOC | SHF_EXECINSTR | (usesBarrier ? usesOneBarrierFlag : 0),
                  .link = Symbols,
                  .info = (architecture.sm < 90 ? kernel.countRegisters() << 24 : 0) | KernelSymbol,
                  .alignment = codeAlignment},
                 code);
  elf.addSection(sharedName,
                 {.type = SHT_NOBITS,
                  .flags = SHF_WRITE | SHF_ALLOC | SHF_INFO_LINK,
                  .info = Code,
                  .alignment = 16,
                  .sizeBytes = architecture.reservedSharedBytes + kernel.staticSharedBytes},
                 {});
  return elf.finish(architecture);
}

} // namespace weft::sass
