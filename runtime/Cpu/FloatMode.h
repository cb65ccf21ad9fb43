//===- FloatMode.h - The floating-point mode that kernels run in ----------===//
#pragma once

#include <cfenv>

namespace weft::runtime {

/// Host code built with -Ofast flushes subnormal numbers to zero, which kernels must not.
class DefaultFloatMode {
public:
  DefaultFloatMode() {
    fegetmode(&hostMode);
    fesetmode(FE_DFL_MODE);
  }
  DefaultFloatMode(const DefaultFloatMode &) = delete;
  ~DefaultFloatMode() { fesetmode(&hostMode); }

private:
  femode_t hostMode{};
};

} // namespace weft::runtime
