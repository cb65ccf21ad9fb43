//===- Handles.h - Handles that a back end invents ------------------------===//
#pragma once

#include "Core/Error.h"

#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace weft::runtime {

/// Live handles and what they stand for. A handle is never reused.
template <typename Handle, typename State>
class Handles {
public:
  Handle create(State state) {
    std::lock_guard lock(mutex);
    auto handle = reinterpret_cast<Handle>(lastHandle += 16);
    states.emplace(handle, std::move(state));
    return handle;
  }
  State get(Handle handle) {
    std::shared_lock lock(mutex);
    return find(handle)->second;
  }
  void set(Handle handle, State state) {
    std::lock_guard lock(mutex);
    find(handle)->second = std::move(state);
  }
  void destroy(Handle handle) {
    std::lock_guard lock(mutex);
    states.erase(find(handle));
  }

private:
  auto find(Handle handle) {
    auto found = states.find(handle);
    require(found != states.end(), cudaErrorInvalidResourceHandle);
    return found;
  }

  std::shared_mutex mutex;
  std::unordered_map<Handle, State> states;
  uintptr_t lastHandle = 0;
};

} // namespace weft::runtime
