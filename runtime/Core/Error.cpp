//===- Error.cpp - How failures reach the program -------------------------===//
#include "Core/Error.h"

#include <cstdio>
#include <new>

namespace weft::runtime {

void fail(cudaError_t code, std::string message) { throw Failure{code, std::move(message)}; }

void report(const std::string &message) { writeMessages("weft: " + message + "\n"); }

static thread_local MessageCapture *capture = nullptr;

void writeMessages(std::string_view text) {
  if (capture)
    capture->text += text;
  else
    std::fwrite(text.data(), 1, text.size(), stderr);
}

MessageCapture::MessageCapture() : outer(std::exchange(capture, this)) {}

MessageCapture::~MessageCapture() {
  capture = outer;
  if (!text.empty())
    writeMessages(text);
}

bool MessageCapture::isActive() { return capture != nullptr; }

cudaError_t &lastError() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t recordFailure() {
  try {
    throw;
  } catch (const Failure &failure) {
    if (!failure.message.empty())
      report("error: " + failure.message);
    return lastError() = failure.code;
  } catch (const std::bad_alloc &) {
    return lastError() = cudaErrorMemoryAllocation;
  } catch (const std::exception &problem) {
    report(std::string("error: ") + problem.what());
    return lastError() = cudaErrorOperatingSystem;
  }
}

} // namespace weft::runtime
