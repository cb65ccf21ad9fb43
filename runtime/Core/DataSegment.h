//===- DataSegment.h - A module's variables on one device -----------------===//
#pragma once

#include "Core/Registry.h"

namespace weft::runtime {

class Context;

class DataSegment {
public:
  DataSegment(Context &context, Module &module);

  /// Gives every variable its initial value, and connects those of weft/runtime_state.h.
  void initialise();
  /// Connects empty buffers of the sizes that the context now asks for. No kernel may be running.
  void applyLimits();

  /// Null if the module has no variables.
  char *start() const { return memory; }
  /// The module's `__weft_output` and `__weft_failure`, if it has them.
  char *outputState() const { return output; }
  char *failureState() const { return failure; }
  /// Likewise `__weft_grid_launch` and `__weft_launch_queue`.
  char *gridLaunchState() const { return gridLaunch; }
  char *launchQueueState() const { return launchQueue; }
  bool canReport() const { return output || failure; }

private:
  struct Buffer {
    unsigned char *start = nullptr;
    size_t bytes = 0;
  };

  void resize(Buffer &buffer, size_t bytes);
  char *addressOf(std::string_view symbol) const;

  Context &context;
  Module &module;
  char *memory = nullptr, *output = nullptr, *failure = nullptr;
  char *gridLaunch = nullptr, *launchQueue = nullptr;
  Buffer outputBuffer, queueBuffer;
};

} // namespace weft::runtime
