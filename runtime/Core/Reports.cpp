//===- Reports.cpp - Delivering device printf, assert and traps -----------===//
#include "Core/Reports.h"

#include "Core/Context.h"
#include "Core/Launch.h"
#include "Core/PrintfFormat.h"
#include "weft/runtime_state.h"

#include <algorithm>
#include <cstdio>

namespace weft::runtime {
namespace {

/// All zeros if the module has no such variable.
template <typename State>
State readState(Context &context, const char *onDevice) {
  State state = {};
  if (onDevice)
    context.download(&state, onDevice, sizeof state);
  return state;
}

} // namespace

void Reports::markWatched(DataSegment &segment) {
  std::lock_guard lock(listing);
  if (std::ranges::find(watched, &segment) == watched.end())
    watched.push_back(&segment);
  watching = true;
}

std::vector<DataSegment *> Reports::watchedSegments() {
  std::lock_guard lock(listing);
  return watched;
}

void Reports::collectIfAny() {
  if (!anyWatched())
    return;
  bool any = std::ranges::any_of(watchedSegments(), [&](DataSegment *segment) {
    return readState<__weft_output_state>(context, segment->outputState()).usedBytes ||
           readState<__weft_failure_state>(context, segment->failureState()).trapped;
  });
  if (any)
    collectAll();
}

void Reports::collectAll() {
  // The long wait comes first, while other threads can still launch.
  context.device.synchronize();
  if (!anyWatched())
    return;
  std::lock_guard lock(draining);
  context.device.synchronize();
  for (DataSegment *segment : watchedSegments()) {
    printOutput(*segment);
    printFailures(*segment);
  }
  strings.clear();
  std::lock_guard listLock(listing);
  watched.clear();
  watching = false;
}

void Reports::leaveToParent() {
  for (DataSegment *segment : watchedSegments())
    if (char *state = segment->outputState())
      context.clear(state + offsetof(__weft_output_state, usedBytes),
                    sizeof(__weft_output_state::usedBytes));
}

void Reports::printOutput(DataSegment &segment) {
  auto state = readState<__weft_output_state>(context, segment.outputState());
  if (state.usedBytes == 0)
    return;
  std::string buffer(std::min(state.usedBytes, state.capacityBytes), '\0');
  context.download(buffer.data(), state.buffer, buffer.size());
  auto resolve = [&](const char *onDevice) { return readString(onDevice); };

  std::string text;
  __weft_output_record record{};
  for (std::string_view rest = buffer; rest.size() >= sizeof record;) {
    std::memcpy(&record, rest.data(), sizeof record);
    rest.remove_prefix(sizeof record);
    if (record.argumentBytes > rest.size())
      break;
    text += formatPrintf(readString(record.format), rest.substr(0, record.argumentBytes), resolve);
    rest.remove_prefix(roundUp(record.argumentBytes, sizeof record));
  }
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  if (state.usedBytes > state.capacityBytes)
    report("warning: device printf output was cut short; raise cudaLimitPrintfFifoSize to " +
           std::to_string(state.usedBytes));
  state.usedBytes = 0;
  context.upload(segment.outputState(), &state, sizeof state);
}

void Reports::printFailures(DataSegment &segment) {
  auto state = readState<__weft_failure_state>(context, segment.failureState());
  if (!state.trapped)
    return;
  size_t recorded = std::min<size_t>(state.assertionCount, std::size(state.assertions));
  for (const __weft_failed_assertion &failure : std::span(state.assertions, recorded))
    writeMessages(readString(failure.file) + ":" + std::to_string(failure.line) + ": " +
                  readString(failure.function) + ": block: [" + describeAxes(failure.block) +
                  "], thread: [" + describeAxes(failure.thread) + "] Assertion `" +
                  readString(failure.condition) + "` failed.\n");
  if (readState<__weft_grid_launch_state>(context, segment.gridLaunchState()).wasMisused)
    report("a kernel called grid.sync(), but was not launched with cudaLaunchCooperativeKernel");
  if (state.assertionCount > recorded)
    report(std::to_string(state.assertionCount - recorded) + " more threads failed an assertion");
  context.poison(state.assertionCount ? cudaErrorAssert : cudaErrorLaunchFailure);
  context.clear(segment.failureState(), sizeof state);
  if (segment.gridLaunchState())
    context.clear(segment.gridLaunchState(), sizeof(__weft_grid_launch_state));
}

std::string Reports::readString(const char *onDevice) {
  if (!onDevice)
    return "(null)";
  auto [entry, isNew] = strings.try_emplace(onDevice);
  std::string &text = entry->second;
  if (!isNew)
    return text;
  // A string in local or shared memory ended with its block.
  std::optional<Allocation> allocation = allocations().containing(onDevice);
  if (!allocation)
    return text = "(not in global memory)";
  constexpr size_t stepBytes = 1024;
  for (size_t limit = allocation->bytesFrom(onDevice); text.size() < limit;) {
    size_t known = text.size();
    text.resize(std::min(limit, known + stepBytes));
    context.download(&text[known], onDevice + known, text.size() - known);
    if (size_t end = text.find('\0', known); end != std::string::npos) {
      text.resize(end);
      break;
    }
  }
  return text;
}

} // namespace weft::runtime
