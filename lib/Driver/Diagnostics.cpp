//===- Diagnostics.cpp - Show errors and locations to the user ------------===//
//
// An MLIR location is a tree that records inlining and merging. Users want one line of their own
// code, so the tree is flattened into frames, as LLVM's debug locations are in SourceError.cpp.
//
//===----------------------------------------------------------------------===//

#include "weft/Driver/Diagnostics.h"

#include "weft/Support/ReportedError.h"
#include "weft/Support/SourceError.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"
#include "llvm/Support/WithColor.h"

#include <set>

using namespace mlir;

namespace weft {
namespace {

/// Appends the frames of `location`, innermost first. Of merged locations, the first known is used.
void collectFrames(Location location, std::vector<SourceMessage> &frames) {
  if (auto position = dyn_cast<FileLineColRange>(location)) {
    frames.push_back(
        {position.getFilename().str(), position.getStartLine(), position.getStartColumn(), ""});
  } else if (auto call = dyn_cast<CallSiteLoc>(location)) {
    collectFrames(call.getCallee(), frames);
    collectFrames(call.getCaller(), frames);
  } else if (auto named = dyn_cast<NameLoc>(location)) {
    collectFrames(named.getChildLoc(), frames);
  } else if (auto fused = dyn_cast<FusedLoc>(location)) {
    size_t known = frames.size();
    for (Location part : fused.getLocations())
      if (frames.size() == known)
        collectFrames(part, frames);
  }
}

std::vector<SourceMessage> describe(Location location, const Twine &message) {
  std::vector<SourceMessage> frames;
  collectFrames(location, frames);
  return describeInlinedCalls(frames, message);
}

Severity translate(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Error:
    return Severity::Error;
  case DiagnosticSeverity::Warning:
    return Severity::Warning;
  case DiagnosticSeverity::Remark:
    return Severity::Remark;
  case DiagnosticSeverity::Note:
    return Severity::Note;
  }
  llvm_unreachable("unknown severity");
}

/// Unrolling and templates repeat one line of source many times, and its diagnostics with it.
class SeenMessages {
public:
  bool isNew(const SourceMessage &message) {
    return seen.emplace(message.file, message.line, message.column, message.text).second;
  }

private:
  std::set<std::tuple<std::string, unsigned, unsigned, std::string>> seen;
};

Location sourceLine(Location location) {
  SourceMessage place = describe(location, "").front();
  if (place.line == 0)
    return UnknownLoc::get(location.getContext());
  return FileLineColLoc::get(location.getContext(), place.file, place.line, place.column);
}

} // namespace

void printDiagnosticsAtSourceLines(MLIRContext &context) {
  context.printOpOnDiagnostic(false);
  auto seen = std::make_shared<SeenMessages>();
  context.getDiagEngine().registerHandler([seen](Diagnostic &diagnostic) {
    std::vector<SourceMessage> messages = describe(diagnostic.getLocation(), diagnostic.str());
    if (!seen->isNew(messages.front()))
      return;
    Severity severity = translate(diagnostic.getSeverity());
    printDiagnostic(llvm::errs(), severity, messages.front());
    if (severity == Severity::Error)
      for (const SourceMessage &call : llvm::drop_begin(messages))
        printDiagnostic(llvm::errs(), Severity::Note, call);
    for (const Diagnostic &note : diagnostic.getNotes())
      printDiagnostic(llvm::errs(), Severity::Note,
                      describe(note.getLocation(), note.str()).front());
  });
}

void keepOnlySourceLines(Operation *root) {
  root->walk([](Operation *op) {
    op->setLoc(sourceLine(op->getLoc()));
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          // Triton names an argument after its location.
          if (auto named = dyn_cast<NameLoc>(argument.getLoc()))
            argument.setLoc(NameLoc::get(named.getName(), sourceLine(named)));
          else
            argument.setLoc(sourceLine(argument.getLoc()));
  });
}

int reportErrors(llvm::Error error, StringRef programName) {
  if (!error)
    return EXIT_SUCCESS;
  SeenMessages seen;
  llvm::handleAllErrors(
      std::move(error), [](const ReportedError &) {},
      [&](const SourceError &inSource) {
        if (seen.isNew(inSource.error))
          inSource.log(llvm::errs());
      },
      [&](const llvm::ErrorInfoBase &other) {
        llvm::WithColor::error(llvm::errs(), programName) << other.message() << '\n';
      });
  return EXIT_FAILURE;
}

} // namespace weft
