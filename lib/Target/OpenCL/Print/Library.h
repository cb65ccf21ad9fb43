//===- Library.h - The helpers that a translated file carries -------------===//
#pragma once

#include "weft/Format/OpenClTarget.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"

namespace weft::opencl {

/// Collects the sections of Library.cl that a kernel uses, each after those that it uses.
class Library {
public:
  explicit Library(const OpenClTarget &device) : device(device) {}

  /// Whether there is a section of this name for the device.
  bool has(llvm::StringRef name) const { return !find(name).empty(); }

  /// Adds the section `name`, and returns that name.
  std::string use(const llvm::Twine &name);

  /// Adds a copy of the section `pattern` in which `$0` is `name`, and `$1` and so on are the
  /// `arguments`. Returns `name`.
  std::string instantiate(llvm::StringRef pattern, const llvm::Twine &name,
                          llvm::ArrayRef<std::string> arguments);

  const std::string &getText() const { return text; }

private:
  llvm::StringRef find(llvm::StringRef name) const;

  OpenClTarget device;
  llvm::StringSet<> used;
  std::string text;
};

} // namespace weft::opencl
