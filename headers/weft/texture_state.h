/*===- texture_state.h - What a texture or surface object points to -------===*
 *
 * The runtime writes one of these to device memory, and the fetch functions read it. Built programs
 * depend on the layout.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#include "../texture_types.h"

struct __weft_texture_state {
  char *data;
  size_t rowPitch, slicePitch;
  /* In elements. An axis that the resource does not have is 1 long, and layers lie along z. */
  int size[3];
  int channels, channelBytes;
  enum cudaChannelFormatKind kind;
  enum cudaTextureAddressMode addressMode[3];
  int normalizedCoordinates, linearFilter;
  float borderColor[4];
};
