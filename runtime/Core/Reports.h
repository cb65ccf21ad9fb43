//===- Reports.h - Delivering device printf, assert and traps -------------===//
//
// Kernels leave these in their module's data segment (weft/runtime_state.h). Reading it costs a
// copy from the device, so only segments whose kernels have run since the last look are read.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/DataSegment.h"

#include <map>

namespace weft::runtime {

class Reports {
public:
  explicit Reports(Context &context) : context(context) {}

  /// Calls `launch`, which starts a kernel that may write reports to `segment`.
  template <typename Launcher>
  void watch(DataSegment &segment, Launcher launch) {
    std::shared_lock lock(draining);
    launch();
    markWatched(segment);
  }

  /// Waits for the whole device, prints the reports, and poisons the context if a kernel failed.
  void collectAll();
  /// The same, but only if there is something to report already.
  void collectIfAny();
  /// In a forked child, drops the output that the parent will print.
  void leaveToParent();
  bool anyWatched() const { return watching.load(); }

private:
  void markWatched(DataSegment &segment);
  std::vector<DataSegment *> watchedSegments();
  void printOutput(DataSegment &segment);
  void printFailures(DataSegment &segment);
  std::string readString(const char *onDevice);

  Context &context;
  /// Held alone while buffers are emptied, so that no kernel starts to write to one.
  std::shared_mutex draining;
  std::mutex listing;
  std::vector<DataSegment *> watched;
  std::atomic<bool> watching = false;
  /// The strings read during one collection.
  std::map<const char *, std::string> strings;
};

} // namespace weft::runtime
