//===- Error.h - How failures reach the program ---------------------------===//
//
// Inside the runtime a failure is an exception. Every API function is an `apiCall`, which turns it
// into CUDA's error code.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "driver_types.h"

#include <string>
#include <utility>

namespace weft::runtime {

struct Failure {
  cudaError_t code;
  /// For the user, when the code alone would leave them guessing.
  std::string message;
};

[[noreturn]] void fail(cudaError_t code, std::string message = {});

inline void require(bool condition, cudaError_t code = cudaErrorInvalidValue) {
  if (!condition) [[unlikely]]
    fail(code);
}

inline void check(cudaError_t result) { require(result == cudaSuccess, result); }

/// The object behind one of the program's pointer arguments, which must not be null.
template <typename T>
T &checked(T *pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// Writes one line to stderr.
void report(const std::string &message);

/// Writes whole lines to stderr, unless this thread is capturing them.
void writeMessages(std::string_view text);

/// While it lives, it holds back what this thread would write to stderr. What is not taken by its
/// end is written then.
class MessageCapture {
public:
  MessageCapture();
  MessageCapture(const MessageCapture &) = delete;
  ~MessageCapture();

  static bool isActive();
  std::string take() { return std::exchange(text, {}); }

private:
  friend void writeMessages(std::string_view text);

  MessageCapture *outer;
  std::string text;
};

/// What `cudaGetLastError` returns to this thread.
cudaError_t &lastError();

/// Reports the exception being handled, and makes it this thread's last error.
cudaError_t recordFailure();

/// False in a forked child that cannot go on with its parent's state; see Fork.cpp.
bool isUsableInThisProcess();

/// Lets a forked child know whether a lock may be held. Fails if the runtime is not usable.
struct CallInProgress {
  CallInProgress();
  CallInProgress(const CallInProgress &) = delete;
  ~CallInProgress();
};

template <typename Body>
cudaError_t apiCall(Body body) {
  try {
    const CallInProgress call;
    body();
    return cudaSuccess;
  } catch (...) {
    return recordFailure();
  }
}

} // namespace weft::runtime
