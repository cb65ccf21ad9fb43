//===- Subprocess.cpp - Child processes that stay out of the program's way ===//
#include "Compile/Subprocess.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace weft::runtime {

std::optional<pid_t> spawn(std::vector<std::string> command, std::optional<int> input,
                           const std::string &temporaryDirectory, const std::string &messagesFile) {
  std::vector<char *> arguments(command.size() + 1);
  for (size_t index = 0; index < command.size(); ++index)
    arguments[index] = command[index].data();

  std::string setting = "TMPDIR=" + temporaryDirectory;
  std::vector<char *> environment;
  for (char **variable = environ; variable && *variable; ++variable)
    if (temporaryDirectory.empty() || !std::string_view(*variable).starts_with("TMPDIR="))
      environment.push_back(*variable);
  if (!temporaryDirectory.empty())
    environment.push_back(setting.data());
  environment.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (input)
    posix_spawn_file_actions_adddup2(&files, *input, STDIN_FILENO);
  else
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!messagesFile.empty())
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, messagesFile.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  else if (fcntl(STDERR_FILENO, F_GETFD) != 0) // The program has closed it.
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  // The child waits for children of its own, which it could not if it inherited an ignored SIGCHLD.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGCHLD);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  int error =
      posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = error;
  return error ? std::nullopt : std::optional(child);
}

std::optional<Ending> awaitFailure(pid_t child) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status == 0)
    return std::nullopt;
  if (!WIFSIGNALED(status))
    return Ending{"exit status " + std::to_string(WEXITSTATUS(status)), false};
  const int signal = WTERMSIG(status);
  return Ending{strsignal(signal),
                signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP};
}

} // namespace weft::runtime
