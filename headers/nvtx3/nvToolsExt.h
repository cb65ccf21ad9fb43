/*===- nvToolsExt.h - Marks for a profiler --------------------------------===*
 *
 * These behave as NVTX does when no tool is attached: they do nothing.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#include <stdint.h>

#define NVTX_NO_PUSH_POP_TRACKING ((int)-2)

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;

enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_REGISTERED = 3 };
enum {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE
};

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
  } payload;
  int32_t messageType;
  union {
    const char *ascii;
    nvtxStringHandle_t registered;
  } message;
} nvtxEventAttributes_t;

#define __WEFT_UNUSED __attribute__((unused))
static __inline__ void nvtxMarkA(__WEFT_UNUSED const char *message) {}
static __inline__ int nvtxRangePushA(__WEFT_UNUSED const char *message) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ nvtxRangeId_t nvtxRangeStartA(__WEFT_UNUSED const char *message) { return 0; }
static __inline__ void nvtxRangeEnd(__WEFT_UNUSED nvtxRangeId_t range) {}

static __inline__ void nvtxMarkEx(__WEFT_UNUSED const nvtxEventAttributes_t *event) {}
static __inline__ int nvtxRangePushEx(__WEFT_UNUSED const nvtxEventAttributes_t *event) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static __inline__ nvtxRangeId_t nvtxRangeStartEx(__WEFT_UNUSED const nvtxEventAttributes_t *event) {
  return 0;
}
static __inline__ void nvtxNameOsThreadA(__WEFT_UNUSED uint32_t thread,
                                         __WEFT_UNUSED const char *name) {}
static __inline__ void nvtxNameCategoryA(__WEFT_UNUSED uint32_t category,
                                         __WEFT_UNUSED const char *name) {}

static __inline__ nvtxDomainHandle_t nvtxDomainCreateA(__WEFT_UNUSED const char *name) { return 0; }
static __inline__ void nvtxDomainDestroy(__WEFT_UNUSED nvtxDomainHandle_t domain) {}
static __inline__ nvtxStringHandle_t
nvtxDomainRegisterStringA(__WEFT_UNUSED nvtxDomainHandle_t domain, __WEFT_UNUSED const char *name) {
  return 0;
}
static __inline__ void nvtxDomainMarkEx(__WEFT_UNUSED nvtxDomainHandle_t domain,
                                        __WEFT_UNUSED const nvtxEventAttributes_t *event) {}
static __inline__ int nvtxDomainRangePushEx(__WEFT_UNUSED nvtxDomainHandle_t domain,
                                            __WEFT_UNUSED const nvtxEventAttributes_t *event) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static __inline__ int nvtxDomainRangePop(__WEFT_UNUSED nvtxDomainHandle_t domain) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static __inline__ nvtxRangeId_t
nvtxDomainRangeStartEx(__WEFT_UNUSED nvtxDomainHandle_t domain,
                       __WEFT_UNUSED const nvtxEventAttributes_t *event) {
  return 0;
}
static __inline__ void nvtxDomainRangeEnd(__WEFT_UNUSED nvtxDomainHandle_t domain,
                                          __WEFT_UNUSED nvtxRangeId_t range) {}

#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
