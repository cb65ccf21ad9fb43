//===- TritonWorker.h - The Python process that runs Triton ---------------===//
//
// One child (python/weft/triton_worker.py) serves the whole run. A run whose kernels are all cached
// never starts it.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Compile/CompiledKernel.h"
#include "Core/Error.h"

#include <mutex>
#include <sys/types.h>

namespace weft::runtime {

class TritonWorker {
public:
  /// The version of the user's Triton. It is remembered in the cache for as long as the interpreter
  /// and Triton's files stay the same. Fails, saying how to install Triton, if there is none.
  std::string version();

  /// Returns at once, so that Python imports Triton while the caller does other work.
  void start();

  /// Compiles `ttir`, whose manifest is beside it, to `output`. Returns the metadata as text.
  std::string compile(const std::filesystem::path &ttir, const std::string &target,
                      const std::filesystem::path &output);

  /// In a forked child, forgets the parent's Python.
  void leaveToParent();

private:
  std::string ask(const std::string &request);
  void awaitGreeting();
  std::string readLine();
  /// Ends the conversation, so that the next request starts a new child, and fails.
  [[noreturn]] void abandon(cudaError_t code, const std::string &problem);

  std::recursive_mutex mutex;
  std::optional<pid_t> child;
  int channel = -1;
  bool greeted = false;
  /// Whether something outside stopped the last child.
  bool wasInterrupted = false;
  std::string knownVersion;
};

TritonWorker &tritonWorker();

TritonMetadata parseTritonMetadata(std::string_view text);

} // namespace weft::runtime
