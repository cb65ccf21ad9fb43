//===- memcpy_async.h - Copies that a group makes together ----------------===//
//
// A copy is finished when the call returns, so waiting only synchronises the group.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "../cooperative_groups.h"

#ifdef __CUDA__
namespace __weft {

template <class Element>
struct CopyUnit {
  /// Elements that are copied by the byte need not be whole, but they are aligned.
  using Type = typename AliasingWord<alignof(Element)>::Type;
};
template <>
struct CopyUnit<void> {
  using Type = char;
};

} // namespace __weft

namespace cooperative_groups {

template <class Group, class Element, class Size>
__WEFT_DEVICE void memcpy_async(const Group &group, Element *target, const Element *source,
                                const Size &size) {
  using Unit = typename __weft::CopyUnit<Element>::Type;
  size_t bytes = size, units = bytes / sizeof(Unit);
  for (size_t index = group.thread_rank(); index < units; index += group.size())
    reinterpret_cast<Unit *>(target)[index] = reinterpret_cast<const Unit *>(source)[index];
  for (size_t index = units * sizeof(Unit) + group.thread_rank(); index < bytes;
       index += group.size())
    reinterpret_cast<char *>(target)[index] = reinterpret_cast<const char *>(source)[index];
}

template <class Group, class Element>
__WEFT_DEVICE void memcpy_async(const Group &group, Element *target, size_t targetCount,
                                const Element *source, size_t sourceCount) {
  memcpy_async(group, target, source, min(targetCount, sourceCount) * sizeof(Element));
}

template <class Group>
__WEFT_DEVICE void wait(const Group &group) {
  group.sync();
}

template <unsigned pendingCopies, class Group>
__WEFT_DEVICE void wait_prior(const Group &group) {
  group.sync();
}

} // namespace cooperative_groups
#endif
