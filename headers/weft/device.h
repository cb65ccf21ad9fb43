//===- device.h - What CUDA device code sees without an include -----------===//
//
// Portable C++11 over the builtins of docs/builtins.md. Every CUDA file parses all of this for the
// host and again for the device, so it stays clear of heavy standard headers.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "atomics.h"
#include "complex_builtins.h"
#include "host_math.h"
#include "integer.h"
#include "math.h"
#include "math_overloads.h"
#include "memory_access.h"
#include "ordered_atomics.h"
#include "packed_integer.h"
#include "rounding.h"
#include "thread.h"
#include "warp.h"

// Clang's wrapper of this header defines `new` and `delete` for the device.
#include <new>
