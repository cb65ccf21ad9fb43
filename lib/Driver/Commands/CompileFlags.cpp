//===- CompileFlags.cpp - The command line of `weft compile` --------------===//
//
// Scripts and the runtime rely on these flags: one may be added, but none removed or changed.
//
//===----------------------------------------------------------------------===//

#include "CompileFlags.h"

#include "weft/Format/OpenClTarget.h"
#include "weft/Support/InputFiles.h"

#include "llvm/Support/Process.h"

using namespace llvm;

namespace weft {
namespace {

struct OutputKind {
  StringLiteral name;
  Stage stage;
  StringLiteral extension;
};

constexpr OutputKind outputKinds[] = {
    {"llvm", Stage::Llvm, "ll"},
    {"simt", Stage::Simt, "mlir"},
    {"ttir", Stage::Ttir, "ttir"},
    {"cpu-llvm", Stage::CpuLlvm, "ll"},
    {"asm", Stage::Assembly, "s"},
    {"obj", Stage::Object, "o"},
    {"so", Stage::SharedObject, "so"},
    {"opencl", Stage::OpenCl, "cl"},
    {"sass", Stage::Sass, "sass"},
    {"cubin", Stage::Sass, "cubin"},
    {"triton-py", Stage::TritonPython, "py"},
};

Error refuseValue(StringRef flag, StringRef value, StringRef choices) {
  return createStringError(formatv("unknown value '{1}' for '{0}'; use {2}", flag, value, choices));
}

Expected<Assumptions> readAssumptionsFile(StringRef path) {
  Expected<std::string> file = readTextFile(path);
  if (!file)
    return file.takeError();
  std::string reason;
  if (std::optional<Assumptions> assumptions = parseAssumptions(*file, reason))
    return *assumptions;
  return createFileError(path, createStringError(reason));
}

} // namespace

CompileFlags::CompileFlags(cl::SubCommand &command)
    : input(cl::Positional, cl::sub(command),
            cl::desc("<file.cu|file.weftmod|file.ttir|file.sass>")),
      output("o", cl::sub(command), cl::value_desc("path"), cl::init("-"),
             cl::desc("The output file or, without --kernel, folder (default: standard output)")),
      interface("python-interface", cl::sub(command), cl::ReallyHidden),
      kernel("kernel", cl::sub(command), cl::value_desc("name"),
             cl::desc("A plain, qualified or mangled name (default: every kernel)")),
      emit("emit", cl::sub(command), cl::value_desc("kind"), cl::init("ttir"),
           cl::desc("llvm, simt, ttir (default), triton-py, opencl, sass, cubin, module; for a CPU "
                    "cpu-llvm, "
                    "asm, obj, so")),
      target("target", cl::sub(command), cl::value_desc("device"),
             cl::desc("cuda:90 (default for ttir), hip:gfx942, cpu, cpu:haswell, aarch64, riscv64, "
                      "riscv64:spacemit-x60, opencl, portable and the like")),
      block("block", cl::sub(command), cl::value_desc("x[,y[,z]]"),
            cl::desc("Assume this block shape, or 'open' for any (default: as launched)")),
      assume("assume", cl::sub(command), cl::value_desc("file.json"),
             cl::desc("Assume what this file says, in the form of a manifest's \"assumptions\"")),
      fpOrder("fp-order", cl::sub(command), cl::value_desc("fast|strict"),
              cl::desc("Let any plain floating-point sum be reordered, or none")),
      schedule("schedule", cl::sub(command), cl::value_desc("policy"), cl::init("latency"),
               cl::desc("How to order SASS: latency (default), source, or safe for full stalls")),
      align("align", cl::sub(command), cl::value_desc("bytes"), cl::init(1),
            cl::desc("Assume that pointer arguments have this alignment")),
      candidate("candidate", cl::sub(command), cl::value_desc("number"), cl::init(0),
                cl::desc("Compile this one of the manifest's candidates, as WEFT_TUNE=1 does")),
      minThreads("min-threads", cl::sub(command), cl::value_desc("count"),
                 cl::desc("Choose tiles for a launch of at least this many threads")),
      noAlias("no-alias", cl::sub(command),
              cl::desc("Assume that pointer arguments reach disjoint memory")),
      smallGrid("small-grid", cl::sub(command),
                cl::desc("Assume at most 2^30 threads along each axis of the launch")),
      noOpt("no-opt", cl::sub(command), cl::desc("Use the plain lowering, as WEFT_OPT=0 does")),
      check("check", cl::sub(command),
            cl::desc("Build a GPU's Triton IR for the CPU, with checks for missing barriers")),
      explain("explain", cl::sub(command),
              cl::desc("Print a remark for each optimisation that was made or blocked")),
      sanitize("python-sanitize", cl::sub(command), cl::ReallyHidden), source(command),
      board(command) {}

Error CompileFlags::readOutputKind(CompileRequest &request) const {
  request.emitModule = emit == "module";
  if (!request.emitModule) {
    const auto *kind = find_if(outputKinds, [&](auto &kind) { return kind.name == emit; });
    if (kind == std::end(outputKinds))
      return refuseValue(
          "--emit", emit,
          "llvm, simt, ttir, triton-py, opencl, sass, cubin, module, cpu-llvm, asm, obj or so");
    request.options.stage = kind->stage;
    request.extension = kind->extension;
  }
  if (output.empty())
    return createStringError("'-o' needs a path");
  if (output == "-" &&
      (request.emitModule || emit == "cubin" || request.options.stage >= Stage::Object))
    return createStringError("'--emit " + emit + "' is not text, so it needs '-o' and a path");
  return Error::success();
}

Error CompileFlags::readTarget(KernelOptions &options) const {
  bool emitsCpuCode = options.stage > Stage::Ttir;
  std::optional<Target> named = emitsCpuCode ? Target{Target::Kind::Cpu, ""} : Target();
  if (options.stage == Stage::OpenCl)
    named = Target{Target::Kind::OpenCl, ""};
  if (target == "portable" || target == "portable:cuda") {
    if (options.stage == Stage::OpenCl || options.stage == Stage::Sass)
      return createStringError("'--emit " + emit +
                               "' is not made from Triton IR, so it has no "
                               "portable target");
    // The CPU back end, like a GPU, may reorder the lanes of ops that no barrier parts.
    options.lowering.profile =
        target == "portable" && !emitsCpuCode ? Profile::Portable : Profile::PortableWithBarriers;
  } else if (target.getNumOccurrences() != 0) {
    named = Target::parse(target);
  }
  if (!named)
    return refuseValue(
        "--target", target,
        "a name like cuda:90, hip:gfx942, cpu, cpu:haswell, aarch64, riscv64, opencl or portable");
  bool isOpenCl = named->kind == Target::Kind::OpenCl;
  if (isOpenCl && !OpenClTarget::parse(named->str()))
    return refuseValue("--target", target,
                       "opencl, or opencl: and a list of cpu, no-double, no-atomics64, images, "
                       "ptx=N, group=N, local=N and windows=N (at most 48)");
  if (options.stage >= Stage::OpenCl && isOpenCl != (options.stage == Stage::OpenCl))
    return createStringError("'--emit opencl' and an opencl target go together, but these are "
                             "'--emit " +
                             emit + "' and '" + target + "'");
  bool isCpu = named->kind == Target::Kind::Cpu;

  if (isCpu && options.stage == Stage::TritonPython)
    return createStringError("'--emit triton-py' needs a cuda, hip or portable target");

  options.check = check;
  if (check && (!emitsCpuCode || named->kind == Target::Kind::Amd))
    return createStringError("'--check' builds an NVIDIA GPU's Triton IR for the CPU, so it needs "
                             "'--emit' cpu-llvm, asm, obj or so, and a cpu or cuda target");
  if (emitsCpuCode && !isCpu && !check)
    return createStringError("'--emit " + emit + "' is code for a CPU, but the target is '" +
                             target + "'");
  if (isCpu)
    options.processor.setTarget(*named);
  options.lowering.target =
      (check && isCpu) || options.lowering.profile != Profile::Full ? Target() : *named;
  return Error::success();
}

Error CompileFlags::readProcessor(KernelOptions &options) const {
  bool isForCpu = options.stage > Stage::Ttir || options.lowering.target.kind == Target::Kind::Cpu;
  if (Error error = board.apply(options.processor, isForCpu))
    return error;
  if (options.check && options.processor.architecture != cpu::hostArchitecture())
    return createStringError("'--check' builds for this machine's architecture only");
  return isForCpu ? options.processor.complete().moveInto(options.processor) : Error::success();
}

Error CompileFlags::readSassOptions(KernelOptions &options) const {
  if (options.stage != Stage::Sass)
    return schedule.getNumOccurrences() == 0
               ? Error::success()
               : createStringError("'--schedule' needs '--emit' sass or cubin");
  const Target &gpu = options.lowering.target;
  if (gpu.kind != Target::Kind::Nvidia)
    return createStringError("'--emit " + emit +
                             "' is code for an NVIDIA GPU, but the target is '" + target + "'");
  auto policy = StringSwitch<std::optional<sass::Schedule>>(schedule)
                    .Case("latency", sass::Schedule::Latency)
                    .Case("source", sass::Schedule::Source)
                    .Case("safe", sass::Schedule::Safe)
                    .Default(std::nullopt);
  if (!policy)
    return refuseValue("--schedule", schedule, "latency, source or safe");
  options.sass = {static_cast<unsigned>(std::stoul(gpu.architecture)),
                  emit == "sass" ? sass::Output::Listing : sass::Output::Cubin,
                  *policy,
                  options.lowering.optimize,
                  explain,
                  candidate};
  return Error::success();
}

Error CompileFlags::readAssumptions(AssumptionFlags &flags) const {
  if (!assume.empty())
    if (Error error = readAssumptionsFile(assume).moveInto(flags.stated))
      return error;
  flags.inferBlock = assume.empty() && block.getNumOccurrences() == 0;
  if (block == "open")
    flags.stated.block.reset();
  else if (block.getNumOccurrences() != 0)
    if (Error error = parseBlockShape(block).moveInto(flags.stated.block))
      return error;
  if (!isPowerOf2_32(align))
    return createStringError("'--align' takes a power of two");
  flags.pointerAlignment = align;
  flags.noAlias = noAlias;
  flags.stated.smallGrid |= smallGrid;
  if (minThreads)
    flags.stated.minThreads = minThreads;
  return Error::success();
}

Expected<CompileRequest> CompileFlags::read() const {
  if (input.empty())
    return createStringError("no input file; see 'weft compile --help'");
  CompileRequest request;
  request.input = input;
  request.output = output;
  request.interfaceOutput = interface;
  request.sanitize = sanitize;
  request.kernel = kernel;
  request.otherInputs = {assume};
  request.options.lowering.optimize = !noOpt && sys::Process::GetEnv("WEFT_OPT") != "0";
  request.options.lowering.explain = explain;
  request.options.lowering.candidate = candidate;
  if (Error error = source.read().moveInto(request.frontend))
    return error;
  if (Error error = readOutputKind(request))
    return error;
  if (Error error = readTarget(request.options))
    return error;
  if (Error error = readProcessor(request.options))
    return error;
  if (Error error = readSassOptions(request.options))
    return error;
  if (Error error = readAssumptions(request.assumptions))
    return error;

  if (sanitize)
    request.frontend.deviceArguments.emplace_back("-D__WEFT_SANITIZE__");
  if (request.frontend.fastMath)
    request.fpOrder = FpOrder::Fast;
  if (fpOrder.getNumOccurrences() != 0) {
    request.fpOrder = parseFpOrder(fpOrder);
    if (!request.fpOrder)
      return refuseValue("--fp-order", fpOrder, "fast, strict or default");
  }
  return request;
}

} // namespace weft
