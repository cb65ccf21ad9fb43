/*===- device_link.h - The object that a device link makes ----------------===*
 *
 * weftcc compiles a use of these macros. Files built with `-rdc` then share one module, which is
 * registered when the first of their constructors runs.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#include "launch_hooks.h"

/* The layout that Clang gives to the argument of `__cudaRegisterFatBinary`. */
struct __WeftImageWrapper {
  unsigned magic, version;
  const void *image, *precompiled;
};

struct __WeftLinkedModule {
  __WeftLinkedModule(const void *image, const void *precompiled)
      : wrapper{0x466243b1, 1, image, precompiled}, handle(__cudaAddModule(&wrapper)) {}
  ~__WeftLinkedModule() { __cudaRemoveModule(handle); }

  __WeftImageWrapper wrapper;
  void **handle;
};

#define __WEFT_LINKED_IMAGE(bytes, precompiled)                                                    \
  alignas(8) static const char __weftImage[] = bytes;                                              \
  static void **__weftLinkedModule() {                                                             \
    static __WeftLinkedModule module(__weftImage, precompiled);                                    \
    return module.handle;                                                                          \
  }

/* Hidden, since each shared library has a device link of its own. */
#define __WEFT_LINKED_OBJECT(symbol)                                                               \
  extern "C" __attribute__((visibility("hidden"))) void symbol(void (*registerGlobals)(void **)) { \
    registerGlobals(__weftLinkedModule());                                                         \
  }
