//===- driver.cpp - Run a generated program's cases -----------------------===//
//
//   program SECONDS digest|values straight|shaken CASE...
//
// prints a line for each case, with a digest of each buffer and a `!` if its guards have changed,
// and gives up on one that takes more than SECONDS. `values` puts the elements before each digest.
// `shaken` is for the oracle: the guards hold other bytes and threads run in reverse, which changes
// no result of a kernel that stays in bounds and has no race.
//
//===----------------------------------------------------------------------===//

#include "driver.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>
#include <unistd.h>
#include <vector>

bool isShaken = false;

namespace {

constexpr size_t guardBytes = 256;
constexpr size_t poolBytes = size_t{16} << 20;

struct Buffer {
  /// Where the first guard starts.
  char *start;
  size_t leadBytes, count, elementBytes;
  int flags;

  size_t getTotalBytes() const { return leadBytes + count * elementBytes + guardBytes; }
};

std::vector<Buffer> buffers;
std::vector<char> staging;
char *pool = nullptr;
size_t usedPoolBytes = 0;

std::map<int, void (*)()> &getCases() {
  static std::map<int, void (*)()> cases;
  return cases;
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

char getGuard() { return isShaken ? 0x35 : 0x4b; }

uint64_t mix(uint64_t bits) {
  bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
  return (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
}

template <class To, class From>
To reinterpret(From from) {
  To to = {};
  std::memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

uint64_t makeElement(const Buffer &buffer, uint64_t random, int low, int high) {
  if (buffer.flags & AnyBits)
    return random % 8 ? mix(random) : (random >> 32) % 5 - 2;
  int64_t number = low + int64_t((random >> 32) * (high - low + 1) >> 32);
  if (!(buffer.flags & Float))
    return number;
  unsigned scale = buffer.flags & Scaled ? (random >> 20) % 8 * (buffer.elementBytes - 1) : 0;
  double value = double(number) / double(uint64_t{1} << scale);
  if (buffer.elementBytes == 8)
    return reinterpret<uint64_t>(value);
  uint32_t bits = reinterpret<uint32_t>(float(value));
  if (buffer.elementBytes == 4 || number == 0)
    return bits;
  return (bits >> 16 & 0x8000) | ((bits & 0x7fffffff) - (112 << 23)) >> 13;
}

/// CUDA defines neither the bits of a NaN nor which zero is the greater.
template <class Real>
uint64_t canonicalize(uint64_t bits) {
  Real value = reinterpret<Real>(bits);
  return value != value ? ~uint64_t{0} : value == 0 ? 0 : bits;
}

/// Calls `visit` with a zero of the unsigned type that is as wide as an element.
template <class Visit>
void withElementType(const Buffer &buffer, Visit visit) {
  switch (buffer.elementBytes) {
  case 1:
    return visit(uint8_t{});
  case 2:
    return visit(uint16_t{});
  case 4:
    return visit(uint32_t{});
  default:
    return visit(uint64_t{});
  }
}

void report(const Buffer &buffer, bool showsValues) {
  staging.resize(buffer.getTotalBytes());
  check(cudaMemcpy(staging.data(), buffer.start, staging.size(), cudaMemcpyDeviceToHost));
  uint64_t digest = 0;
  std::printf(" ");
  withElementType(buffer, [&](auto zero) {
    const auto *elements = reinterpret_cast<decltype(zero) *>(&staging[buffer.leadBytes]);
    for (size_t index = 0; index < buffer.count; ++index) {
      uint64_t bits = elements[index];
      if (buffer.flags & Float && sizeof zero >= 4)
        bits = sizeof zero == 4 ? canonicalize<float>(bits) : canonicalize<double>(bits);
      digest += mix(mix(bits) + (buffer.flags & Unordered ? 0 : index));
      if (showsValues)
        std::printf("%lx,", bits);
    }
  });
  bool overruns = false;
  for (size_t index = 0; index < guardBytes; ++index)
    overruns |= staging[index] != getGuard() || staging.rbegin()[index] != getGuard();
  std::printf("%lx%s", digest, overruns ? "!" : "");
}

} // namespace

void *allocate(size_t count, size_t elementBytes, int flags, int low, int high) {
  Buffer buffer = {pool + usedPoolBytes, guardBytes + (flags & Skewed ? elementBytes : 0), count,
                   elementBytes, flags};
  size_t totalBytes = buffer.getTotalBytes();
  if (flags & Pooled && usedPoolBytes + totalBytes <= poolBytes) {
    usedPoolBytes += (totalBytes + 255) / 256 * 256;
  } else {
    buffer.flags &= ~Pooled;
    check(cudaMalloc(reinterpret_cast<void **>(&buffer.start), totalBytes));
  }
  staging.assign(totalBytes, getGuard());
  withElementType(buffer, [&](auto zero) {
    auto *elements = reinterpret_cast<decltype(zero) *>(&staging[buffer.leadBytes]);
    for (size_t index = 0; index < count; ++index)
      elements[index] = makeElement(buffer, mix(index * 64 + buffers.size() + 1), low, high);
  });
  check(cudaMemcpy(buffer.start, staging.data(), totalBytes, cudaMemcpyHostToDevice));
  buffers.push_back(buffer);
  return buffer.start + buffer.leadBytes;
}

int addCase(int number, void (*run)()) {
  getCases()[number] = run;
  return number;
}

int main(int argc, char **argv) {
  if (argc < 5) {
    std::fprintf(stderr, "usage: %s SECONDS digest|values straight|shaken CASE...\n", argv[0]);
    return 2;
  }
  std::string_view mode = argv[2];
  isShaken = argv[3] == std::string_view("shaken");
  check(cudaMalloc(reinterpret_cast<void **>(&pool), poolBytes));
  for (int index = 4; index < argc; ++index) {
    alarm(std::atoi(argv[1]));
    getCases().at(std::atoi(argv[index]))();
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    std::printf("%s", argv[index]);
    for (const Buffer &buffer : buffers) {
      report(buffer, mode == "values");
      if (!(buffer.flags & Pooled))
        check(cudaFree(buffer.start));
    }
    std::printf("\n");
    std::fflush(stdout);
    buffers.clear();
    usedPoolBytes = 0;
  }
}
