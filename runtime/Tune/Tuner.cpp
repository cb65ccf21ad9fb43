//===- Tuner.cpp - Choosing among a variant's candidates ------------------===//
//
// Candidate 0 is the cost model's choice, and its manifest says how many there are. Another takes
// its place only if it is clearly faster and leaves the same bytes in memory. Tuning never fails a
// launch: whatever goes wrong leaves candidate 0, and is only logged.
//
//===----------------------------------------------------------------------===//
#include "Tune/Tuner.h"

#include "Compile/Cache.h"
#include "Compile/Compiler.h"
#include "Compile/Digest.h"
#include "Core/Settings.h"
#include "Tune/Record.h"
#include "Tune/Rehearsal.h"

#include <algorithm>
#include <cmath>

namespace weft::runtime {
namespace {

/// A smaller gain is as likely to be noise.
constexpr float clearlyFaster = 0.97F;
/// Candidates take turns, so that a slow moment of the machine does not fall on one of them. The
/// first round also warms them up.
constexpr unsigned minRounds = 2, maxRounds = 8;
constexpr float enoughMilliseconds = 1000;

struct Candidate {
  unsigned number = 0;
  std::unique_ptr<Program> program;
  float milliseconds = INFINITY;
};

class Tuner {
public:
  Tuner(Kernel &kernel, const Assumptions &assumptions)
      : kernel(kernel), device(kernel.context.device), assumptions(assumptions),
        preferred(obtain(0)) {}

  std::unique_ptr<Program> load(const Launch &launch) {
    std::optional<unsigned> winner;
    if (preferred.manifest.tuning.candidates > 1 && settings().usesTuning) {
      winner = readRecord();
      if (!winner && settings().tune)
        if (std::unique_ptr<Program> program = tryTuning(launch))
          return program;
    }
    return device.load(winner.value_or(0) ? obtain(*winner) : preferred);
  }

private:
  CompiledKernel obtain(unsigned candidate) const {
    return obtainKernel(device.compileTarget(), kernel.module, kernel.signature.name, assumptions,
                        candidate);
  }

  void log(const std::string &message) const {
    if (settings().log)
      report("tuning " + demangle(kernel.signature.name) + ": " + message);
  }

  static std::string describe(const Failure &failure) {
    if (failure.code == cudaErrorMemoryAllocation)
      return "there is no room for copies of the memory that it writes";
    return failure.message.empty() ? "error " + std::to_string(failure.code) : failure.message;
  }

  /// Devices that run the same code may still differ in which candidate suits them.
  std::string recordName() const {
    return digestOf({preferred.file.stem().string(), device.name(),
                     std::to_string(kernel.context.limits.multiprocessors)}) +
           ".tuning";
  }

  std::optional<unsigned> readRecord() const {
    std::optional<Cache::Sections> sections = kernelCache().find(recordName());
    if (!sections)
      return std::nullopt;
    return parseTuningRecord(sections->front(), preferred.manifest.tuning.candidates);
  }

  void writeRecord(const std::vector<Candidate> &candidates, unsigned winner) const {
    std::map<unsigned, float> milliseconds;
    for (const Candidate &candidate : candidates)
      milliseconds[candidate.number] = candidate.milliseconds;
    kernelCache().store(recordName(),
                        {printTuningRecord(kernel.signature.name, winner, milliseconds)});
  }

  std::unique_ptr<Program> tryTuning(const Launch &launch) {
    try {
      Rehearsal rehearsal(kernel, preferred.manifest, launch);
      std::vector<Candidate> candidates = loadCandidates(rehearsal, launch);
      time(rehearsal, candidates);
      Candidate &winner = chooseWinner(rehearsal, candidates);
      writeRecord(candidates, winner.number);
      log("candidate " + std::to_string(winner.number) + " wins");
      return std::move(winner.program);
    } catch (const Failure &failure) {
      log("skipped, because " + describe(failure));
      return nullptr;
    }
  }

  /// Returns those that can run this launch, with candidate 0 first.
  std::vector<Candidate> loadCandidates(Rehearsal &rehearsal, const Launch &launch) const {
    std::vector<Candidate> candidates;
    for (unsigned number = 0; number < preferred.manifest.tuning.candidates; ++number) {
      try {
        std::unique_ptr<Program> program = device.load(number ? obtain(number) : preferred);
        if (!program->plan.fits(launch.grid, kernel.context.limits.grid))
          fail(cudaErrorInvalidConfiguration, "its grid is too large");
        float milliseconds = rehearsal.run(*program);
        candidates.push_back({number, std::move(program), milliseconds});
      } catch (const Failure &failure) {
        if (number == 0)
          throw;
        log("candidate " + std::to_string(number) + " cannot run: " + describe(failure));
      }
    }
    return candidates;
  }

  void time(Rehearsal &rehearsal, std::vector<Candidate> &candidates) const {
    float spent = 0;
    for (unsigned round = 1; round < maxRounds && (round < minRounds || spent < enoughMilliseconds);
         ++round)
      for (Candidate &candidate : candidates) {
        float milliseconds = rehearsal.run(*candidate.program);
        candidate.milliseconds = std::min(candidate.milliseconds, milliseconds);
        spent += milliseconds;
      }
    for (const Candidate &candidate : candidates)
      log("candidate " + std::to_string(candidate.number) + " takes " +
          std::to_string(candidate.milliseconds) + " ms");
  }

  Candidate &chooseWinner(Rehearsal &rehearsal, std::vector<Candidate> &candidates) const {
    Candidate &first = candidates.front();
    std::vector<Candidate *> faster;
    for (Candidate &candidate : candidates)
      if (candidate.milliseconds < clearlyFaster * first.milliseconds)
        faster.push_back(&candidate);
    if (faster.empty())
      return first;
    std::ranges::sort(faster, {}, &Candidate::milliseconds);

    auto resultsOf = [&](const Candidate &candidate) {
      rehearsal.run(*candidate.program);
      return rehearsal.digestResults();
    };
    std::string expected = resultsOf(first);
    // Atomics may give other results on every run, and then there are none to keep.
    if (resultsOf(first) != expected)
      return *faster.front();
    for (Candidate *candidate : faster) {
      if (resultsOf(*candidate) == expected)
        return *candidate;
      log("candidate " + std::to_string(candidate->number) + " gives other results");
    }
    return first;
  }

  Kernel &kernel;
  Device &device;
  const Assumptions &assumptions;
  const CompiledKernel preferred;
};

} // namespace

std::unique_ptr<Program> loadBestCandidate(Kernel &kernel, const Assumptions &assumptions,
                                           const Launch &launch) {
  return Tuner(kernel, assumptions).load(launch);
}

} // namespace weft::runtime
