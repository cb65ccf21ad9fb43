//===- LaunchShapes.cpp - Find constant block shapes in host code ---------===//
//
// A shape may reach its launch through variables, fields, arithmetic and helper functions, so LLVM
// folds the host code first. Each launch is then a pair of calls:
//
//   %refused = call @__cudaPushCallConfiguration(grid..., block..., sharedBytes, stream)
//   ...
//   call @__device_stub__kernel(arguments...)
//
// Launches through a function pointer or `cudaLaunchKernel` are not seen.
//
//===----------------------------------------------------------------------===//

#include "weft/Frontend/LaunchShapes.h"

#include "HostPasses.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/CFG.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace weft {
namespace {

const CallBase *asCallTo(const Instruction &instruction, StringRef callee) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->getCalledOperand()->getName().ends_with(callee) ? call : nullptr;
}

/// Maps each kernel's name to the name of its stub. Stubs lose their bodies, so that calls stay.
StringMap<std::string> isolateStubs(Module &host) {
  StringMap<std::string> names;
  for (auto &[kernel, stub] : findStubs(host)) {
    stub->deleteBody();
    stub->setComdat(nullptr);
    names[kernel] = stub->getName();
  }
  return names;
}

void foldConstants(Module &host) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder.buildModuleSimplificationPipeline(OptimizationLevel::O1, ThinOrFullLTOPhase::None)
      .run(host, modules);
}

std::optional<BlockShape> readShape(const CallBase &configuration) {
  // The ABI passes each `dim3` as one or more values, which hold its bytes in order.
  unsigned piecesPerDim3 = (configuration.arg_size() - 2) / 2;
  SmallVector<Constant *> pieces;
  for (unsigned index = piecesPerDim3; index < 2 * piecesPerDim3; ++index)
    pieces.push_back(dyn_cast<Constant>(configuration.getArgOperand(index)));
  if (is_contained(pieces, nullptr))
    return std::nullopt;

  BlockShape shape;
  for (auto [axis, extent] : enumerate(shape)) {
    auto *value = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
        ConstantStruct::getAnon(pieces), Type::getInt32Ty(configuration.getContext()),
        APInt(64, axis * sizeof(extent)), configuration.getDataLayout()));
    if (!value)
      return std::nullopt;
    extent = value->getZExtValue();
  }
  return shape;
}

/// Adds the shape of the last configuration on each path to `launch`.
void collectShapes(const CallBase &launch, std::set<std::optional<BlockShape>> &shapes) {
  SmallVector<const Instruction *> pending = {&launch};
  SmallPtrSet<const BasicBlock *, 8> visited;
  while (!pending.empty()) {
    const Instruction *at = pending.pop_back_val();
    const BasicBlock *block = at->getParent();
    while (at && !asCallTo(*at, "cudaPushCallConfiguration"))
      at = at->getPrevNode();
    if (at)
      shapes.insert(readShape(cast<CallBase>(*at)));
    else if (block->isEntryBlock())
      shapes.insert(std::nullopt);
    else
      for (const BasicBlock *predecessor : predecessors(block))
        if (visited.insert(predecessor).second)
          pending.push_back(predecessor->getTerminator());
  }
}

} // namespace

std::vector<std::string> findUnlaunchedKernels(Module &host) {
  StringMap<std::string> stubNames = isolateStubs(host);
  if (Function *registration = host.getFunction(registrationFunction))
    registration->deleteBody();
  foldConstants(host);

  std::vector<std::string> kernels;
  for (const auto &[kernel, stubName] : stubNames)
    if (const Function *stub = host.getFunction(stubName); !stub || stub->use_empty())
      kernels.push_back(kernel.str());
  sort(kernels);
  return kernels;
}

LaunchShapes findAllLaunchShapes(Module &host) {
  StringMap<std::string> stubNames = isolateStubs(host);
  foldConstants(host);

  LaunchShapes result;
  for (const auto &[kernel, stubName] : stubNames)
    for (const Use &use : host.getFunction(stubName)->uses())
      if (auto *call = dyn_cast<CallBase>(use.getUser()); call && call->isCallee(&use))
        collectShapes(*call, result[kernel]);
  return result;
}

StringMap<BlockShape> findLaunchShapes(Module &host) {
  StringMap<BlockShape> result;
  for (const auto &[kernel, shapes] : findAllLaunchShapes(host))
    if (shapes.size() == 1)
      if (const std::optional<BlockShape> &shape = *shapes.begin())
        result[kernel] = *shape;
  return result;
}

} // namespace weft
