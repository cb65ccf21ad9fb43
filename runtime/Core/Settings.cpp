//===- Settings.cpp - The environment variables that steer the runtime ----===//
#include "Core/Settings.h"

#include "Compile/Cache.h"
#include "Core/Error.h"
#include "Core/Guest.h"
#include "Core/Registry.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <sched.h>
#include <thread>

namespace weft::runtime {
namespace {

constexpr unsigned maxThreads = 4096;

[[noreturn]] void reject(const char *name, const std::string &expected) {
  fail(cudaErrorInitializationError,
       std::string(name) + " is '" + environmentVariable(name) + "'; expected " + expected);
}

unsigned readNumber(const char *name, unsigned least, unsigned most, unsigned unset) {
  std::string text = environmentVariable(name);
  if (text.empty())
    return unset;
  unsigned value = 0;
  const char *end = text.data() + text.size();
  auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end || value < least || value > most)
    reject(name, "a number from " + std::to_string(least) + " to " + std::to_string(most));
  return value;
}

bool readSwitch(const char *name, bool unset) { return readNumber(name, 0, 1, unset) == 1; }

bool readWord(const char *name, const std::string &word) {
  std::string text = environmentVariable(name);
  if (!text.empty() && text != word)
    reject(name, "'" + word + "' or nothing");
  return !text.empty();
}

Settings::Backend readBackend() {
  std::string name = environmentVariable("WEFT_BACKEND");
  if (name.empty())
    return Settings::Backend::Automatic;
  if (name == "cpu")
    return Settings::Backend::Cpu;
  if (name == "triton")
    return Settings::Backend::Triton;
  if (name == "opencl")
    return Settings::Backend::OpenCl;
  if (name == "sass")
    return Settings::Backend::Sass;
  reject("WEFT_BACKEND",
         "'cpu', 'triton', 'opencl' or 'sass', the back ends that this version has");
}

unsigned allowedProcessors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return std::thread::hardware_concurrency(); // There are more than a `cpu_set_t` can hold.
  return CPU_COUNT(&allowed);
}

/// A container may see every processor and have the time of a few, which idle threads would spin
/// away.
unsigned usableProcessors() {
  uint64_t quota = 0, period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period))
    return allowedProcessors();
  return std::min<uint64_t>(allowedProcessors(), (quota + period - 1) / period);
}

} // namespace

std::string environmentVariable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

Settings::Settings()
    : backend(readBackend()), optimise(readSwitch("WEFT_OPT", true)),
      check(readSwitch("WEFT_CHECK", false)), log(readSwitch("WEFT_LOG", false)),
      tune(readSwitch("WEFT_TUNE", false)), usesTuning(readSwitch("WEFT_TUNE", true)),
      threads(readNumber("WEFT_NUM_THREADS", 1, maxThreads, usableProcessors())),
      cpuDevices(readNumber("WEFT_CPU_DEVICES", 1, maxDevices, 1)),
      cacheDirectory(environmentVariable("WEFT_CACHE_DIR")),
      cacheMebibytes(readNumber("WEFT_CACHE_MIB", 1, 1 << 30, Cache::defaultLimitBytes >> 20)),
      python(environmentVariable("WEFT_PYTHON")), device(environmentVariable("WEFT_DEVICE")),
      usesFineSvm(readSwitch("WEFT_OPENCL_SVM", true)),
      usesCoarseSvm(readSwitch("WEFT_OPENCL_SVM", false)),
      schedule(environmentVariable("WEFT_SASS_SCHEDULE")),
      isPortable(readWord("WEFT_TARGET", "portable")),
      emitsPython(readWord("WEFT_EMIT", "triton-py")) {
  if (python.empty())
    python = guest().python;
  if (!check)
    return;
  if (backend != Backend::Automatic && backend != Backend::Cpu)
    fail(cudaErrorInitializationError, "WEFT_CHECK=1 runs on the CPU, but WEFT_BACKEND is '" +
                                           environmentVariable("WEFT_BACKEND") + "'");
  backend = Backend::Cpu;
  threads = 1;
}

const Settings &settings() { return immortal<Settings>(); }

} // namespace weft::runtime
