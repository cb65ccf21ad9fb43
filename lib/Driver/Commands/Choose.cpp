//===- Choose.cpp - `weft choose` -----------------------------------------===//
//
// Reads one launch of a Triton kernel at several choices of block sizes, and says which is best.
// docs/triton-cpu.md describes the two JSON files.
//
//===----------------------------------------------------------------------===//

#include "Choose.h"

#include "weft/Conversion/ImportTriton.h"
#include "weft/Driver/KernelCompiler.h"
#include "weft/Support/InputFiles.h"
#include "weft/Support/OutputFiles.h"
#include "weft/Support/ReportedError.h"
#include "weft/Target/CPU/BlockSize.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace weft {
namespace {

constexpr int64_t formatVersion = 1;

struct Variant {
  std::string name, ttir, source;
  std::vector<int64_t> grid;
  std::vector<std::optional<int64_t>> arguments;
};

struct Request {
  std::vector<Variant> candidates;
  std::optional<Variant> reference;
};

bool require(bool condition, json::Path path, StringLiteral complaint) {
  if (!condition)
    path.report(complaint);
  return condition;
}

bool fromJSON(const json::Value &value, Variant &variant, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("name", variant.name) && object.map("ttir", variant.ttir) &&
         object.mapOptional("source", variant.source) && object.map("grid", variant.grid) &&
         object.map("arguments", variant.arguments) &&
         require(variant.grid.size() == 3 && all_of(variant.grid, isUInt<31>), path.field("grid"),
                 "expected three sizes from 0 to 2^31 - 1");
}

bool fromJSON(const json::Value &value, Request &request, json::Path path) {
  json::ObjectMapper object(value, path);
  int64_t version = 0;
  return object && object.map("version", version) &&
         require(version == formatVersion, path.field("version"), "expected 1") &&
         object.map("candidates", request.candidates) &&
         require(!request.candidates.empty(), path.field("candidates"), "expected at least one") &&
         object.map("reference", request.reference);
}

struct Verdict {
  std::string name;
  mlir::Location kernel;
  cpu::Estimate estimate;
  std::vector<cpu::Obstacle> obstacles;

  bool operator<(const Verdict &other) const {
    return std::pair(obstacles.size(), estimate.total()) <
           std::pair(other.obstacles.size(), other.estimate.total());
  }
};

class Judge {
public:
  Judge(cpu::Processor processor, unsigned threads)
      : processor(std::move(processor)), threads(threads) {}

  Error setReference(const Variant &variant) {
    return import(variant, variant.source, referenceModule).moveInto(reference);
  }

  Expected<Verdict> judge(const Variant &variant) {
    mlir::OwningOpRef<mlir::ModuleOp> module;
    Expected<cpu::SizedLaunch> launch = import(variant, variant.ttir, module);
    if (!launch)
      return launch.takeError();
    std::optional<cpu::Estimate> estimate = cpu::estimateLaunch(*launch, processor, threads);
    if (!estimate)
      return make_error<ReportedError>();
    Verdict verdict{variant.name, launch->function.getLoc(), *estimate, {}};
    if (!reference)
      return verdict;
    launch = import(variant, variant.source, module);
    if (!launch)
      return launch.takeError();
    verdict.obstacles = cpu::findSizeDependence(*reference, *launch);
    return verdict;
  }

private:
  Expected<cpu::SizedLaunch> import(const Variant &variant, StringRef text,
                                    mlir::OwningOpRef<mlir::ModuleOp> &module) {
    module = tt::importTriton(text, variant.name, compiler.getContext());
    if (!module)
      return make_error<ReportedError>();
    auto functions = module->getOps<tt::FuncOp>();
    if (!hasSingleElement(functions) ||
        (*functions.begin()).getNumArguments() != variant.arguments.size())
      return createStringError(formatv("the Triton IR of '{0}' must be one kernel of {1} arguments",
                                       variant.name, variant.arguments.size()));
    return cpu::SizedLaunch{
        *functions.begin(), {variant.grid[0], variant.grid[1], variant.grid[2]}, variant.arguments};
  }

