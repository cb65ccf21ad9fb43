//===- Subprocess.h - Child processes that stay out of the program's way --===//
#pragma once

#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

namespace weft::runtime {

/// Starts `command`, with no shell. The child's output goes to `messagesFile` or else stderr, and
/// it holds none of the program's other files. It reads from `input`, if there is one, and keeps
/// its temporary files in `temporaryDirectory`, if that is not empty. On failure, sets `errno`.
std::optional<pid_t> spawn(std::vector<std::string> command, std::optional<int> input = {},
                           const std::string &temporaryDirectory = {},
                           const std::string &messagesFile = {});

struct Ending {
  std::string description;
  /// Whether something outside stopped it, such as Ctrl-C or a shortage of memory, so that the same
  /// work may yet succeed.
  bool wasInterrupted;
};

/// Waits for the child, and says how it ended if it is known to have failed. A program that ignores
/// `SIGCHLD` or reaps children itself takes that knowledge away.
std::optional<Ending> awaitFailure(pid_t child);

} // namespace weft::runtime
