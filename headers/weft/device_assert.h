/*===- device_assert.h - Traps and assertions in a kernel -----------------===*
 *
 * Plain CUDA over a variable that the runtime reads back. The compiler rewrites `llvm.trap` into a
 * call to `__weft_trap`, so that is always emitted.
 *
 *===----------------------------------------------------------------------===*/
#pragma once
#pragma clang system_header

#include "qualifiers.h"
#include "runtime_state.h"

extern "C" {

inline __device__ __weft_failure_state __weft_failure;

__WEFT_DEVICE __attribute__((used)) void __weft_trap() { __weft_failure.trapped = 1; }
}

/* What the C library's `assert` calls. */
__WEFT_DEVICE __attribute__((noreturn)) void __assert_fail(const char *condition, const char *file,
                                                           unsigned line, const char *function) {
  const unsigned index = __atomic_fetch_add(&__weft_failure.assertionCount, 1U, __ATOMIC_RELAXED);
  if (index < sizeof __weft_failure.assertions / sizeof(__weft_failed_assertion)) {
    __weft_failed_assertion &failure = __weft_failure.assertions[index];
    failure.condition = condition;
    failure.file = file;
    failure.function = function;
    failure.line = line;
    failure.block[0] = __nvvm_read_ptx_sreg_ctaid_x();
    failure.block[1] = __nvvm_read_ptx_sreg_ctaid_y();
    failure.block[2] = __nvvm_read_ptx_sreg_ctaid_z();
    failure.thread[0] = __nvvm_read_ptx_sreg_tid_x();
    failure.thread[1] = __nvvm_read_ptx_sreg_tid_y();
    failure.thread[2] = __nvvm_read_ptx_sreg_tid_z();
  }
  __builtin_trap();
}
