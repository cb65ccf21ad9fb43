//===- TritonWorker.cpp - The Python process that runs Triton -------------===//
#include "Compile/TritonWorker.h"

#include "Compile/Cache.h"
#include "Compile/Digest.h"
#include "Compile/Files.h"
#include "Compile/Subprocess.h"
#include "Core/Immortal.h"
#include "Core/Settings.h"

#include <nlohmann/json.hpp>

#include <cstring>
#include <sys/socket.h>
#include <unistd.h>

namespace fs = std::filesystem;
using nlohmann::json;

namespace weft::runtime {
namespace {

constexpr const char *workerScript = "share/weft/triton_worker.py";

std::string howToInstall(const std::string &problem) {
  const std::string &python = settings().python;
  return "the Triton back end needs Python with Triton 3.6 to 3.9, but '" + python + "' " +
         problem + "\n  install it with: " + python + " -m pip install 'triton>=3.6,<3.10'" +
         "\n  or set WEFT_PYTHON to a Python that has it";
}

/// The name of the entry that remembers which Triton this environment leads to.
std::string installationEntry() {
  std::string selectors;
  for (const char *name : {"PATH", "PYTHONHOME", "PYTHONPATH", "PYENV_VERSION"})
    selectors += environmentVariable(name) + '\0';
  const std::string &python = settings().python;
  return digestOf({python, fileStamp(python), selectors, fileStamp(installedFile(workerScript))}) +
         ".triton";
}

enum InstallationSection : uint8_t { Version, TritonFile, TritonFileStamp };

} // namespace

std::string TritonWorker::version() {
  std::lock_guard lock(mutex);
  if (!knownVersion.empty())
    return knownVersion;
  std::optional<Cache::Sections> known = kernelCache().find(installationEntry());
  if (known && fileStamp(known->at(TritonFile)) == known->at(TritonFileStamp))
    knownVersion = known->at(Version);
  else
    awaitGreeting();
  return knownVersion;
}

void TritonWorker::start() {
  std::lock_guard lock(mutex);
  if (child)
    return;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail(cudaErrorOperatingSystem, std::string("cannot create a socket: ") + std::strerror(errno));
  channel = ends[0];
  child = spawn({settings().python, "-X", "utf8", installedFile(workerScript)}, ends[1]);
  std::string problem = std::strerror(errno);
  close(ends[1]);
  if (!child)
    abandon(cudaErrorInitializationError, howToInstall("cannot be run: " + problem));
}

void TritonWorker::abandon(cudaError_t code, const std::string &problem) {
  close(channel);
  std::optional<Ending> ending = child ? awaitFailure(*child) : std::nullopt;
  child.reset();
  greeted = false;
  wasInterrupted = ending && ending->wasInterrupted;
  fail(code, problem + (ending ? "\n  Python ended with: " + ending->description : ""));
}

void TritonWorker::leaveToParent() {
  if (child)
    close(channel);
  child.reset();
  greeted = false;
}

std::string TritonWorker::readLine() {
  // The child sends one line and then waits, so nothing follows the newline.
  std::string line;
  std::array<char, 4096> buffer{};
  while (!line.ends_with('\n')) {
    ssize_t count = TEMP_FAILURE_RETRY(read(channel, buffer.data(), buffer.size()));
    if (count <= 0 && greeted)
      abandon(cudaErrorNoKernelImageForDevice, "Triton crashed");
    if (count <= 0)
      abandon(cudaErrorInitializationError, howToInstall("stopped without an answer"));
    line.append(buffer.data(), count);
  }
  return line;
}

void TritonWorker::awaitGreeting() {
  if (greeted)
    return;
  start();
  json greeting = json::parse(readLine());
  if (greeting.contains("error"))
    abandon(cudaErrorInitializationError,
            howToInstall("says: " + greeting["error"].get<std::string>()));
  greeted = true;
  knownVersion = greeting.at("version");
  std::string file = greeting.at("file");
  kernelCache().store(installationEntry(), {knownVersion, file, fileStamp(file)});
}

std::string TritonWorker::ask(const std::string &request) {
  awaitGreeting();
  // If the child has gone, the read says so.
  TEMP_FAILURE_RETRY(send(channel, request.data(), request.size(), MSG_NOSIGNAL));
  return readLine();
}

std::string TritonWorker::compile(const fs::path &ttir, const std::string &target,
                                  const fs::path &output) {
  std::lock_guard lock(mutex);
  std::string request =
      json{{"ttir", ttir.string()}, {"target", target}, {"output", output.string()}}.dump() + "\n";
  std::string reply;
  try {
    reply = ask(request);
  } catch (const Failure &) {
    if (!wasInterrupted)
      throw;
    reply = ask(request);
  }
  if (json parsed = json::parse(reply); parsed.contains("error"))
    fail(cudaErrorNoKernelImageForDevice, "Triton says: " + parsed["error"].get<std::string>());
  return reply;
}

TritonWorker &tritonWorker() { return immortal<TritonWorker>(); }

TritonMetadata parseTritonMetadata(std::string_view text) {
  json parsed = json::parse(text);
  return {parsed.at("entry"), parsed.at("threads"), parsed.at("shared_bytes"),
          parsed.at("hidden_scratch_bytes")};
}

} // namespace weft::runtime
