//===- complex_builtins.h - Complex products and quotients ---------------===//
//
// std::complex reaches these. Clang's own definitions ask for two libdevice functions by name.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "math.h"

#define __nv_scalbn scalbn
#define __nv_scalbnf scalbnf
#define __nv_logb logb
#define __nv_logbf logbf
#include <__clang_cuda_complex_builtins.h>
#undef __nv_scalbn
#undef __nv_scalbnf
#undef __nv_logb
#undef __nv_logbf
