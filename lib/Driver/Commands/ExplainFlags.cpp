//===- ExplainFlags.cpp - What other flags would do for a kernel ----------===//
//
// A pass cannot know whether a flag would let it succeed, since it stops at its first obstacle. So
// the kernel is compiled again with each further flag, and the remarks that are new are shown.
//
//===----------------------------------------------------------------------===//

#include "ExplainFlags.h"

#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using llvm::Error;

namespace weft {
namespace {

using Remark = std::pair<Location, std::string>;

// Each of these strengthens a request, and says how. It says nothing if there is nothing to add.

/// What the runtime finds out by itself at most launches.
std::string assumeTypicalLaunch(CompileRequest &request) {
  constexpr uint32_t vectorBytes = 16;
  AssumptionFlags &flags = request.assumptions;
  SmallVector<std::string> added;
  if (!std::exchange(flags.stated.smallGrid, true))
    added.push_back("--small-grid");
  if (flags.pointerAlignment < vectorBytes) {
    flags.pointerAlignment = vectorBytes;
    added.push_back("--align " + std::to_string(vectorBytes));
  }
  if (!flags.stated.minThreads) {
    flags.stated.minThreads = hugeLaunch;
    added.push_back("--min-threads " + std::to_string(hugeLaunch));
  }
  return added.empty() ? "" : "'" + llvm::join(added, " ") + "'";
}

std::string assumeSeparateBuffers(CompileRequest &request) {
  return std::exchange(request.assumptions.noAlias, true) ? "" : "'__restrict__' or '--no-alias'";
}

std::string freeSums(CompileRequest &request) {
  return std::exchange(request.fpOrder, FpOrder::Fast) == FpOrder::Fast ? "" : "'--fp-order=fast'";
}

} // namespace

Error explainFlags(MLIRContext &context, CompileRequest request, CompileFunction compile) {
  std::vector<Remark> remarks;
  auto collectNew = [&] {
    ScopedDiagnosticHandler collector(&context, [&](Diagnostic &diagnostic) {
      Remark remark(diagnostic.getLocation(), diagnostic.str());
      bool isRemark = diagnostic.getSeverity() == DiagnosticSeverity::Remark;
      if (isRemark && !llvm::is_contained(remarks, remark))
        remarks.push_back(std::move(remark));
      return success(isRemark);
    });
    return compile(request);
  };
  if (Error error = collectNew())
    return error;
  for (auto strengthen : {assumeTypicalLaunch, assumeSeparateBuffers, freeSums}) {
    std::string flags = strengthen(request);
    if (flags.empty())
      continue;
    size_t known = remarks.size();
    if (Error error = collectNew())
      return error;
    for (const auto &[location, text] : llvm::drop_begin(remarks, known))
      emitRemark(location) << "with " << flags << ", " << text;
  }
  return Error::success();
}

} // namespace weft
