//===- Compile.cpp - From a prepared kernel, or a listing, to a cubin -----===//
//
//   prepared LLVM IR -> Lower/ -> Select/ -> Machine/ -> Isa/ -> listing or cubin
//
//===----------------------------------------------------------------------===//

#include "weft/Target/SASS/Compile.h"

#include "Isa/Binary.h"
#include "Isa/Hazards.h"
#include "Isa/Listing.h"
#include "Lower/Lower.h"
#include "Machine/Passes.h"
#include "Select/Selector.h"
#include "Tuning.h"

#include "weft/Support/SourceError.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace weft::sass {
namespace {

LaunchBounds findLaunchBounds(const PreparedKernel &kernel, const Assumptions &assumptions) {
  const auto minBlocks = static_cast<unsigned>(std::clamp<uint64_t>(
      kernel.function->getFnAttributeAsParsedInteger("nvvm.minctasm"), 1, maxRegisters));
  const auto &block = assumptions.block;
  return {block ? (*block)[0] * (*block)[1] * (*block)[2] : kernel.signature.maxThreadsPerBlock,
          minBlocks};
}

Spills assignRegisters(MachineFunction &function, const LaunchBounds &bounds, Schedule policy) {
  eraseDeadCode(function);
  coalesce(function);
  convertBranches(function);
  RegisterBudget budget = chooseRegisterBudget(function, bounds, policy == Schedule::Latency);
  if (policy == Schedule::Latency)
    scheduleWithin(function, budget);
  return allocateRegisters(function, budget);
}

Expected<Spills> finishCode(Program &program, const Function &source, const LaunchBounds &bounds,
                            Schedule policy) {
  Spills spills;
  bool haveBarriers = true, needBarriers = false;
  for (MachineFunction &function : program.functions) {
    Spills own = assignRegisters(function, bounds, policy);
    spills = {spills.words + own.words, spills.predicates + own.predicates};
    // After allocation, which removes the last copies and so shows which blocks are empty.
    Barriers barriers = reconverge(function);
    haveBarriers &= barriers.areEnough;
    needBarriers |= any_of(function.blocks, std::mem_fn(&Block::isConvergent));
    finishFrame(function, barriers.mask);
    program.kernel.frameBytes = function.footprint.stackBytes;
    if (std::max(function.frameBytes, program.kernel.frameBytes) > maxFrameBytes)
      return errorAt(source, "this kernel's local variables take more than the " +
                                 Twine(maxFrameBytes) + " bytes that a thread can have");
  }
  if (needBarriers && !haveBarriers)
    return errorAt(source, "the SASS back end supports at most " + Twine(convergenceBarrierCount) +
                               " nested branches in a kernel with barriers or warp operations");
  for_each(program.functions, expandTransfers);
  layOut(program);
  const InstructionSet &set = program.functions.back().set;
  assignScoreboards(set.architecture, program.kernel, policy == Schedule::Safe);
  assignStalls(set, program.kernel, policy == Schedule::Safe);
  if (std::optional<Hazard> hazard = findHazard(set.architecture, program.kernel))
    return errorAt(source, "internal error in the schedule of instruction " + Twine(hazard->at) +
                               ": " + hazard->message);
  return spills;
}

Manifest describeLaunch(const PreparedKernel &prepared, const Kernel &kernel) {
  Manifest manifest;
  manifest.kernel = prepared.signature.name;
  manifest.entry = kernel.name;
  for (auto [slot, argument] : zip_equal(prepared.signature.slots, prepared.function->args())) {
    std::string type = slot.kind == weft::Slot::Kind::Pointer
                           ? "*i8"
                           : (slot.kind == weft::Slot::Kind::Float ? "fp" : "i") +
                                 std::to_string(8 * slot.sizeBytes);
    manifest.arguments.push_back({weft::Argument::Kind::Parameter, argument.getName().str(), type,
                                  slot.parameter, slot.offsetBytes, slot.sizeBytes});
  }
  if (usesDataSegment(*prepared.function))
    manifest.arguments.push_back({weft::Argument::Kind::Globals, "globals", "*i8"});
  manifest.shared = Manifest::SharedMemory::Native;
  manifest.staticSharedBytes = kernel.staticSharedBytes;
  return manifest;
}

std::string summarize(const Architecture &architecture, const Kernel &kernel, Spills spills) {
  return formatv("{0} registers, {1} words and {2} predicates spilled, {3} bytes of stack, {4} "
                 "instructions, about {5} cycles for one pass through them",
                 kernel.countRegisters(), spills.words, spills.predicates, kernel.frameBytes,
                 kernel.code.size(), estimateCycles(architecture, kernel));
}

std::string write(const InstructionSet &set, const Kernel &kernel, Output output) {
  return output == Output::Listing ? printListing(set.architecture, kernel)
                                   : writeCubin(set, kernel);
}

} // namespace

