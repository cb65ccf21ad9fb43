//===- Fork.cpp - What is left of the runtime in a forked child -----------===//
//
// A child has only the thread that forked. CUDA fails every call there once it has started. The CPU
// back end can go on, unless another thread was inside the runtime and may have held a lock. In
// every other case calls fail at once, and touch nothing.
//
//===----------------------------------------------------------------------===//
#include "Compile/TritonWorker.h"
#include "Core/Context.h"
#include "Core/Guest.h"

#include <pthread.h>
#include <utility>

namespace weft::runtime {
namespace {

std::atomic<unsigned> callsInProgress = 0;
/// Null unless this is a child that cannot use the runtime.
const char *unusableBecause = nullptr;

void afterForkInChild() {
  if (callsInProgress != 0)
    unusableBecause = "it was forked during a CUDA call";
  if (unusableBecause)
    return;
  tritonWorker().leaveToParent();
  if (Context *host = guest().hostContext)
    host->device.continueAfterFork();
  for (const std::unique_ptr<Context> &context : Context::started()) {
    if (context->device.continueAfterFork())
      context->reports.leaveToParent();
    else
      unusableBecause = "it was forked after the driver had started";
  }
}

[[maybe_unused]] const int registered = pthread_atfork(nullptr, nullptr, afterForkInChild);

} // namespace

bool isUsableInThisProcess() { return !unusableBecause; }

CallInProgress::CallInProgress() {
  if (unusableBecause) [[unlikely]] {
    static std::atomic_flag hasExplained;
    fail(cudaErrorInitializationError,
         hasExplained.test_and_set()
             ? ""
             : std::string("this process cannot use CUDA, because ") + unusableBecause +
                   "; fork before the first CUDA call, or start a new program");
  }
  ++callsInProgress;
}

CallInProgress::~CallInProgress() { --callsInProgress; }

} // namespace weft::runtime
