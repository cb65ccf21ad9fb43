/*===- nvToolsExt.h - Marks for a profiler --------------------------------===*
 *
 * These behave as NVTX does when no tool is attached: they do nothing.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#include <stdint.h>

#define NVTX_NO_PUSH_POP_TRACKING ((int)-2)

typedef uint64_t nvtxRangeId_t;

#define __WEFT_UNUSED __attribute__((unused))
static __inline__ void nvtxMarkA(__WEFT_UNUSED const char *message) {}
static __inline__ int nvtxRangePushA(__WEFT_UNUSED const char *message) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ nvtxRangeId_t nvtxRangeStartA(__WEFT_UNUSED const char *message) { return 0; }
static __inline__ void nvtxRangeEnd(__WEFT_UNUSED nvtxRangeId_t range) {}

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
