//===- Textures.h - Describing textures to device code --------------------===//
#pragma once

#include "weft/texture_state.h"

namespace weft::runtime {

/// These fail as CUDA does on a format or a way of sampling that is not valid.
size_t elementBytesOf(const cudaChannelFormatDesc &format);
__weft_texture_state describeTexture(const cudaResourceDesc &resource, cudaTextureDesc sampling);

/// Passes on what the program has changed in its bound references. One load if it has none.
void refreshTextureReferences();

} // namespace weft::runtime
