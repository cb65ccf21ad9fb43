//===- Error.cpp - How failures reach the program -------------------------===//
#include "Core/Error.h"

#include <cstdio>
#include <new>

namespace weft::runtime {

void fail(cudaError_t code, std::string message) { throw Failure{code, std::move(message)}; }

void report(const std::string &message) { std::fprintf(stderr, "weft: %s\n", message.c_str()); }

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
