//===- Architecture.cpp - How the GPU generations differ ------------------===//
//
// No latency is below the stall count that ptxas leaves between such a pair of instructions.
// Nor is any of sm_90 below what `python3 -m scripts.harness sass-latencies` measures on an H100.
//
//===----------------------------------------------------------------------===//

#include "Isa/Architecture.h"

namespace weft::sass {
namespace {

// clang-format off
constexpr Architecture architectures[] = {
  // sm  params descr. threads shared   reserved constant fp64   clears  suffixes                           latencies
    {70, 0x160, 0,     2048, 96 << 10,      0,     true,    true,  true,  ".SYS", ".CONSTANT.SYS", ".STRONG.CTA", {6, 6, 8, 8, 13, 15, 13, 25, 0,  0}},
    {75, 0x160, 0,     1024, 64 << 10,      0,     true,    true,  true,  ".SYS", ".CONSTANT.SYS", ".STRONG.CTA", {6, 6, 8, 8, 13, 15, 13, 25, 12, 12}},
    {80, 0x160, 0x118, 2048, 164 << 10,     0,     true,    true,  false, "",     ".CONSTANT",     ".STRONG.SM",  {4, 5, 6, 6, 8,  12, 13, 24, 12, 12}},
    {86, 0x160, 0x118, 1536, 100 << 10,     0,     true,    true,  false, "",     ".CONSTANT",     ".STRONG.SM",  {4, 5, 6, 6, 8,  12, 13, 24, 12, 12}},
    {89, 0x160, 0x118, 1536, 100 << 10,     0,     true,    true,  false, "",     ".CONSTANT",     ".STRONG.SM",  {4, 5, 6, 6, 8,  12, 13, 24, 12, 12}},
    {90, 0x210, 0x208, 2048, 228 << 10,     0x400, false,   false, false, "",     ".CONSTANT",     ".STRONG.SM",  {4, 5, 5, 6, 8,  10, 13, 24, 12, 2}},
};
// clang-format on

} // namespace

const Architecture *findArchitecture(unsigned sm) {
  for (const Architecture &architecture : architectures)
    if (architecture.sm == sm)
      return &architecture;
  return nullptr;
}

} // namespace weft::sass
