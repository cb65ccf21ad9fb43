/*===- texture_reference_api.h - The C interface of texture references ----===*
 *
 * CUDA 12 removed these, and much older code still uses them.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#include "../cuda_runtime_api.h"

/* The program may change these at any time, and the next launch sees the change. */
struct textureReference {
  int normalized;
  enum cudaTextureFilterMode filterMode;
  enum cudaTextureAddressMode addressMode[3];
  struct cudaChannelFormatDesc channelDesc;
  int sRGB;
  enum cudaTextureReadMode __readMode;
  int reserved[8];
};

__WEFT_API(cudaBindTexture, size_t *offset, const struct textureReference *reference,
           const void *memory, const struct cudaChannelFormatDesc *format,
           size_t bytes __WEFT_DEFAULT(UINT_MAX));
__WEFT_API(cudaBindTexture2D, size_t *offset, const struct textureReference *reference,
           const void *memory, const struct cudaChannelFormatDesc *format, size_t width,
           size_t height, size_t pitch);
__WEFT_API(cudaBindTextureToArray, const struct textureReference *reference,
           cudaArray_const_t array, const struct cudaChannelFormatDesc *format);
__WEFT_API(cudaUnbindTexture, const struct textureReference *reference);
