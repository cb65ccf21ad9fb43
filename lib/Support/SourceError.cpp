//===- SourceError.cpp - Report an error at a line of CUDA source ---------===//
//
// Clang's diagnostics engine is gone by the time that Weft finds most errors, so these are placed
// by debug locations and printed in Clang's format. File names are as the user gave them to Clang.
//
//===----------------------------------------------------------------------===//

#include "weft/Support/SourceError.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral byteOrderMark = "\xEF\xBB\xBF";
constexpr unsigned tabStop = 8;

std::optional<std::string> readLine(const std::string &file, unsigned number) {
  auto buffer = MemoryBuffer::getFile(file);
  if (!buffer)
    return std::nullopt;
  for (line_iterator line(**buffer, /*SkipBlanks=*/false); !line.is_at_eof(); ++line)
    if (line.line_number() == number)
      return line->str();
  return std::nullopt;
}

/// The start of a source line as a terminal should show it: no tabs, and only valid UTF-8.
std::string displayed(StringRef text) {
  text.consume_front(byteOrderMark);
  std::string result;
  raw_string_ostream os(result);
  while (!text.empty()) {
    size_t size = getUTF8SequenceSize(text.bytes_begin(), text.bytes_end());
    if (text.front() == '\t')
      os.indent(tabStop - std::max(0, sys::unicode::columnWidthUTF8(result)) % tabStop);
    else if (size == 0 || sys::unicode::columnWidthUTF8(text.take_front(size)) < 0)
      os << '<' << format_hex_no_prefix(*text.bytes_begin(), 2, /*Upper=*/true) << '>';
    else
      os << text.take_front(size);
    text = text.drop_front(std::max<size_t>(size, 1));
  }
  return result;
}

void printSnippet(raw_ostream &os, const SourceMessage &message) {
  std::optional<std::string> line = readLine(message.file, message.line);
  if (!line)
    return;
  os << format_decimal(message.line, 5) << " | " << displayed(*line) << '\n';
  if (message.column == 0)
    return;
  std::string before = displayed(StringRef(*line).take_front(message.column - 1));
  os << "      | ";
  os.indent(std::max(0, sys::unicode::columnWidthUTF8(before)));
  WithColor(os, raw_ostream::GREEN, /*Bold=*/true) << '^';
  os << '\n';
}

raw_ostream &printLabel(raw_ostream &os, Severity severity) {
  switch (severity) {
  case Severity::Error:
    return WithColor::error(os);
  case Severity::Warning:
    return WithColor::warning(os);
  case Severity::Remark:
    return WithColor::remark(os);
  case Severity::Note:
    return WithColor::note(os);
  }
  llvm_unreachable("unknown severity");
}

/// Any one call will do to show how a function that has not been inlined is reached.
const Instruction *findCall(const Function &function) {
  for (const User *user : function.users())
    if (const auto *call = dyn_cast<CallBase>(user); call && call->getFunction() != &function)
      return call;
  return nullptr;
}

Error makeError(std::vector<SourceMessage> messages) {
  SourceMessage first = std::move(messages.front());
  messages.erase(messages.begin());
  return make_error<SourceError>(std::move(first), std::move(messages));
}

} // namespace

void printDiagnostic(raw_ostream &os, Severity severity, const SourceMessage &message) {
  if (!message.file.empty()) {
    WithColor bold(os, raw_ostream::SAVEDCOLOR, /*Bold=*/true);
    bold << message.file;
    if (message.line != 0)
      bold << ':' << message.line;
    if (message.line != 0 && message.column != 0)
      bold << ':' << message.column;
    bold << ": ";
  }
  printLabel(os, severity) << message.text << '\n';
  if (message.line != 0)
    printSnippet(os, message);
}

std::vector<SourceMessage> describeInlinedCalls(ArrayRef<SourceMessage> frames,
                                                const Twine &message) {
  // The optimiser gives line 0 to an instruction that stands for several lines.
  auto isUsers = [](const SourceMessage &frame) {
    return frame.line != 0 && !StringRef(frame.file).starts_with(builtinHeaderFolder);
  };
  std::vector<SourceMessage> messages;
  for (const SourceMessage &frame : make_filter_range(frames, isUsers)) {
    SourceMessage &added = messages.emplace_back(frame);
    added.text = frame.text.empty() ? "called from here" : "called from '" + frame.text + "' here";
  }
  if (messages.empty())
    messages.push_back(frames.empty() ? SourceMessage() : frames.back());
  messages.front().text = message.str();
  return messages;
}

char SourceError::ID;

void SourceError::log(raw_ostream &os) const {
  printDiagnostic(os, Severity::Error, error);
  for (const SourceMessage &note : notes)
    printDiagnostic(os, Severity::Note, note);
}

Error errorAt(const Instruction &instruction, const Twine &message) {
  std::vector<SourceMessage> frames;
  SmallPtrSet<const Function *, 8> visited;
  for (const Instruction *step = &instruction; step && visited.insert(step->getFunction()).second;
       step = findCall(*step->getFunction()))
    for (const DILocation *at = step->getDebugLoc(); at; at = at->getInlinedAt())
      frames.push_back({at->getFilename().str(), at->getLine(), at->getColumn(),
                        at->getScope()->getSubprogram()->getName().str()});
  std::vector<SourceMessage> messages = describeInlinedCalls(frames, message);
  if (messages.front().line == 0)
    return errorAt(*instruction.getFunction(), message);
  return makeError(std::move(messages));
}

Error errorAt(const Function &function, const Twine &message) {
  if (const DISubprogram *subprogram = function.getSubprogram())
    return makeError({{subprogram->getFilename().str(), subprogram->getLine(), 0, message.str()}});
  return makeError({{function.getParent()->getSourceFileName(), 0, 0,
                     (message + " (in '" + demangle(function.getName()) + "')").str()}});
}

} // namespace weft
