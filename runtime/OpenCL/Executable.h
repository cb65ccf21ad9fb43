//===- Executable.h - One OpenCL kernel, and how a launch becomes its arguments ===//
#pragma once

#include "OpenCL/Session.h"

namespace weft::runtime::opencl {

/// But for the constructor, the caller holds the session's lock.
class Executable {
public:
  Executable(Session &session, const CompiledKernel &kernel, const OpenClTarget &target);

  /// Lends the host memory that the launch can reach. Returns the target that it needs, if this
  /// kernel cannot serve; otherwise the kernel is ready for `enqueue`.
  std::optional<OpenClTarget> prepare(const Launch &launch, void *globals);
  void enqueue(const Launch &launch);

private:
  /// How an argument's word is passed.
  struct Passing {
    Argument::Form form;
    /// Whether it is a parameter's or the data segment's address, and whether it is passed as one.
    bool isProgramPointer, isSvmPointer;
    /// A value's bytes, or a texel's words.
    uint32_t size;
  };

  bool staysInSvm() const;
  void listArenas();
  cl_int pass(cl_uint index);
  void checkCooperative(uint64_t groups) const;
  [[noreturn]] void explainRefusal(cl_int status, size_t workItems) const;

  Session &session;
  const OpenClTarget target;
  const LaunchPlan plan;
  const std::string name;
  const std::optional<std::array<uint32_t, 3>> workGroup;
  const uint32_t staticSharedBytes;
  const bool followsPointers;
  const Function function;
  std::vector<Passing> passings;
  /// The latest launch's arguments.
  std::vector<uint64_t> words;
  /// Where the arenas start, for a kernel that follows pointers, and as of which generation.
  std::vector<uint64_t> arenaStarts;
  uint64_t generation = 0;
  bool wasLaunched = false;
};

} // namespace weft::runtime::opencl
