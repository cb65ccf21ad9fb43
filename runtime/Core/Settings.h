//===- Settings.h - The environment variables that steer the runtime ------===//
#pragma once

#include <cstdint>
#include <string>

namespace weft::runtime {

struct Settings {
  enum class Backend : uint8_t { Automatic, Cpu, Triton, OpenCl, Sass };

  /// Reads the environment, and fails on a value that makes no sense.
  Settings();

  Backend backend;
  bool optimise;
  bool check;
  bool log;
  /// Whether to time the candidates of a variant that has no tuning record, and to heed records.
  bool tune, usesTuning;
  /// The CPU back end's threads, the calling one included.
  unsigned threads;
  /// How many devices those threads are divided into.
  unsigned cpuDevices;
  /// Empty for the default place.
  std::string cacheDirectory;
  unsigned cacheMebibytes;
  std::string python;
  /// The number, or part of the name, of an OpenCL device.
  std::string device;
  /// Whether to use an OpenCL device's shared virtual memory, by its grain.
  bool usesFineSvm, usesCoarseSvm;
  /// The SASS back end's scheduling policy; empty for its default.
  std::string schedule;
  /// Whether kernels go through `--target portable`, and through `--emit triton-py`, to test those.
  bool isPortable, emitsPython;
};

/// The settings as they were when first asked for.
const Settings &settings();

/// Empty if the variable is not set.
std::string environmentVariable(const char *name);

} // namespace weft::runtime
