//===- Findings.h - Telling the user what the sanitizer has found ---------===//
//
// A report is worded as Clang's are. Each is printed once, however many threads and launches repeat
// it, and any error makes the process exit with status 1. Under an interpreter, each launch keeps
// its own findings instead, and fails with them.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Format/SanitizedKernel.h"

#include <atomic>
#include <mutex>
#include <set>
#include <string>

namespace weft::runtime {

struct FindingLog;

/// A kernel's tables, and its name as its author wrote it.
struct WatchedKernel : SanitizedKernel {
  std::string name;
  FindingLog *log;
};

class Finding {
public:
  enum class Kind : uint8_t { Race, UnwrittenRead, DivergentBarrier, MissingLane };

  /// Whether this is the first time. Ask before making one, which is slow.
  static bool isNew(Kind kind, const WatchedKernel &kernel, uint32_t site, uint32_t otherSite);

  Finding(const WatchedKernel &kernel, uint32_t site, const std::string &problem,
          const SanitizedThread &thread);
  Finding &note(const std::string &message);
  Finding &noteAt(uint32_t site, const std::string &message);

  void report();
  /// For what would have ended the kernel on a GPU. It ends the process, or else stops the log.
  void reportFatal();

private:
  const WatchedKernel &kernel;
  std::string text;
};

struct FindingLog {
  /// The log that prints.
  static FindingLog &ofProcess();

  std::mutex mutex;
  /// By their places in the source, which unrolling and variants repeat.
  std::set<std::tuple<Finding::Kind, std::string_view, std::string_view>> seen;
  unsigned errors = 0;
  /// What any other log would have printed.
  std::string text;
  /// The kernel must not make another access.
  std::atomic<bool> isStopped = false;
};

/// Like `thread (3,0,0)`.
std::string describeThread(const SanitizedThread &thread);
/// Like `atomic update`.
std::string describeAccess(const SanitizedSite &site);
std::string countBytes(uint64_t bytes);

} // namespace weft::runtime