  KernelCompiler compiler;
  cpu::Processor processor;
  unsigned threads;
  mlir::OwningOpRef<mlir::ModuleOp> referenceModule;
  std::optional<cpu::SizedLaunch> reference;
};

constexpr std::pair<StringLiteral, double cpu::Estimate::*> costs[] = {
    {"arithmetic", &cpu::Estimate::arithmetic},
    {"loops, addresses and masks", &cpu::Estimate::overhead},
    {"tiles outside the registers", &cpu::Estimate::spills},
    {"cache misses", &cpu::Estimate::caches},
    {"idle threads", &cpu::Estimate::idle}};

std::string describe(const cpu::Obstacle &obstacle) {
  auto line = obstacle.location->findInstanceOf<mlir::FileLineColLoc>();
  return line ? formatv("{0}:{1}:{2}: {3}", line.getFilename().getValue(), line.getLine(),
                        line.getColumn(), obstacle.reason)
              : obstacle.reason;
}

void explainChoice(const Verdict &best, ArrayRef<Verdict> all, const cpu::Processor &processor) {
  const cpu::Estimate &chosen = best.estimate;
  mlir::InFlightDiagnostic remark = mlir::emitRemark(best.kernel);
  remark << formatv("chose {0} for {1}: strips of {2} lanes, {3} of {4} registers of {5} bits, and "
                    "{6} bytes of tiles for caches of {7} and {8} KiB",
                    best.name, processor.name, chosen.stripLanes, chosen.liveRegisters,
                    processor.vectorRegisters, processor.vectorBits, chosen.workspaceBytes,
                    processor.l1Bytes >> 10, processor.l2Bytes >> 10)
                .str();
  // A note at the kernel would show its line of source again.
  auto note = [&](const std::string &text) {
    remark.attachNote(mlir::UnknownLoc::get(best.kernel.getContext())) << text;
  };
  SmallVector<std::string> shares;
  for (auto [name, cost] : costs)
    shares.push_back(formatv("{0} {1:P0}", name, chosen.*cost / chosen.total()));
  note(formatv("about {0:F0} cycles: {1}", chosen.total(), join(shares, "; ")));
  for (const Verdict &other : all) {
    auto growth = [&](auto cost) { return other.estimate.*cost.second - chosen.*cost.second; };
    const auto *cause = max_element(costs, [&](auto x, auto y) { return growth(x) < growth(y); });
    if (!other.obstacles.empty())
      remark.attachNote(other.obstacles.front().location)
          << other.name << " may change the result: " << other.obstacles.front().reason;
    else if (&other != &best)
      note(formatv("{0} would take {1:F2} times as long, mostly for {2}", other.name,
                   other.estimate.total() / chosen.total(), cause->first));
  }
}

std::string toJson(const Verdict &best, ArrayRef<Verdict> all) {
  json::Array candidates;
  for (const Verdict &verdict : all)
    candidates.push_back(
        json::Object{{"name", verdict.name},
                     {"cycles", verdict.estimate.total()},
                     {"obstacles", json::Array(map_range(verdict.obstacles, [](auto &obstacle) {
                        return json::fixUTF8(describe(obstacle));
                      }))}});
  return formatv("{0:2}\n", json::Value(json::Object{{"version", formatVersion},
                                                     {"best", &best - all.data()},
                                                     {"candidates", std::move(candidates)}}));
}

} // namespace

ChooseCommand::ChooseCommand(cl::SubCommand &command)
    : input(cl::Positional, cl::Required, cl::sub(command), cl::desc("<launch.json>")),
      output("o", cl::sub(command), cl::value_desc("path"), cl::init("-"),
             cl::desc("The output file (default: standard output)")),
      target("target", cl::sub(command), cl::value_desc("processor"), cl::init("cpu"),
             cl::desc("cpu (default), cpu:haswell, aarch64, riscv64:spacemit-x60 and the like")),
      threads("threads", cl::sub(command), cl::value_desc("count"), cl::init(1),
              cl::desc("The threads that share the launch (default: 1)")),
      explain("explain", cl::sub(command), cl::desc("Print the choice and its reasons")),
      board(command) {}

Expected<cpu::Processor> ChooseCommand::readProcessor() const {
  std::optional<Target> named = Target::parse(target);
  if (!named || named->kind != Target::Kind::Cpu)
    return createStringError("'--target' takes a CPU, such as cpu, aarch64 or riscv64");
  cpu::Processor processor;
  processor.setTarget(*named);
  if (Error error = board.apply(processor, /*isForCpu=*/true))
    return error;
  return processor.complete();
}

Error ChooseCommand::run() const {
  if (threads == 0)
    return createStringError("'--threads' must be at least 1");
  Expected<cpu::Processor> processor = readProcessor();
  if (!processor)
    return processor.takeError();
  if (Error error = checkKeepsInput(output, input))
    return error;
  Expected<std::string> file = readTextFile(input);
  if (!file)
    return file.takeError();
  Expected<Request> request = json::parse<Request>(*file, "launch");
  if (!request)
    return createFileError(input, request.takeError());

  Judge judge(*processor, threads);
  if (request->reference)
    if (Error error = judge.setReference(*request->reference))
      return error;
  std::vector<Verdict> verdicts;
  for (const Variant &candidate : request->candidates) {
    Expected<Verdict> verdict = judge.judge(candidate);
    if (!verdict)
      return verdict.takeError();
    verdicts.push_back(std::move(*verdict));
  }
  const Verdict &best = *min_element(verdicts);
  if (explain && best.obstacles.empty())
    explainChoice(best, verdicts, *processor);
  return writeFiles(OutputFile{output, toJson(best, verdicts)});
}

} // namespace weft
