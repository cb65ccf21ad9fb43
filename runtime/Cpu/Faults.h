//===- Faults.h - Surviving a kernel's bad memory access ------------------===//
#pragma once

namespace weft::runtime {

/// Calls `run(argument)`, and returns false if it was abandoned at a bad access. It must own
/// nothing that needs cleaning up. A fault anywhere else goes to the program's own handler.
bool runCatchingFaults(void (*run)(const void *), const void *argument);

template <typename Body>
bool runCatchingFaults(const Body &body) {
  return runCatchingFaults([](const void *erased) { (*static_cast<const Body *>(erased))(); },
                           &body);
}

/// From inside `run`: abandons it, as a bad access would.
[[noreturn]] void abandonKernel();

} // namespace weft::runtime
