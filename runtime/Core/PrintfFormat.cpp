//===- PrintfFormat.cpp - Formatting one call to device printf ------------===//
//
// Each conversion is taken apart, and handed to the C library with an argument of the right type.
//
//===----------------------------------------------------------------------===//
#include "Core/PrintfFormat.h"

#include "Core/Launch.h"

#include <cstdio>

namespace weft::runtime {
namespace {

template <typename Value>
std::optional<std::string> print(const std::string &conversion, Value value) {
  int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
  if (length < 0)
    return std::nullopt;
  std::string text(length, '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

class Formatter {
public:
  Formatter(std::string_view format, std::string_view arguments,
            const std::function<std::string(const char *)> &readString)
      : rest(format), arguments(arguments), readString(readString) {}

  std::string run() {
    std::string text;
    while (!rest.empty()) {
      text += take(rest.find('%'));
      std::string_view start = rest;
      if (!accept('%'))
        break;
      if (std::optional<std::string> converted = conversion())
        text += *converted;
      else
        text += start.substr(0, start.size() - rest.size());
    }
    return text;
  }

private:
  std::string_view take(size_t count) {
    std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }
  std::string_view takeAll(std::string_view characters) {
    return take(rest.find_first_not_of(characters));
  }
  bool accept(char character) { return rest.starts_with(character) && !take(1).empty(); }

  template <typename Value>
  std::optional<Value> nextArgument() {
    size_t start = roundUp(usedBytes, sizeof(Value));
    if (start + sizeof(Value) > arguments.size())
      return std::nullopt;
    Value value;
    std::memcpy(&value, arguments.data() + start, sizeof value);
    usedBytes = start + sizeof value;
    return value;
  }

  template <typename Value>
  std::optional<std::string> printNext(const std::string &conversion) {
    std::optional<Value> value = nextArgument<Value>();
    return value ? print(conversion, *value) : std::nullopt;
  }

  // number := digit* | '*'
  std::string number() {
    if (accept('*'))
      return std::to_string(nextArgument<int>().value_or(0));
    return std::string(takeAll("0123456789"));
  }

  // conversion := '%' flag* number ('.' number)? length letter
  std::optional<std::string> conversion() {
    std::string prefix = "%" + std::string(takeAll("-+ #0"));
    prefix += number();
    if (accept('.'))
      if (std::string precision = number(); !precision.starts_with('-'))
        prefix += "." + precision;
    std::string length(takeAll("hlzjtL"));
    std::string letter(take(1));
    auto isOneOf = [&](std::string_view letters) {
      return !letter.empty() && letters.find(letter) != std::string_view::npos;
    };

    if (letter == "%")
      return letter;
    if (isOneOf("diouxX") && length.find_first_not_of('h') != std::string::npos)
      return printNext<long long>(prefix + "ll" + letter);
    if (isOneOf("diouxX"))
      return printNext<int>(prefix + length.substr(0, 2) + letter);
    if (isOneOf("fFeEgGaA"))
      return printNext<double>(prefix + letter);
    if (letter == "c")
      return printNext<int>(prefix + letter);
    if (letter == "p")
      return printNext<void *>(prefix + letter);
    if (letter == "s")
      if (std::optional<const char *> pointer = nextArgument<const char *>())
        return print(prefix + letter, readString(*pointer).c_str());
    return std::nullopt;
  }

  std::string_view rest, arguments;
  size_t usedBytes = 0;
  const std::function<std::string(const char *)> &readString;
};

} // namespace

std::string formatPrintf(std::string_view format, std::string_view arguments,
                         const std::function<std::string(const char *)> &readString) {
  return Formatter(format, arguments, readString).run();
}

} // namespace weft::runtime
