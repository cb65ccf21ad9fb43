//===- CommandLine.cpp - Read a command line as nvcc does -----------------===//
//
// nvcc's grammar is its own. A value follows its option after a space or `=`, or directly if the
// option is one letter. Many values are lists, split at commas outside quotes unless escaped.
//
//===----------------------------------------------------------------------===//

#include "Options.h"

#include "weft/Driver/DeviceModule.h"
#include "weft/Frontend/NvccConventions.h"
#include "weft/Support/InputFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace weft::nvcc {
namespace {

using enum Option::Takes;

struct Match {
  const Option *option = nullptr;
  std::optional<StringRef> value;
};

Match findOption(StringRef argument) {
  // Build files mix up one dash and two, and no name means two things.
  StringRef text = argument.drop_front(argument.starts_with("--") ? 2 : 1);
  auto [name, value] = text.split('=');
  bool hasValue = name.size() != text.size();
  for (const Option &option : allOptions())
    if ((name == option.longName || name == option.shortName) &&
        (!hasValue || option.takes != Nothing))
      return {&option, hasValue ? std::optional(value) : std::nullopt};

  // `-march=native` is not `-m` with a value, nor is `-openmp` a name for the output.
  bool mayBeJoined = !argument.starts_with("--") && text.size() > 1 &&
                     (StringRef("DILOUl").contains(text[0]) ||
                      (StringRef("mt").contains(text[0]) && all_of(text.drop_front(), isDigit)) ||
                      (text[0] == 'o' && text.find_first_of("./") != StringRef::npos));
  for (const Option &option : allOptions())
    if (mayBeJoined && option.shortName == text.take_front())
      return {&option, text.drop_front()};
  return {};
}

/// nvcc's `-Werror` takes a value such as `all-warnings`, and GCC's takes none.
bool isWarningKind(StringRef text) {
  return !text.starts_with("-") && text.find_first_of("./@") == StringRef::npos;
}

Arguments splitList(StringRef list) {
  Arguments items(1);
  bool quoted = false;
  for (; !list.empty(); list = list.drop_front()) {
    quoted ^= list.front() == '"';
    if (list.starts_with("\\,"))
      list = list.drop_front();
    else if (list.front() == ',' && !quoted) {
      items.emplace_back();
      continue;
    }
    items.back() += list.front();
  }
  erase(items, "");
  return items;
}

class Parser {
public:
  explicit Parser(Draft &draft) : draft(draft) {}

  Error parse(ArrayRef<const char *> arguments) {
    while (!arguments.empty()) {
      StringRef argument = arguments.consume_front();
      if (argument.consume_front("@"))
        draft.optionFiles.push_back(argument.str());
      else if (!argument.starts_with("-"))
        draft.inputs.push_back({argument.str()});
      else if (Error error = parseOption(argument, arguments))
        return error;
      for (const std::string &path : std::exchange(draft.optionFiles, {}))
        if (Error error = parseFile(path))
          return error;
    }
    return Error::success();
  }

  Error parseText(StringRef text) {
    SmallVector<const char *> arguments;
    cl::TokenizeGNUCommandLine(text, saver, arguments);
    return parse(arguments);
  }

  /// An option that nvcc lacks is the host compiler's if the command line says so anywhere, or if
  /// it is a warning, which cannot change the result.
  Error checkUnknownOptions() const {
    for (StringRef option : unknownOptions)
      if (!draft.forwardUnknown && !option.starts_with("-W"))
        return createStringError("unknown option '" + option +
                                 "'; pass options for host code with -Xcompiler");
    return Error::success();
  }

private:
  Error parseOption(StringRef argument, ArrayRef<const char *> &rest) {
    auto [option, value] = findOption(argument);
    if (argument == "-Werror" && (rest.empty() || !isWarningKind(rest.front())))
      option = nullptr;
    if (!option) {
      unknownOptions.push_back(argument);
      (argument.starts_with("-Wl,") ? draft.linkerArguments : draft.hostArguments)
          .push_back(argument.str());
      return Error::success();
    }

    if (!value && option->takes != Nothing) {
      if (rest.empty())
        return createStringError("option '" + argument + "' needs a value");
      value = rest.consume_front();
    }
    StringRef text = value.value_or("");
    if (option->takes == Boolean && text != "true" && text != "false")
      return createStringError("option '-" + option->shortName + "' takes true or false");
    draft.option = option->longName;
    for (const std::string &item : option->takes == List ? splitList(text) : Arguments{text.str()})
      option->apply(draft, item);
    if (!draft.refusal.empty())
      return createStringError("option '" + argument + "' is not supported: " + draft.refusal);
    return Error::success();
  }

