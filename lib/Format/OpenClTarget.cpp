//===- OpenClTarget.cpp - Read and print the names of OpenCL targets ------===//

#include "weft/Format/OpenClTarget.h"

#include <charconv>
#include <ranges>

namespace weft {
namespace {

/// A word that turns a default round.
struct Switch {
  std::string_view word;
  bool OpenClTarget::*field;
};

constexpr Switch switches[] = {{"cpu", &OpenClTarget::isCpu},
                               {"no-double", &OpenClTarget::hasDouble},
                               {"no-atomics64", &OpenClTarget::hasAtomics64},
                               {"images", &OpenClTarget::hasImages}};

struct Number {
  std::string_view prefix;
  uint32_t OpenClTarget::*field;
};

constexpr Number numbers[] = {{"ptx=", &OpenClTarget::ptx},
                              {"group=", &OpenClTarget::maxWorkGroup},
                              {"local=", &OpenClTarget::localBytes},
                              {"windows=", &OpenClTarget::windows}};

constexpr OpenClTarget defaults;

bool applyWord(std::string_view word, OpenClTarget &target) {
  for (const Switch &known : switches)
    if (word == known.word) {
      target.*known.field = !(defaults.*known.field);
      return true;
    }
  for (const Number &known : numbers)
    if (word.starts_with(known.prefix)) {
      const char *end = std::to_address(word.end());
      auto [stop, error] = std::from_chars(std::to_address(word.begin()) + known.prefix.size(), end,
                                           target.*known.field);
      return stop == end && error == std::errc();
    }
  return false;
}

} // namespace

std::optional<OpenClTarget> OpenClTarget::parse(std::string_view name) {
  constexpr std::string_view prefix = "opencl:";
  OpenClTarget target;
  if (name == "opencl")
    return target;
  if (!name.starts_with(prefix) || name == prefix)
    return std::nullopt;
  for (auto word : std::views::split(name.substr(prefix.size()), ','))
    if (!applyWord({word.begin(), word.end()}, target))
      return std::nullopt;
  if (target.maxWorkGroup == 0 || target.windows > maxWindows)
    return std::nullopt;
  return target;
}

std::string OpenClTarget::str() const {
  std::string words;
  for (const Switch &known : switches)
    if (this->*known.field != defaults.*known.field)
      words.append(",").append(known.word);
  for (const Number &known : numbers)
    if (this->*known.field != defaults.*known.field)
      words.append(",").append(known.prefix).append(std::to_string(this->*known.field));
  return words.empty() ? "opencl" : "opencl:" + words.substr(1);
}

} // namespace weft
