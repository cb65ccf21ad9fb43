//===- Errors.cpp - The API for errors ------------------------------------===//
#include "Core/Error.h"
#include "cuda_runtime_api.h"

#include <algorithm>
#include <utility>

using namespace weft::runtime;

namespace {

struct ErrorText {
  cudaError_t code;
  const char *name, *message;
};

constexpr ErrorText errorTexts[] = {
#define WEFT_ERROR(name, value, message) {name, #name, message},
#include "weft/errors.def"
};

ErrorText describe(cudaError_t error) {
  const auto *found = std::ranges::find(errorTexts, error, &ErrorText::code);
  const char *unknown = "unrecognized error code";
  return found == std::end(errorTexts) ? ErrorText{error, unknown, unknown} : *found;
}

} // namespace

const char *cudaGetErrorName(cudaError_t error) { return describe(error).name; }
const char *cudaGetErrorString(cudaError_t error) { return describe(error).message; }
cudaError_t cudaGetLastError() { return std::exchange(lastError(), cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return lastError(); }
