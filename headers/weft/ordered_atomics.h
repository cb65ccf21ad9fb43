//===- ordered_atomics.h - nvcc's `__nv_atomic_*` builtins ----------------===//
//
// They are GCC's with a scope added. Each has the widest scope here, which is never wrong.
//
//===----------------------------------------------------------------------===//
#pragma once

enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

// The order must be a constant, so these are macros. The scope may be left out.
#define __nv_atomic_load(address, result, order, ...) __atomic_load(address, result, order)
#define __nv_atomic_load_n(address, order, ...) __atomic_load_n(address, order)
#define __nv_atomic_store(address, value, order, ...) __atomic_store(address, value, order)
#define __nv_atomic_store_n(address, value, order, ...) __atomic_store_n(address, value, order)
#define __nv_atomic_exchange(address, value, result, order, ...)                                   \
  __atomic_exchange(address, value, result, order)
#define __nv_atomic_exchange_n(address, value, order, ...)                                         \
  __atomic_exchange_n(address, value, order)
#define __nv_atomic_compare_exchange(address, expected, value, weak, order, failureOrder, ...)     \
  __atomic_compare_exchange(address, expected, value, weak, order, failureOrder)
#define __nv_atomic_compare_exchange_n(address, expected, value, weak, order, failureOrder, ...)   \
  __atomic_compare_exchange_n(address, expected, value, weak, order, failureOrder)
#define __nv_atomic_thread_fence(order, ...) __atomic_thread_fence(order)
#define __nv_atomic_fetch_add(address, value, order, ...) __atomic_fetch_add(address, value, order)
#define __nv_atomic_add(...) ((void)__nv_atomic_fetch_add(__VA_ARGS__))
#define __nv_atomic_fetch_sub(address, value, order, ...) __atomic_fetch_sub(address, value, order)
#define __nv_atomic_sub(...) ((void)__nv_atomic_fetch_sub(__VA_ARGS__))
#define __nv_atomic_fetch_and(address, value, order, ...) __atomic_fetch_and(address, value, order)
#define __nv_atomic_and(...) ((void)__nv_atomic_fetch_and(__VA_ARGS__))
#define __nv_atomic_fetch_or(address, value, order, ...) __atomic_fetch_or(address, value, order)
#define __nv_atomic_or(...) ((void)__nv_atomic_fetch_or(__VA_ARGS__))
#define __nv_atomic_fetch_xor(address, value, order, ...) __atomic_fetch_xor(address, value, order)
#define __nv_atomic_xor(...) ((void)__nv_atomic_fetch_xor(__VA_ARGS__))
#define __nv_atomic_fetch_min(address, value, order, ...) __atomic_fetch_min(address, value, order)
#define __nv_atomic_min(...) ((void)__nv_atomic_fetch_min(__VA_ARGS__))
#define __nv_atomic_fetch_max(address, value, order, ...) __atomic_fetch_max(address, value, order)
#define __nv_atomic_max(...) ((void)__nv_atomic_fetch_max(__VA_ARGS__))