  Error parseFile(StringRef path) {
    constexpr unsigned deepestNesting = 16;
    Expected<std::string> file = readTextFile(path);
    if (!file)
      return file.takeError();
    if (depth == deepestNesting)
      return createStringError("option file '" + path + "' includes itself");
    SaveAndRestore nested(depth, depth + 1);
    return parseText(*file);
  }

  Draft &draft;
  BumpPtrAllocator allocator;
  StringSaver saver{allocator};
  std::vector<StringRef> unknownOptions;
  unsigned depth = 0;
};

Expected<Language> findLanguage(StringRef path, StringRef stated) {
  StringRef extension = sys::path::extension(path);
  if (is_contained({".o", ".obj", ".a", ".so", ".lo"}, extension) ||
      sys::path::filename(path).contains(".so."))
    return Language::Linkable;
  auto language = StringSwitch<std::optional<Language>>(stated.empty() ? extension : stated)
                      .Cases({"cu", ".cu"}, Language::Cuda)
                      .Cases({"c++", ".cpp", ".cc", ".cxx", ".C", ".c++"}, Language::Cxx)
                      .Cases({"c", ".c"}, Language::C)
                      .Cases({".s", ".S"}, Language::Assembly)
                      .Default(std::nullopt);
  if (language)
    return *language;
  if (!stated.empty())
    return createStringError("unknown language '" + stated + "' for '-x'; use cu, c++ or c");
  return createStringError("cannot tell the language of '" + path + "'; name it with -x");
}

/// nvcc compiles device code once for each architecture, and Weft once in all. Code for later GPUs
/// uses features that Weft lacks, so take the latest up to the default, or else the earliest.
Expected<unsigned> chooseComputeCapability(ArrayRef<std::string> architectures) {
  SmallVector<unsigned> named;
  for (const std::string &architecture : architectures)
    if (Error error = parseComputeCapability(architecture).moveInto(named.emplace_back()))
      return error;
  if (named.empty())
    return defaultComputeCapability;
  sort(named);
  auto *later = upper_bound(named, defaultComputeCapability);
  return later == named.begin() ? *later : *std::prev(later);
}

Error resolve(Draft &draft) {
  for (Input &input : draft.inputs) {
    if (Error error = findLanguage(input.path, draft.language).moveInto(input.language))
      return error;
    if (std::error_code code = sys::fs::access(input.path, sys::fs::AccessMode::Exist))
      return createFileError(input.path, code);
  }
  std::string name = draft.fpOrderName.value_or(draft.frontend.fastMath ? "fast" : "default");
  std::optional<FpOrder> order = parseFpOrder(name);
  if (!order)
    return createStringError("unknown value '" + name +
                             "' for '--fp-order'; use fast, strict or default");
  draft.fpOrder = *order;
  if (Error error = resolveTarget(draft))
    return error;
  return chooseComputeCapability(draft.architectures).moveInto(draft.frontend.computeCapability);
}

Error parseInto(Draft &draft, ArrayRef<const char *> arguments) {
  Parser parser(draft);
  if (Error error = parser.parseText(sys::Process::GetEnv("NVCC_PREPEND_FLAGS").value_or("")))
    return error;
  if (Error error = parser.parse(arguments))
    return error;
  if (Error error = parser.parseText(sys::Process::GetEnv("NVCC_APPEND_FLAGS").value_or("")))
    return error;
  if (Error error = parser.checkUnknownOptions())
    return error;
  return resolve(draft);
}

} // namespace

Error parseCommandLine(ArrayRef<const char *> arguments, Request &request) {
  Draft draft;
  Error error = parseInto(draft, arguments);
  request = static_cast<const Request &>(draft);
  return error;
}

} // namespace weft::nvcc