SmallVector<StringLiteral> replacedFunctions(unsigned sm) {
  SmallVector<StringLiteral> names;
  if (sm >= 75)
    names.push_back("__weft_load_tiles");
  if (sm >= 80)
    names.push_back("__weft_copy_async");
  return names;
}

Expected<CompiledCode> compile(PreparedKernel &kernel, const Assumptions &assumptions,
                               const Options &options) {
  Function &source = *kernel.function;
  const Architecture *architecture = findArchitecture(options.sm);
  if (!architecture)
    return errorAt(source, "unsupported architecture 'sm_" + Twine(options.sm) +
                               "'; the SASS back end has " + architectureNames);
  InstructionSet set(*architecture);
  auto functions = to_vector(kernel.callees);
  functions.push_back(&source);
  Regions regions(functions, assumptions);
  Tuning tuning = describeTuning(functions, kernel.signature, regions);
  const Candidate &candidate = candidates[options.candidate % std::size(candidates)];
  if (Error error = lowerFunctions(functions, set, regions, assumptions, options.optimize,
                                   candidate.unrolling))
    return error;
  assert(none_of(functions, [](Function *each) { return verifyFunction(*each, &errs()); }));

  Program program;
  if (Error error = selectInstructions(functions, regions, set, program))
    return error;
  LaunchBounds bounds = findLaunchBounds(kernel, assumptions);
  bounds.occupancyDivisor = candidate.occupancyDivisor;
  Expected<Spills> spills = finishCode(program, source, bounds, options.schedule);
  if (!spills)
    return spills.takeError();

  Manifest manifest = describeLaunch(kernel, program.kernel);
  manifest.target = "cuda:" + std::to_string(options.sm);
  manifest.assumptions = assumptions;
  manifest.tuning = std::move(tuning);
  manifest.summary = summarize(*architecture, program.kernel, *spills);
  if (options.explain)
    handleAllErrors(errorAt(source, manifest.summary), [](const SourceError &remark) {
      printDiagnostic(errs(), Severity::Remark, remark.error);
    });
  return CompiledCode{write(set, program.kernel, options.output), std::move(manifest)};
}

Expected<std::string> assemble(StringRef text, StringRef path, Output output) {
  Expected<Listing> listing = parseListing(text, path);
  if (!listing)
    return listing.takeError();
  std::optional<Hazard> hazard = findHazard(listing->set->architecture, listing->kernel);
  if (!hazard) {
    // Line numbers are printed as those of the CUDA source.
    for (Instruction &instruction : listing->kernel.code)
      instruction.line = 0;
    return write(*listing->set, listing->kernel, output);
  }
  auto messageAt = [&](size_t index, std::string message) {
    return SourceMessage{path.str(), listing->kernel.code[index].line, 0, std::move(message)};
  };
  std::vector<SourceMessage> notes;
  if (hazard->other)
    notes.push_back(messageAt(*hazard->other, "the other instruction is here"));
  return make_error<SourceError>(messageAt(hazard->at, hazard->message), std::move(notes));
}

} // namespace weft::sass
