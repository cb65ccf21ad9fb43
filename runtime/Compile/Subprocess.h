//===- Subprocess.h - Child processes that stay out of the program's way --===//
#pragma once

#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

namespace weft::runtime {

/// Starts `command`, with no shell. The child's output goes to stderr, and it holds none of the
/// program's other files. It reads from `input`, if there is one. On failure, sets `errno`.
std::optional<pid_t> spawn(std::vector<std::string> command, std::optional<int> input = {});

/// Waits for the child, and says how it ended if it is known to have failed. A program that ignores
/// `SIGCHLD` or reaps children itself takes that knowledge away.
std::optional<std::string> awaitFailure(pid_t child);

} // namespace weft::runtime
