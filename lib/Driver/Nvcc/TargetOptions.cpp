//===- TargetOptions.cpp - Check `--target` and the options that go with it ===//

#include "Options.h"

#include "weft/Target/CPU/Pack.h"

#include "llvm/Support/Program.h"

using namespace llvm;

namespace weft::nvcc {

static Expected<CpuTarget> readTarget(const Draft &draft, StringRef text) {
  std::optional<Target> name = Target::parse(text);
  if (!name || name->kind != Target::Kind::Cpu)
    return createStringError("unknown value '" + text +
                             "' for '--target'; use riscv64, aarch64 or x86_64, perhaps with a "
                             "processor as in riscv64:spacemit-x60, or cpu for this machine");
  cpu::Processor processor;
  processor.setTarget(*name);
  for (const cpu::ProcessorFlag &flag : cpu::processorFlags())
    if (auto given = draft.board.find(flag.name); given != draft.board.end())
      if (Error error = flag.applyTo(processor, given->second))
        return error;

  CpuTarget target{*name, {}, {}};
  if (Error error = cpu::chooseLevels(processor).moveInto(target.levels))
    return error;
  for (const std::string &block : draft.blocks)
    if (Error error = parseBlockShape(block).moveInto(target.blocks.emplace_back()))
      return error;
  return target;
}

static Error useCrossCompiler(Draft &draft, const CpuTarget &target) {
  if (draft.run)
    return createStringError("'-run' cannot run a program for " + target.triple() + " here");
  std::string &compiler = draft.frontend.hostCompiler;
  if (compiler != FrontendOptions().hostCompiler)
    return Error::success();
  compiler = target.triple() + "-g++";
  if (sys::findProgramByName(compiler))
    return Error::success();
  return createStringError("cannot find '" + compiler + "' on PATH; install Debian's g++-" +
                           target.triple() + ", or name a cross compiler with -ccbin");
}

Error resolveTarget(Draft &draft) {
  if (!draft.targetName) {
    if (draft.board.empty() && draft.blocks.empty())
      return Error::success();
    StringRef option = draft.board.empty() ? "block" : draft.board.begin()->first();
    return createStringError("'--" + option + "' needs '--target'");
  }
  if (draft.sanitize)
    return createStringError(
        "'--sanitize' compiles kernels at launch, so it cannot go with '--target'");
  Expected<CpuTarget> target = readTarget(draft, *draft.targetName);
  if (!target)
    return target.takeError();
  draft.target = *target;
  return target->isForeign() ? useCrossCompiler(draft, *target) : Error::success();
}

} // namespace weft::nvcc
