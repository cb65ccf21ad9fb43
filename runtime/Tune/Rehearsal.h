//===- Rehearsal.h - A launch that the program cannot observe -------------===//
//
// The kernel's pointers are aimed at copies of all the memory that it may write. The originals are
// only read, in the launch's stream, so other streams and threads may go on using them.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/Kernel.h"

namespace weft::runtime {

class Rehearsal {
public:
  /// Fails, with the reason, if the launch cannot be rehearsed.
  Rehearsal(Kernel &kernel, const Manifest &manifest, const Launch &real);

  /// Runs `program` on fresh copies, waits for it, and returns its time in milliseconds.
  float run(Program &program);
  /// A digest of what the last run left in the copies.
  std::string digestResults();

private:
  template <typename Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

  struct Duplicate {
    Allocation original;
    Owned<char *> copy;
    /// Whether it is one of `Launch::arrays`, and not the runtime's allocation.
    bool isCallers;
  };

  void duplicate(const void *pointer);
  /// The same place in a copy, or else `pointer`.
  char *redirect(char *pointer) const;
  Owned<cudaEvent_t> createEvent();

  Context &context;
  std::vector<Duplicate> duplicates;
  std::vector<std::string> parameters;
  std::vector<void *> parameterAddresses;
  Launch launch;
  char *globals;
  Owned<cudaEvent_t> start, end;
};

} // namespace weft::runtime
