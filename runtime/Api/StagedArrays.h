//===- StagedArrays.h - An interpreter's arrays, on a device that needs copies //
#pragma once

#include "Core/Context.h"

namespace weft::runtime {

/// Holds the copies for one launch.
class StagedArrays {
public:
  explicit StagedArrays(Context &context) : context(context) {}
  StagedArrays(const StagedArrays &) = delete;
  ~StagedArrays();

  /// Copies the arrays to the device, and points the launch's parameters at the copies.
  void upload(std::span<const __weft_extent> arrays);
  /// Brings back those that are not const.
  void download();

private:
  struct Written {
    char *onHost;
    const char *onDevice;
    size_t bytes;
  };

  Context &context;
  std::vector<void *> allocated;
  std::vector<Written> written;
};

} // namespace weft::runtime
