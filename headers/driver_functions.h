/*===- driver_functions.h - Constructors for the runtime API's structs ----===*/
#ifndef __DRIVER_FUNCTIONS_H__
#define __DRIVER_FUNCTIONS_H__

#include "driver_types.h"

__WEFT_HOST_DEVICE struct cudaPitchedPtr make_cudaPitchedPtr(void *data, size_t pitch, size_t xsize,
                                                             size_t ysize) {
  struct cudaPitchedPtr result = {data, pitch, xsize, ysize};
  return result;
}

__WEFT_HOST_DEVICE struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  struct cudaPos result = {x, y, z};
  return result;
}

__WEFT_HOST_DEVICE struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  struct cudaExtent result = {width, height, depth};
  return result;
}

#endif
