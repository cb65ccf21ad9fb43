//===- Findings.cpp - Telling the user what the sanitizer has found -------===//
#include "Sanitize/Findings.h"

#include "Core/Error.h"
#include "Core/Immortal.h"
#include "Core/Launch.h"

#include <unistd.h>

namespace weft::runtime {
namespace {

/// Runs after the program's own destructors, which may still launch kernels.
__attribute__((destructor)) void exitIfAnyErrors() {
  unsigned errors = FindingLog::ofProcess().errors;
  if (errors == 0)
    return;
  std::fflush(nullptr);
  report("the sanitizer found " + std::to_string(errors) + (errors == 1 ? " error" : " errors"));
  _exit(EXIT_FAILURE);
}

std::string describeIndex(const std::array<uint32_t, 3> &index) {
  return "(" + describeAxes(index) + ")";
}

std::string diagnostic(const WatchedKernel &kernel, uint32_t number, const std::string &message) {
  const SanitizedSite &site = kernel.sites[number];
  return std::string(kernel.text + site.place) + ": " + message + "\n" +
         (kernel.text + site.snippet) + (kernel.text + site.calls);
}

} // namespace

FindingLog &FindingLog::ofProcess() { return immortal<FindingLog>(); }

bool Finding::isNew(Kind kind, const WatchedKernel &kernel, uint32_t site, uint32_t otherSite) {
  // A pair is one finding, whichever came first.
  std::array<std::string_view, 2> places = {kernel.text + kernel.sites[site].place,
                                            kernel.text + kernel.sites[otherSite].place};
  std::lock_guard lock(kernel.log->mutex);
  return kernel.log->seen
      .emplace(kind, std::min(places[0], places[1]), std::max(places[0], places[1]))
      .second;
}

Finding::Finding(const WatchedKernel &kernel, uint32_t site, const std::string &problem,
                 const SanitizedThread &thread)
    : kernel(kernel), text(diagnostic(kernel, site,
                                      "error: " + problem + ", by " + describeThread(thread) +
                                          " of block " + describeIndex(thread.blockIdx))) {}

Finding &Finding::note(const std::string &message) {
  text += "note: " + message + "\n";
  return *this;
}

Finding &Finding::noteAt(uint32_t site, const std::string &message) {
  text += diagnostic(kernel, site, "note: " + message);
  return *this;
}

/// The place for a debugger's breakpoint.
extern "C" __attribute__((visibility("default"), noinline)) void
weft_reportFinding(const char *text) {
  std::fflush(stdout);
  std::fputs(text, stderr);
}

void Finding::report() {
  note("in kernel '" + kernel.name + "'");
  FindingLog &log = *kernel.log;
  std::lock_guard lock(log.mutex);
  ++log.errors;
  if (&log == &FindingLog::ofProcess())
    weft_reportFinding(text.c_str());
  else
    log.text += text;
}

void Finding::reportFatal() {
  // Other blocks are probably about to say the same.
  const bool isFirst = !kernel.log->isStopped.exchange(true);
  if (isFirst)
    report();
  if (isFirst && kernel.log == &FindingLog::ofProcess()) {
    kernel.log->mutex.lock();
    exitIfAnyErrors();
  }
}

std::string describeThread(const SanitizedThread &thread) {
  return "thread " + describeIndex(thread.threadIdx);
}

std::string describeAccess(const SanitizedSite &site) {
  if (site.kind == SanitizedSite::Kind::Update)
    return "atomic update";
  return site.kind == SanitizedSite::Kind::Load ? "read" : "write";
}

std::string countBytes(uint64_t bytes) {
  return std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
}

} // namespace weft::runtime
