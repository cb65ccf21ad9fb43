//===- Immortal.h - State that outlives the program's own objects ---------===//
#pragma once

namespace weft::runtime {

/// The process's one `T`. It is never destroyed, because programs call CUDA from the destructors of
/// their own static objects.
template <typename T>
T &immortal() {
  static T *const instance = new T();
  return *instance;
}

} // namespace weft::runtime
