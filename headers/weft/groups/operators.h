//===- operators.h - The operators of reductions and scans ----------------===//
#pragma once

#include "../qualifiers.h"

namespace cooperative_groups {

#define __WEFT_OPERATOR(name, result)                                                              \
  template <class Value>                                                                           \
  struct name {                                                                                    \
    __WEFT_DEVICE Value operator()(Value a, Value b) const { return result; }                      \
  };
__WEFT_OPERATOR(plus, a + b)
__WEFT_OPERATOR(less, b < a ? b : a)
__WEFT_OPERATOR(greater, a < b ? b : a)
__WEFT_OPERATOR(bit_and, (a & b))
__WEFT_OPERATOR(bit_or, a | b)
__WEFT_OPERATOR(bit_xor, a ^ b)
#undef __WEFT_OPERATOR

} // namespace cooperative_groups
